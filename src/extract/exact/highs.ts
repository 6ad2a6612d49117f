// Linear and integer programs as plain data, and their solution under a hard deadline.

import type { Deadline } from '../deadline.js';
import { borrowThread, returnThread, type Thread } from './thread.js';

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

export interface Basis {
  readonly colStatus: Int32Array;
  readonly rowStatus: Int32Array;
}

export interface Request {
  /** The first so many columns are whole. With none, the program is linear. */
  readonly integerCount: number;
  /** A common divisor of the costs, or 0. */
  readonly unit: number;
  /** The whole columns of a feasible point. */
  readonly start?: Float64Array;
  /** From a linear solve of the same program before its latest rows were added. */
  readonly basis?: Basis;
}

export interface Job extends Request {
  readonly costs: Float64Array;
  readonly rowLower: Float64Array;
  readonly rowUpper: Float64Array;
  readonly starts: Int32Array;
  readonly indices: Int32Array;
  readonly values: Float64Array;
  readonly seconds: number;
}

export interface Report {
  readonly point?: Float64Array;
  readonly lowerBound?: number;
  readonly basis?: Basis;
  /** Only in the last report of a job: whether the search ended by itself. */
  readonly finished?: boolean;
  /** Why HiGHS gave up. */
  readonly failure?: string;
  /** The thread did not load, or died. */
  readonly broken?: boolean;
}

/** Milliseconds between two looks at the deadline while HiGHS runs. */
const WATCH = 10;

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
  const thread = await borrowThread();
  const last = thread && (await runInThread(thread, job, deadline, listen));
  // A worker sees no import map and a bundler may leave it out, so it can fail where we succeed.
  return last && !last.broken ? last : runHere(job, deadline, listen);
}

function runInThread(
  thread: Thread,
  job: Job,
  deadline: Deadline,
  listen: (report: Report) => void,
): Promise<Report> {
  return new Promise((resolve, reject) => {
    const watch = setInterval(() => deadline.expired && end({ finished: false }), WATCH);
    const end = (last: Report): void => {
      clearInterval(watch);
      thread.listener = undefined;
      if (last.finished) returnThread(thread);
      else thread.terminate();
      resolve(last);
    };
    thread.listener = (report) => {
      try {
        listen(report);
        if (report.finished !== undefined || report.broken) end(report);
      } catch (error) {
        reject(error);
        end({ finished: false });
      }
    };
    thread.post(job);
  });
}

/** Without a worker, HiGHS blocks this thread and keeps the time limit only roughly. */
async function runHere(
  job: Job,
  deadline: Deadline,
  listen: (report: Report) => void,
): Promise<Report> {
  const { runJob } = await import('./highs-run.mjs');
  let last: Report = { finished: false };
  await runJob({ ...job, seconds: deadline.remaining }, (report) => listen((last = report)));
  return last;
}
