// A mixture as plain data, and the algebra of one Gaussian that the host does between passes.
import { InputError } from '../../src/errors.js';
import { checkCovariance } from './input.js';
import type { Covariance, Problem } from './variant.js';

/** With K components in D dimensions. The arrays are in C order, as scikit-learn's are. */
export interface Mixture<Numbers extends ArrayLike<number> = Float64Array> {
  readonly covariance: Covariance;
  /** K shares that add up to 1. */
  readonly weights: Numbers;
  /** K × D */
  readonly means: Numbers;
  /** K × D × D, or K × D variances if the covariance is diagonal. */
  readonly covariances: Numbers;
}

/** A mixture with what the kernels need of each covariance. */
export interface Factored extends Mixture {
  /** The inverse of each lower Cholesky factor, in the shape of `covariances`. */
  readonly factors: Float64Array;
}

export const cellsOf = (covariance: Covariance, dimensions: number): number =>
  covariance === 'full' ? dimensions ** 2 : dimensions;

/** From one entry of a covariance's diagonal to the next. */
export const diagonalStep = (covariance: Covariance, dimensions: number): number =>
  covariance === 'full' ? dimensions + 1 : 1;

export const rowOf = (matrix: Float64Array, row: number, length: number): Float64Array =>
  matrix.subarray(row * length, (row + 1) * length);

/** Round components with equal weights. */
export function spheres(problem: Problem, means: Float64Array, variance: number): Factored {
  const { components, dimensions, covariance } = problem;
  const [cells, step] = [cellsOf(covariance, dimensions), diagonalStep(covariance, dimensions)];
  const diagonals = (value: number): Float64Array =>
    new Float64Array(components * cells).map((_, n) => ((n % cells) % step === 0 ? value : 0));
  return {
    covariance,
    weights: new Float64Array(components).fill(1 / components),
    means,
    covariances: diagonals(variance),
    factors: diagonals(1 / Math.sqrt(variance)),
  };
}

/** Schwarz's criterion, of which less is better. */
export function bicOf(mixture: Mixture, logLikelihood: number, events: number): number {
  const components = mixture.weights.length;
  const dimensions = mixture.means.length / components;
  const spread = mixture.covariance === 'full' ? (dimensions * (dimensions + 1)) / 2 : dimensions;
  return (components * (1 + dimensions + spread) - 1) * Math.log(events) - 2 * logLikelihood;
}

/**
 * Writes W with W C Wᵀ = I. It fails if C is not positive definite beyond rounding.
 * @param matrix Its diagonal alone if that is all there is. Only its lower triangle is read.
 */
export function invertCholesky(matrix: Float64Array, side: number, into: Float64Array): boolean {
  if (matrix.length === side) {
    matrix.forEach((variance, i) => (into[i] = 1 / Math.sqrt(variance)));
    return matrix.every((variance) => variance > 0 && variance < Infinity);
  }
  // Row i of L is W c for the first i entries c of C's row, and row i of W follows from it.
  const lower = new Float64Array(side);
  for (let i = 0; i < side; i++) {
    const row = i * side;
    let pivot = matrix[row + i];
    for (let j = 0; j < i; j++) {
      let sum = 0;
      for (let m = 0; m <= j; m++) sum += into[j * side + m] * matrix[row + m];
      lower[j] = sum;
      pivot -= sum * sum;
    }
    if (!(pivot > side * Number.EPSILON * matrix[row + i])) return false;
    const scale = 1 / Math.sqrt(pivot);
    into.fill(0, row, row + side);
    for (let j = 0; j < i; j++) {
      const weight = -lower[j] * scale;
      for (let m = 0; m <= j; m++) into[row + m] += weight * into[j * side + m];
    }
    into[row + i] = scale;
  }
  return true;
}

/** Writes W v. */
export function whiten(factor: Float64Array, vector: Float64Array, into: Float64Array): void {
  const side = vector.length;
  for (let i = 0; i < side; i++) {
    let sum = factor.length === side ? factor[i] * vector[i] : 0;
    if (factor.length > side) for (let j = 0; j <= i; j++) sum += factor[i * side + j] * vector[j];
    into[i] = sum;
  }
}

/** Single precision, and text with six digits, are off by less. */
const SLACK = 1e-5;

/** A private copy. @param name What the caller calls it. */
export function checkMixture(
  given: Mixture<ArrayLike<number>>,
  dimensions: number,
  name: string,
): Factored {
  if (typeof given !== 'object' || given === null)
    throw new InputError(`${name} must be { covariance, weights, means, covariances }`);
  const { covariance } = given;
  checkCovariance(covariance);
  const refuse = (cause: string): never => {
    throw new InputError(`${name} has ${cause}`);
  };
  const numbers = (field: 'weights' | 'means' | 'covariances', length?: number): Float64Array => {
    const list = given[field];
    if (!Array.isArray(list) && !ArrayBuffer.isView(list)) refuse(`no array of ${field}`);
    const place = Array.prototype.findIndex.call(list, (it) => !Number.isFinite(it));
    if (place >= 0) refuse(`${list[place]} as ${field}[${place}], where a finite number must be`);
    if (length !== undefined && list.length !== length) {
      const needs = `${given.weights.length} components in ${dimensions} dimensions need ${length}`;
      refuse(`${list.length} numbers as ${field}, but ${needs}`);
    }
    return Float64Array.from(list);
  };
  const weights = numbers('weights');
  const cells = cellsOf(covariance, dimensions);
  const means = numbers('means', weights.length * dimensions);
  const covariances = numbers('covariances', weights.length * cells);
  const sum = weights.reduce((all, weight) => all + weight, 0);
  if (weights.some((weight) => weight < 0)) refuse('a negative weight');
  if (Math.abs(sum - 1) > SLACK) refuse(`weights that add up to ${sum}, and not to 1`);
  const factors = new Float64Array(covariances.length);
  weights.forEach((_, k) => {
    const own = rowOf(covariances, k, cells);
    if (!invertCholesky(own, dimensions, rowOf(factors, k, cells)))
      refuse(`a covariance that is not positive definite in component ${k}`);
    if (covariance === 'full' && !isSymmetric(own, dimensions))
      refuse(`a covariance that is not symmetric in component ${k}`);
  });
  return { covariance, weights, means, covariances, factors };
}

const isSymmetric = (matrix: Float64Array, side: number): boolean =>
  matrix.every((value, cell) => {
    const [i, j] = [Math.floor(cell / side), cell % side];
    const scale = Math.sqrt(matrix[i * side + i] * matrix[j * side + j]);
    return Math.abs(value - matrix[j * side + i]) <= SLACK * scale;
  });
