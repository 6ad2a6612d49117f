// The way that `simplify` and `prove` share: saturate, conclude, write the files, print.
import { counted } from '../../report/html/figures.js';
import type { ReportSubject } from '../../report/index.js';
import { describeProof, proofOf, TOO_LONG } from '../../src/explain/proof.js';
import { ContradictionError, EGraph } from '../../src/index.js';
import type { Proof, Saturation, StopReason, Term } from '../../src/index.js';
import { interruptibly, warn } from '../exit.js';
import { type OutputFile, writeAtomically } from '../files.js';
import { describeProgress, withProgress } from '../progress.js';
import { reportFiles } from '../report.js';
import { describeWritten, print, printJson, tell } from '../terminal.js';
import { readProblem, type RewritingOptions } from './arguments.js';
import { instanceOf } from './goal.js';
import { describeStatistics } from './statistics.js';

export interface Conclusion {
  /** The command's own part of `--json`. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** For standard output. */
  readonly text: string;
  /** For standard error, before the facts of the search. */
  readonly remark?: string;
  /** For `--report`, if something was extracted. */
  readonly result?: ReportSubject;
  readonly proof?: Proof;
  /** Those that the answer rests on. */
  readonly assumptions: readonly string[];
}

/** A search that has ended. After Ctrl-C there is a `signal`, which has been aborted. */
export interface Reached {
  readonly egraph: EGraph;
  /** A goal with variables is among them once it is met, as the term that met it. */
  readonly terms: readonly Term[];
  readonly saturation: Saturation;
  /** Since the problem was read. */
  readonly seconds: number;
  readonly signal?: AbortSignal;
}

/** What a command asks of the search. */
interface Question {
  /** The search ends when the first meets the second, if there is one. */
  readonly terms: readonly string[];
  /** For saturation. */
  readonly timeLimit?: number;
  /** Whether it must be able to say why the terms are equal. */
  readonly isProof?: boolean;
  conclude(reached: Reached, options: RewritingOptions): Promise<Conclusion>;
}

/** Gives a contradiction to `--json`, `--explain` and `--report` as the result. */
export async function ask(
  path: string,
  question: Question,
  options: RewritingOptions,
): Promise<void> {
  try {
    await answer(path, question, options);
  } catch (error) {
    if (!(error instanceof ContradictionError)) throw error;
    const { left, right, proof, assumptions } = error;
    const contradiction = `${left} = ${right}`;
    const subject = { contradiction, proof, assumptions };
    const files = await writeAtomically(await reportFiles(options.report, path, () => subject));
    if (options.json)
      await printJson({ contradiction, steps: proof?.steps ?? null, assumptions, files });
    else if (options.explain && proof) await print(describeProof(proof));
    if (!options.json) tell(describeWritten(files));
    throw error;
  }
}

async function answer(path: string, question: Question, options: RewritingOptions): Promise<void> {
  const { assume, phases, report, explain = question.isProof } = options;
  const { domain, terms, pattern } = await readProblem(path, question.terms, options);
  const read = performance.now();
  const inspect = report !== undefined;
  const egraph = await EGraph.create(domain, { explain: explain || inspect, assume, inspect });
  const roots = terms.map((term) => egraph.add(term));
  const isMet = (): boolean => {
    if (!pattern) return roots.length > 1 && egraph.areEqual(roots[0], roots[1]);
    const instance = instanceOf(egraph, terms[0], pattern);
    if (instance) terms[1] = instance;
    return !!instance;
  };
  const conclude = (saturation: Saturation, signal?: AbortSignal): Promise<Conclusion> =>
    question.conclude({ egraph, terms, saturation, seconds: since(read), signal }, options);

  const start = performance.now();
  const saturation = await interruptibly(async (signal) => {
    const reached = await withProgress('saturating', (show) =>
      egraph.saturate({
        ...options,
        schedule: phases && { phases },
        timeLimit: question.timeLimit,
        until: isMet,
        signal,
        onProgress: (progress) => show(describeProgress(progress)),
      }),
    );
    // The process ends with the signal once this returns, so the best so far is printed here.
    if (signal.aborted)
      await announce(await conclude(reached, signal), reached, since(start), [], options);
    return reached;
  });
  // The files come first, since they help most when there is no answer.
  const exported = await writeAtomically(exportsOf(egraph, roots, options));
  const conclusion = await conclude(saturation);
  const seconds = since(start);
  const pages = await reportFiles(report, path, () => {
    const { result = { inspection: egraph.inspect(roots) }, proof, assumptions } = conclusion;
    return { ...saturation, ...result, proof, assumptions, seconds };
  });
  const files = [...exported, ...(await writeAtomically(pages))];
  await announce(conclusion, saturation, seconds, files, options);
}

const since = (start: number): number => (performance.now() - start) / 1000;

export function proofBetween(egraph: EGraph, from: Term, to: Term): Proof | undefined {
  const proof = proofOf(from, to, egraph.explain(from, to));
  if (!proof) warn(`the terms are equal, but the proof is ${TOO_LONG}. Prove it for their parts.`);
  return proof;
}

function exportsOf(egraph: EGraph, roots: number[], options: RewritingOptions): OutputFile[] {
  const files: OutputFile[] = [];
  if (options.egraph !== undefined)
    files.push({ path: options.egraph, content: `${JSON.stringify(egraph.serialize(roots))}\n` });
  if (options.graphviz !== undefined)
    files.push({ path: options.graphviz, content: egraph.toGraphviz() });
  return files;
}

async function announce(
  { fields, text, remark, assumptions }: Conclusion,
  { stopReason, report }: Saturation,
  seconds: number,
  files: readonly string[],
  options: RewritingOptions,
): Promise<void> {
  const { classes, nodes, iterations, ...statistics } = report;
  if (options.json) {
    const search = { stopReason, classes, nodes, iterations, seconds, files };
    return printJson({
      ...fields,
      assumptions,
      ...search,
      ...(options.statistics && { statistics }),
    });
  }
  await print(options.statistics ? `${text}\n${describeStatistics(report)}` : text);
  const facts =
    `${counted(iterations, 'iteration')}, ${counted(nodes, 'node')} in ` +
    `${counted(classes, 'class', 'classes')}, ${seconds.toFixed(2)} s; ${describeStop(stopReason)}`;
  if (assumptions.length > 0) tell(`assuming ${assumptions.join(', ')}\n`);
  tell(`${remark === undefined ? '' : `${remark}\n`}${facts}\n${describeWritten(files)}`);
}

function describeStop(reason: StopReason): string {
  if (reason === 'saturated') return reason;
  if (reason === 'goal') return 'the terms met';
  if (reason === 'aborted') return 'interrupted';
  return reason === 'schedule-ended' ? 'the last phase ended' : `stopped by --${reason}`;
}
