// The program of a variant. Its comment says all that its code depends on.
import type { Source } from '../kernels.js';
import type { SparseVariant } from '../variant.js';
import { lowerPowers } from './powers.js';
import { lowerSteps } from './steps.js';
import { VECTOR_ENTRIES } from './vectors.js';

/** A program has either the first, or the next two. */
export type EntryName = 'powers' | 'steps' | 'residual' | keyof typeof VECTOR_ENTRIES;

/** @param isSteps Whether it takes plain steps of conjugate gradients, and no powers. */
export function sourceOf(
  variant: SparseVariant,
  isSteps: boolean,
  hasLanes: boolean,
): Source<EntryName> {
  const { tile, values, blockRows } = variant;
  const matrix = tile === 'matrix-free' ? 'of a stencil' : `in ${tile} tiles of ${values}`;
  const own = isSteps
    ? lowerSteps(variant, hasLanes)
    : { powers: () => lowerPowers(variant, hasLanes) };
  return {
    comment: `${isSteps ? 'Conjugate gradients' : 'Matrix powers'} ${matrix}${blockRows > 0 ? ', in blocks' : ''}.`,
    entries: { ...own, ...VECTOR_ENTRIES } as Source<EntryName>['entries'],
  };
}
