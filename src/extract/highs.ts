// The only file that knows HiGHS. A program and its outcome are plain data.

import type { Highs } from 'highs';
import type { Deadline } from './deadline.js';

/** Minimize `costs · x` over x in [0, 1], with the first `integerCount` columns whole. */
export class Program {
  readonly costs: number[] = [];
  readonly rowLower: number[] = [];
  readonly rowUpper: number[] = [];
  readonly starts = [0];
  readonly indices: number[] = [];
  readonly values: number[] = [];
  integerCount = 0;

  addColumn(cost: number): number {
    return this.costs.push(cost) - 1;
  }

  /** Adds `lower <= sum(added) - sum(subtracted) <= upper`. No column may appear twice. */
  addRow(lower: number, added: number[], subtracted: number[], upper: number): void {
    for (const column of added) this.values[this.indices.push(column) - 1] = 1;
    for (const column of subtracted) this.values[this.indices.push(column) - 1] = -1;
    this.starts.push(this.indices.length);
    this.rowLower.push(lower);
    this.rowUpper.push(upper);
  }
}

export interface Outcome {
  /** Whether the search ended by itself. */
  readonly finished: boolean;
  /** The best point found. */
  readonly point?: Float64Array;
  readonly lowerBound: number;
}

/** HiGHS's tolerances are absolute, about 1e-7, so the largest cost is brought near this. */
const LARGEST_COST = 2 ** 24;

/** Seconds. */
const FIRST_SLICE = 1;

let loading: Promise<Highs> | undefined;

async function load(): Promise<Highs> {
  // The package declares its ES module with the types of its CommonJS one.
  const module = (await import('highs')) as unknown as { default: () => Promise<Highs> };
  return module.default();
}

/** `start` holds the whole columns of a feasible point. */
export async function solveProgram(
  program: Program,
  start: Float64Array,
  deadline: Deadline,
): Promise<Outcome> {
  const highs = await (loading ??= load());
  // HiGHS blocks the thread, so an abort arrives only between runs. Each run starts afresh with
  // more time, which keeps the outcome of the one that finishes independent of the clock.
  let best: Outcome = { finished: false, lowerBound: -Infinity };
  for (let slice = deadline.signal ? FIRST_SLICE : Infinity; await deadline.proceed(); slice *= 3) {
    const seconds = Math.min(slice, deadline.remaining);
    const outcome = run(highs, program, start, seconds);
    if (outcome.finished) return outcome;
    const lowerBound = outcome.lowerBound > best.lowerBound ? outcome.lowerBound : best.lowerBound;
    best = { finished: false, point: outcome.point ?? best.point, lowerBound };
    if (seconds < slice) break;
  }
  return best;
}

function run(highs: Highs, program: Program, start: Float64Array, seconds: number): Outcome {
  const { costs, rowLower, rowUpper, starts, indices, values, integerCount } = program;
  const largest = costs.reduce((most, cost) => Math.max(most, Math.abs(cost)), 0) || 1;
  const scale = LARGEST_COST / 2 ** Math.ceil(Math.log2(largest));
  const size = { numCols: costs.length, numRows: rowLower.length };
  const model = highs.createModel({
    ...size,
    colCost: costs.map((cost) => cost * scale),
    colLower: new Float64Array(costs.length),
    colUpper: new Float64Array(costs.length).fill(1),
    rowLower,
    rowUpper,
    matrix: { format: 'csr', ...size, starts, indices, values },
    integrality: new Int32Array(costs.length).fill(1, 0, integerCount),
  });
  try {
    model.options.set({ output_flag: false, mip_rel_gap: 0, mip_abs_gap: 0 });
    model.options.set({ time_limit: Math.min(seconds, 1e9) });
    model.setSolution({ indices: Array.from(start.keys()), values: start });
    const { modelStatus } = model.run();
    const { optimal, timeLimit } = highs.constants.modelStatus;
    if (modelStatus !== optimal && modelStatus !== timeLimit) {
      throw new Error(`HiGHS ended with status ${modelStatus} on a feasible program`);
    }
    const feasible = model.info.get('primal_solution_status') === 2;
    return {
      finished: modelStatus === optimal,
      point: feasible ? model.getSolution().colValue : undefined,
      lowerBound: Number(model.info.get('mip_dual_bound')) / scale,
    };
  } finally {
    model.dispose();
  }
}
