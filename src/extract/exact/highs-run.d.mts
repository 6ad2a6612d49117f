// What passes to and from HiGHS. It is plain data, so that it can cross to a thread.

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

/** Reports each better point and bound as it is found, and last of all the outcome. */
export function runJob(job: Job, report: (report: Report) => void): Promise<void>;
