// A x, ..., A^n x, in rounds as deep as the variant.
import type { CpuTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import type { Space } from './space.js';
import type { SparseVariant } from './variant.js';
import { checkLength, checkVector } from './vector.js';

export interface PowersOptions {
  /** An array for each power, to be written in place of new ones. */
  readonly into?: readonly Float64Array[];
  readonly signal?: AbortSignal;
}

export interface Powers {
  /** A x comes first. */
  readonly vectors: Float64Array[];
  readonly variant: SparseVariant;
  readonly target: CpuTarget;
}

export async function takePowers(
  space: Space,
  x: Float64Array,
  count: number,
  { into, signal }: PowersOptions = {},
): Promise<Powers> {
  const { rows, variant, target, slots } = space;
  checkLength('x', x, rows);
  if (into !== undefined && into.length !== count)
    throw new InputError(
      `into must have ${count} arrays, one for each power, but has ${into.length}`,
    );
  const vectors = Array.from({ length: count }, (_, n) =>
    into ? into[n] : new Float64Array(rows),
  );
  vectors.forEach((vector, n) => checkLength(`into[${n}]`, vector, rows));
  return space.exclusively(signal, async () => {
    if (!(await space.load(0, x))) checkVector('x', x, rows);
    for (let done = 0; done < count; done += variant.depth) {
      const length = Math.min(variant.depth, count - done) + 1;
      await space.powers(Array.from({ length }, (_, level) => (done + level) % slots));
      for (let power = done + 1; power < done + length; power++)
        if (!(await space.store(power % slots, vectors[power - 1])))
          throw new InputError(`A^${power} x overflows; scale the matrix or x`);
    }
    return { vectors, variant, target };
  });
}
