// The way that `simplify` and `prove` share: saturate, conclude, write the files, print.
import type { EGraph, SaturateOptions, Saturation, StopReason } from '../../src/index.js';
import { interruptibly } from '../exit.js';
import { type OutputFile, writeAtomically } from '../files.js';
import { describeProgress, withProgress } from '../progress.js';
import type { RewritingOptions } from './arguments.js';
import { describeStatistics } from './statistics.js';

export interface Conclusion {
  /** The command's own part of `--json`. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** For standard output. */
  readonly text: string;
  /** For standard error, before the facts of the search. */
  readonly remark?: string;
}

export interface Search extends Pick<SaturateOptions, 'timeLimit' | 'until'> {
  readonly egraph: EGraph;
  readonly roots: readonly number[];
  /** After Ctrl-C there is a `signal`, which has been aborted. */
  conclude(stopReason: StopReason, signal?: AbortSignal): Promise<Conclusion>;
}

export async function runSearch(search: Search, options: RewritingOptions): Promise<void> {
  const start = performance.now();
  const saturation = await interruptibly(async (signal) => {
    const reached = await saturate(search, options, signal);
    // The process ends with the signal once this returns, so the best so far is printed here.
    if (signal.aborted)
      await print(await search.conclude(reached.stopReason, signal), reached, start, options);
    return reached;
  });
  // The files come first, since they help most when there is no answer.
  await writeAtomically(exportsOf(search, options));
  await print(await search.conclude(saturation.stopReason), saturation, start, options);
}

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

async function print(
  { fields, text, remark }: Conclusion,
  { stopReason, report }: Saturation,
  start: number,
  options: RewritingOptions,
): Promise<void> {
  const { classes, nodes, iterations, ...statistics } = report;
  const seconds = (performance.now() - start) / 1000;
  if (options.json) {
    const result = { ...fields, stopReason, classes, nodes, iterations, seconds };
    await write(`${JSON.stringify(options.statistics ? { ...result, statistics } : result)}\n`);
    return;
  }
  await write(options.statistics ? `${text}\n${describeStatistics(report)}` : text);
  const facts =
    `${counted(iterations, 'iteration')}, ${counted(nodes, 'node')} in ` +
    `${counted(classes, 'class', 'classes')}, ${seconds.toFixed(2)} s; ${describeStop(stopReason)}`;
  process.stderr.write(remark === undefined ? `${facts}\n` : `${remark}\n${facts}\n`);
}

/** Waits until the text has left, which a death by signal would not. */
async function write(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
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
