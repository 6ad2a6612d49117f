// Masks from nested lists, and what a convolution asks of them.
import { InputError } from '../../../src/errors.js';
import type { Mask } from '../pipeline.js';
import { LIMITS, TOO_MANY_WEIGHTS } from './limits.js';
import { countOf } from './specification.js';

/** A list of numbers, a list of rows, or a list of planes. */
export type Weights = readonly number[] | readonly Weights[];

/** A mask with one more axis, in front. A number is a mask with no axes. */
export function stacked(parts: readonly Mask[]): Mask {
  if (parts.length === 0) throw new InputError('a mask has at least one weight in each row');
  const [{ shape, weights }] = parts;
  const odd = parts.findIndex((part) => String(part.shape) !== String(shape));
  if (odd >= 0) {
    throw new InputError(
      `the parts of a mask must be alike, but part 1 is ${sizeOf(parts[0])} and part ${odd + 1} is ${sizeOf(parts[odd])}`,
    );
  }
  if (shape.length >= LIMITS.dimensions) throw tooManyDimensions();
  if (parts.length * weights.length > LIMITS.weightsInMask) {
    throw new InputError(TOO_MANY_WEIGHTS);
  }
  return { shape: [parts.length, ...shape], weights: parts.flatMap((part) => part.weights) };
}

export function maskOf(weights: Weights | number, depth = 0): Mask {
  if (Number.isFinite(weights)) return { shape: [], weights: [weights as number] };
  if (!Array.isArray(weights)) {
    throw new InputError(`a mask is nested arrays of finite numbers, but has ${String(weights)}`);
  }
  if (depth >= LIMITS.dimensions) throw tooManyDimensions();
  return stacked(Array.from(weights, (part: Weights | number) => maskOf(part, depth + 1)));
}

/** Refuses a mask that has no centre, or not the rank of the images. */
export function checkMask(mask: Mask, rank: number): Mask {
  if (mask.shape.length !== rank) {
    const example = `${'['.repeat(rank)}1, 2, 1${']'.repeat(rank)}`;
    throw new InputError(
      `this mask has ${countOf(mask.shape.length, 'dimension')}, but the images have ${rank}. Write it as in ${example}.`,
    );
  }
  if (mask.shape.some((side) => side % 2 === 0)) {
    throw new InputError(
      `a mask has odd sides, so that it has a centre, but this one is ${sizeOf(mask)}. Pad it with zeros.`,
    );
  }
  return mask;
}

export function sizeOf({ shape }: Mask): string {
  if (shape.length === 0) return 'a number';
  return shape.length === 1 ? `${shape[0]} long` : shape.join('x');
}

function tooManyDimensions(): InputError {
  return new InputError(`a mask has at most ${LIMITS.dimensions} dimensions`);
}
