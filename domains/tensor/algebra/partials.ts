// Which symmetries of a sum its partial sums have already.
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import type { Symmetry } from '../symmetry.js';
import { type Addend, isPass } from './forms.js';
import type { Quantity } from './options.js';
import { leastSpelling } from './spelling.js';

/** The addends of a partial sum less those of its image under a symmetry: how often each is left. */
type Excess = ReadonlyMap<string, number>;

/** Each is tried on each addend. */
const MOST_SYMMETRIES = 48;

export class PartialSymmetries {
  private readonly excesses = new Map<Quantity, readonly Excess[]>();

  /** Earlier partial sums must have been asked for. */
  of(quantity: Quantity): readonly Symmetry[] {
    const { sum, isPartial, options } = quantity;
    if (!isPartial || sum.symmetries.length === 0) return sum.symmetries;
    if (sum.symmetries.length > MOST_SYMMETRIES) return [];
    // The first option is the nearest to what was written, and so hides the least.
    const [{ increment, accumulator }] = options;
    const before = accumulator && this.excesses.get(accumulator);
    if (!increment || increment.mapping || (accumulator && !before)) return [];
    if (increment.addends.some((addend) => isPass(addend, sum))) return [];
    const excesses = memo(this.excesses, quantity, () =>
      sum.symmetries.map((symmetry, at) => added(before?.[at], increment.addends, symmetry)),
    );
    return sum.symmetries.filter((_, at) => excesses[at].size === 0);
  }
}

function added(before: Excess | undefined, addends: readonly Addend[], symmetry: Symmetry): Excess {
  const excess = new Map(before);
  function count(addend: Addend, labels: readonly number[], times: number): void {
    const { text, sign } = leastSpelling(addend, labels);
    const key = `${Math.abs(addend.coefficient)} ${text}`;
    const left = (excess.get(key) ?? 0) + times * sign * Math.sign(addend.coefficient);
    if (left === 0) excess.delete(key);
    else excess.set(key, left);
  }
  for (const addend of addends) {
    count(addend, upTo(addend.order), 1);
    count(addend, symmetry.permutation, -symmetry.sign);
  }
  return excess;
}
