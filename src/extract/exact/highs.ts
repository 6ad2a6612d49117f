// Linear and integer programs as plain data, and their solution under a hard deadline.

import type { Deadline } from '../deadline.js';
import type { Job, Report, Request } from './highs-run.mjs';
import { runInThread } from './thread.js';

/** Minimize `costs · x` over x in [0, 1]. */
export class Program {
  readonly costs: number[] = [];
  readonly rowLower: number[] = [];
  readonly rowUpper: number[] = [];
  readonly starts = [0];
  readonly indices: number[] = [];
  readonly values: number[] = [];

  addColumn(cost: number): number {
    return this.costs.push(cost) - 1;
  }

  /** Adds `lower <= sum(added) - sum(subtracted) <= upper`. No column may appear twice. */
  addRow(lower: number, added: Iterable<number>, subtracted: number[], upper: number): void {
    for (const column of added) this.values[this.indices.push(column) - 1] = 1;
    for (const column of subtracted) this.values[this.indices.push(column) - 1] = -1;
    this.starts.push(this.indices.length);
    this.rowLower.push(lower);
    this.rowUpper.push(upper);
  }
}

/** Passes every report to `listen` and returns the last, which is unfinished if time ran out. */
export async function solveProgram(
  program: Program,
  request: Request,
  deadline: Deadline,
  listen: (report: Report) => void = () => undefined,
): Promise<Report> {
  if (!(await deadline.proceed())) return { finished: false };
  const job: Job = {
    ...request,
    costs: new Float64Array(program.costs),
    rowLower: new Float64Array(program.rowLower),
    rowUpper: new Float64Array(program.rowUpper),
    starts: new Int32Array(program.starts),
    indices: new Int32Array(program.indices),
    values: new Float64Array(program.values),
    seconds: Infinity,
  };
  let last = await runInThread(job, deadline, listen);
  if (!last.broken) return last;
  // A worker sees no import map and a bundler may leave it out, so it can fail where we succeed.
  // HiGHS then blocks this thread, and keeps the time limit only roughly.
  const { runJob } = await import('./highs-run.mjs');
  await runJob({ ...job, seconds: deadline.remaining }, (report) => listen((last = report)));
  return last;
}
