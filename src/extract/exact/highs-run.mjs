// The only file that knows HiGHS. It is plain JavaScript so that a worker can load it both from the
// sources and from the build.

import { loadHighs } from './highs-load.mjs';

/** @typedef {import('./highs-run.d.mts').Job} Job */
/** @typedef {import('./highs-run.d.mts').Report} Report */
/** @typedef {import('highs').Highs} Highs */

/** HiGHS's tolerances are absolute, about 1e-7, so the largest cost is brought near this. */
const LARGEST_COST = 2 ** 24;
/** The same for costs with a common divisor, which need less precision. */
const LARGEST_COARSE_COST = 2 ** 10;

/** @type {Promise<Highs> | undefined} */
let loading;

/**
 * @param {Job} job
 * @param {(report: Report) => void} report
 */
export async function runJob(job, report) {
  const highs = await (loading ??= loadHighs());
  try {
    solveJob(highs, job, report);
  } catch (error) {
    // An instance that ran out of memory is of no further use.
    loading = undefined;
    report({ finished: false, failure: String(error) });
  }
}

/**
 * @param {Highs} highs
 * @param {Job} job
 * @param {(report: Report) => void} report
 */
function solveJob(highs, job, report) {
  const { costs, rowLower, rowUpper, starts, indices, values } = job;
  const { integerCount, unit, start, basis } = job;
  const scale = scaleOf(job);
  const size = { numCols: costs.length, numRows: rowLower.length };
  const model = highs.createModel({
    ...size,
    colCost: costs.map((cost) => cost * scale),
    colLower: new Float64Array(costs.length),
    colUpper: new Float64Array(costs.length).fill(1),
    rowLower,
    rowUpper,
    matrix: { format: 'csr', ...size, starts, indices, values },
    integrality: integerCount ? new Int32Array(costs.length).fill(1, 0, integerCount) : undefined,
  });
  try {
    model.options.set({ output_flag: false, time_limit: Math.min(job.seconds, 1e9) });
    report(integerCount ? solveInIntegers() : solveInFractions());
  } finally {
    model.dispose();
  }

  function solveInFractions() {
    if (basis) {
      const rowStatus = new Int32Array(rowLower.length).fill(highs.constants.basisStatus.basic);
      rowStatus.set(basis.rowStatus);
      model.setBasis({ colStatus: basis.colStatus, rowStatus });
    }
    if (model.run().modelStatus !== highs.constants.modelStatus.optimal) return { finished: false };
    return {
      finished: true,
      point: model.getSolution().colValue,
      lowerBound: model.getObjectiveValue() / scale,
      basis: model.getBasis(),
    };
  }

  function solveInIntegers() {
    const { callbackType, modelStatus: statuses } = highs.constants;
    model.options.set({ mip_rel_gap: 0, mip_abs_gap: 0.99 * unit * scale });
    if (start) model.setSolution({ indices: Array.from(start.keys()), values: start });
    let reported = -Infinity;
    const { modelStatus } = model.run({
      [callbackType.mipImprovingSolution]: ({ data }) => {
        report({ point: data.mip_solution?.slice() });
      },
      [callbackType.mipInterrupt]: ({ data }) => {
        const bound = data.mip_dual_bound ?? -Infinity;
        if (!(bound > reported && bound < Infinity)) return;
        reported = bound;
        report({ lowerBound: bound / scale });
      },
    });
    if (modelStatus !== statuses.optimal && modelStatus !== statuses.timeLimit) {
      throw new Error(`HiGHS ended with status ${modelStatus} on a feasible program`);
    }
    const feasible = model.info.get('primal_solution_status') === 2;
    return {
      finished: modelStatus === statuses.optimal,
      point: feasible ? model.getSolution().colValue : undefined,
      lowerBound: Number(model.info.get('mip_dual_bound')) / scale,
    };
  }
}

/** @param {Job} job */
function scaleOf({ costs, unit }) {
  const largest = costs.reduce((most, cost) => Math.max(most, Math.abs(cost)), 0) || 1;
  if (largest <= unit * LARGEST_COST) {
    return Math.max(1, 2 ** Math.floor(Math.log2((LARGEST_COARSE_COST * unit) / largest))) / unit;
  }
  return LARGEST_COST / 2 ** Math.ceil(Math.log2(largest));
}
