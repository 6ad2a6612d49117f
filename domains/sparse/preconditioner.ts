// The preconditioners that a caller may ask for, and Chebyshev's interval and degree.
import type { SparseMatrix } from '../../emit/arrays/sparse.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';

/** Gives z = M⁻¹ r: in the array `z`, which comes as zeros, or as its result. It must not change `r`. */
export type PreconditionerFunction =
  | ((r: Float64Array, z: Float64Array) => void | Promise<void>)
  | ((r: Float64Array, z: Float64Array) => Float64Array | Promise<Float64Array>);

export interface PreconditionerOptions {
  /**
   * An M⁻¹ that is near to A⁻¹, and symmetric and positive definite. There is none by default.
   * - `jacobi`: the inverse of the diagonal D
   * - `chebyshev`: a polynomial in D⁻¹ A, times D⁻¹
   * - a matrix, which is M⁻¹ itself, or a function that applies it
   */
  readonly preconditioner?: 'jacobi' | 'chebyshev' | SparseMatrix | PreconditionerFunction;
  /** Of Chebyshev's polynomial: the products that it takes in each step. By default it is chosen. */
  readonly degree?: number;
}

/** The first two need no slot for z, and the first three begin it in the pass that updates r. */
export const PRECONDITIONERS = ['none', 'jacobi', 'chebyshev', 'matrix', 'function'] as const;

export type PreconditionerKind = (typeof PRECONDITIONERS)[number];

const MOST_DEGREE = 1000;
/** Higher degrees save little more of the work on vectors, and overshoot the goal by more. */
const USUAL_DEGREE = 7;

export function kindOf({ preconditioner, degree }: PreconditionerOptions): PreconditionerKind {
  if (degree !== undefined) {
    checkWhole('degree', degree, 1, MOST_DEGREE);
    if (preconditioner !== 'chebyshev')
      throw new InputError('degree is only for the preconditioner chebyshev');
  }
  if (preconditioner === undefined) return 'none';
  if (preconditioner === 'jacobi' || preconditioner === 'chebyshev') return preconditioner;
  if (typeof preconditioner === 'function') return 'function';
  if (typeof preconditioner === 'object' && preconditioner !== null) return 'matrix';
  throw new InputError(
    `preconditioner must be jacobi, chebyshev, a sparse matrix or a function, but is ${String(preconditioner)}`,
  );
}

/** The polynomial is nearest to 1 / λ for the eigenvalues of D⁻¹ A from `low` to `high`. */
export interface ChebyshevPolynomial {
  readonly degree: number;
  readonly low: number;
  readonly high: number;
}

/**
 * It is positive from 0 to `high`, so Gershgorin's bound makes it positive definite. The discs all
 * have the center 1, and so may bound the eigenvalues from below too. Where they do not, an interval
 * of 1 to 3 (degree + 1)² leaves a condition number within 7% of the least that the degree allows.
 */
export function polynomialFor(high: number, given?: number): ChebyshevPolynomial {
  const floor = Math.max(0, 2 - high);
  const degree = given ?? Math.min(USUAL_DEGREE, Math.ceil(Math.sqrt(high / floor)));
  return { degree, low: Math.max(floor, high / (3 * (degree + 1) ** 2)), high };
}
