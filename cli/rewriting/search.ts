// The way that `simplify` and `prove` share: saturate, conclude, write the files, print.
import type { ReportSubject } from '../../report/index.js';
import { describeProof } from '../../src/explain/proof.js';
import { ContradictionError, type EGraph, type Proof } from '../../src/index.js';
import type { SaturateOptions, Saturation, StopReason } from '../../src/index.js';
import { interruptibly } from '../exit.js';
import { type OutputFile, writeAtomically } from '../files.js';
import { describeProgress, withProgress } from '../progress.js';
import { reportFiles } from '../report.js';
import { describeWritten, print, printJson, tell } from '../terminal.js';
import type { RewritingOptions } from './arguments.js';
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

export interface Search extends Pick<SaturateOptions, 'timeLimit' | 'until'> {
  /** Of the rules. */
  readonly path: string;
  readonly egraph: EGraph;
  readonly roots: readonly number[];
  /** After Ctrl-C there is a `signal`, which has been aborted. */
  conclude(saturation: Saturation, signal?: AbortSignal): Promise<Conclusion>;
}

export async function runSearch(search: Search, options: RewritingOptions): Promise<void> {
  const start = performance.now();
  const saturation = await interruptibly(async (signal) => {
    const reached = await saturate(search, options, signal);
    // The process ends with the signal once this returns, so the best so far is printed here.
    if (signal.aborted)
      await announce(await search.conclude(reached, signal), reached, since(start), [], options);
    return reached;
  });
  // The files come first, since they help most when there is no answer.
  const exported = exportsOf(search, options);
  await writeAtomically(exported);
  const conclusion = await search.conclude(saturation);
  const seconds = since(start);
  const pages = await reportFiles(options.report, search.path, () => {
    const found = conclusion.result ?? { inspection: search.egraph.inspect(search.roots) };
    const { proof, assumptions } = conclusion;
    return { subject: { ...saturation, ...found, proof, assumptions, seconds } };
  });
  await writeAtomically(pages);
  const files = [...exported, ...pages].map(({ path }) => path);
  await announce(conclusion, saturation, seconds, files, options);
}

/** Runs a command, and gives a contradiction to `--json`, `--explain` and `--report` as its result. */
export async function showingContradiction(
  path: string,
  options: RewritingOptions & { readonly explain?: boolean },
  command: () => Promise<void>,
): Promise<void> {
  try {
    await command();
  } catch (error) {
    if (!(error instanceof ContradictionError)) throw error;
    const { left, right, proof, assumptions } = error;
    const contradiction = `${left} = ${right}`;
    const subject = { contradiction, proof, assumptions };
    const pages = await reportFiles(options.report, path, () => ({ subject }));
    await writeAtomically(pages);
    const files = pages.map((page) => page.path);
    if (options.json)
      await printJson({ contradiction, steps: proof?.steps ?? null, assumptions, files });
    else if (options.explain && proof) await print(describeProof(proof));
    if (!options.json) tell(describeWritten(files));
    throw error;
  }
}

const since = (start: number): number => (performance.now() - start) / 1000;

async function saturate(
  { egraph, timeLimit, until }: Search,
  options: RewritingOptions,
  signal: AbortSignal,
): Promise<Saturation> {
  return withProgress('saturating', (show) =>
    egraph.saturate({
      scheduler: options.scheduler,
      schedule: options.phases && { phases: options.phases },
      pruning: options.pruning,
      incremental: options.incremental,
      nodeLimit: options.nodeLimit,
      iterationLimit: options.iterationLimit,
      searchMemory: options.searchMemory,
      timeLimit,
      until,
      signal,
      onProgress: (progress) => show(describeProgress(progress)),
    }),
  );
}

function exportsOf({ egraph, roots }: Search, options: RewritingOptions): OutputFile[] {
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
    const result = {
      ...fields,
      assumptions,
      stopReason,
      classes,
      nodes,
      iterations,
      seconds,
      files,
    };
    return printJson(options.statistics ? { ...result, statistics } : result);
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

export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? singular : plural}`;
}
