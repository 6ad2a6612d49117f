// One iteration of EM: a pass over the events, and the mixture that its moments give.
//
// The pass takes moments about the old means, so a covariance is S / n - δ δᵀ, where δ is how far the mean
// moves. That cancels if δ is long beside the new spread. The pass is then made again about the new mean.
import { InputError } from '../../src/errors.js';
import { overflow } from './input.js';
import {
  cellsOf,
  diagonalStep,
  type Factored,
  invertCholesky,
  type Mixture,
  rowOf,
  whiten,
} from './mixture.js';
import { type Passes, sumOf } from './passes.js';

/** The square of the longest δ, in new standard deviations. It is the factor by which rounding grows. */
const FARTHEST = { f64: 1e3, f32: 30 };
/** Each new pass brings a centre as many digits closer as its type has, less those of a sum. */
const MOST_PASSES = 4;
/** As in scikit-learn, every component has this much of an event, so that no weight is 0. */
const LEAST_COUNT = 10 * Number.EPSILON;

export interface Iteration {
  readonly mixture: Factored;
  /** That of the mixture before. */
  readonly logLikelihood: number;
}

/** @param number Which iteration this is, or 0 for the one that makes a start of seeds. */
export async function iterate(
  passes: Passes,
  old: Factored,
  regularization: number,
  number: number,
): Promise<Iteration> {
  const { components, dimensions, covariance, type } = passes.problem;
  const [cells, step] = [cellsOf(covariance, dimensions), diagonalStep(covariance, dimensions)];
  const [means, covariances, factors] = [old.means, old.covariances, old.factors].map((it) =>
    it.slice(),
  );
  const counts = new Float64Array(components);
  const centres = passes.reals(means.length);
  centres.set(means);
  const [shift, whitened] = [new Float64Array(dimensions), new Float64Array(dimensions)];
  // Where one component's moments lie. The second ones have the shape of a covariance.
  const { cellOf, length } = passes.layout;
  const firstCells = new Int32Array(dimensions).map((_, j) => cellOf(dimensions, j));
  const secondCells = new Int32Array(cells).map((_, n) =>
    covariance === 'full' ? cellOf(Math.floor(n / dimensions), n % dimensions) : cellOf(n, n),
  );

  /** Whether the component's covariance has a factor. */
  function estimate(k: number, moments: Float64Array | Float32Array): boolean {
    const own = rowOf(covariances, k, cells);
    const base = k * length;
    const share = 1 / counts[k];
    for (let i = 0; i < dimensions; i++) {
      shift[i] = moments[base + firstCells[i]] * share;
      means[k * dimensions + i] = centres[k * dimensions + i] + shift[i];
      for (let j = 0; covariance === 'full' && j < i; j++) {
        const value = moments[base + secondCells[i * dimensions + j]] * share - shift[i] * shift[j];
        own[i * dimensions + j] = own[j * dimensions + i] = value;
      }
      const second = moments[base + secondCells[i * step]] * share;
      if (!Number.isFinite(second)) throw overflow(passes.events, 'the spread of the events');
      own[i * step] = Math.max(0, second - shift[i] ** 2) + regularization;
    }
    return invertCholesky(own, dimensions, rowOf(factors, k, cells));
  }

  function isNear(k: number): boolean {
    whiten(rowOf(factors, k, cells), shift, whitened);
    return whitened.every((z) => z * z <= FARTHEST[type]);
  }

  /** Whether that changed the centre, which has only the events' precision. */
  function recentre(k: number): boolean {
    const own = centres.subarray(k * dimensions, (k + 1) * dimensions);
    const before = own.slice();
    own.set(rowOf(means, k, dimensions));
    return own.some((value, j) => value !== before[j]);
  }

  for (let pass = 1; ; pass++) {
    const { moments, logLikelihood } = await passes.iterate(old, centres);
    let isSettled = true;
    for (let k = 0; k < components; k++) {
      counts[k] = moments[k * length + cellOf(dimensions, dimensions)];
      if (counts[k] < LEAST_COUNT) continue;
      const isDefinite = estimate(k, moments);
      if (isDefinite && isNear(k)) continue;
      if (pass < MOST_PASSES && recentre(k)) isSettled = false;
      else if (!isDefinite) throw collapse(k, counts[k], number, regularization, type);
    }
    if (!isSettled) continue;
    const total = sumOf(counts) + components * LEAST_COUNT;
    const weights = counts.map((count) => (count + LEAST_COUNT) / total);
    return { mixture: { covariance, weights, means, covariances, factors }, logLikelihood };
  }
}

/** The components that have no events, or in some direction less variance than was added to it. */
export function collapsedOf(mixture: Mixture, events: number, regularization: number): number[] {
  const { covariance, weights, means, covariances } = mixture;
  const dimensions = means.length / weights.length;
  const [cells, step] = [cellsOf(covariance, dimensions), diagonalStep(covariance, dimensions)];
  const factor = new Float64Array(cells);
  return [...weights.keys()].filter((k) => {
    const rest = rowOf(covariances, k, cells).slice();
    for (let j = 0; j < dimensions; j++) rest[j * step] -= 2 * regularization;
    return weights[k] * events < 2 * LEAST_COUNT || !invertCholesky(rest, dimensions, factor);
  });
}

const collapse = (
  component: number,
  count: number,
  number: number,
  regularization: number,
  type: string,
): InputError =>
  new InputError(
    `component ${component} collapsed ${number > 0 ? `in iteration ${number}` : 'at the start'}: ` +
      `the covariance of its events (about ${Math.round(count)}) is singular. Raise ` +
      `regularization above ${regularization}, or use fewer components` +
      (type === 'f32' ? ' or a Float64Array' : ''),
  );
