// What a solve asks of either way to advance conjugate gradients: plain steps, or rounds of several.
import { InputError } from '../../../src/errors.js';
import type { Space } from '../space.js';

export interface RightSide {
  readonly b: Float64Array;
  /** What it is multiplied by. */
  readonly weight: number;
}

/** The state between two steps, but for x, p and r. */
export interface Progress {
  readonly steps: number;
  /** r . r, of the residual that the recurrence gives. */
  readonly rho: number;
  /** The r . z of the last step, or 0 before the first. */
  readonly lastGamma: number;
}

export const NO_PROGRESS: Progress = { steps: 0, rho: 0, lastGamma: 0 };

export interface Iteration extends Pick<Progress, 'steps' | 'rho'> {
  readonly space: Space;
  /** The steps that were taken in rounds. */
  readonly avoidingSteps: number;
  /** The squared norms of the true residual b - A x, and of its gap to that of the recurrence. */
  measure(): Promise<{ truth: number; gap: number }>;
  /** Starts again from the true residual that has just been measured. */
  restartFrom(truth: number): Promise<void> | void;
  /** Takes up to `most` steps, and none after r . r has reached the goal. */
  advance(goal: number, most: number): Promise<void>;
}

export const overflow = (): InputError =>
  new InputError('conjugate gradients overflowed; scale the matrix or the start');

/** @param curvature p . A p, which is not positive. @param squared p . p */
export const curvatureFault = (step: number, curvature: number, squared: number): InputError =>
  Number.isFinite(curvature)
    ? new InputError(
        `the matrix is not positive definite: step ${step} found a vector p with ` +
          `p'Ap / p'p = ${(curvature / squared).toPrecision(3)}`,
      )
    : overflow();
