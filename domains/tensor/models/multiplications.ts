// The usual metric for the order of contractions: the products of two elements, and nothing else.
import { product } from '../../../emit/distributed/layout.js';
import type { CostModel, Toll } from '../cost.js';

export const multiplications: CostModel = {
  transfer: () => ({ fixed: 0, perElement: 0, perSource: 0 }),
  kernel({ monomials }) {
    const count = monomials.reduce((sum, { factors }) => sum + Math.max(0, factors.length - 1), 0);
    return (extents) => count * product(extents);
  },
  allocation: 0,
};

/** Among plans with equal counts, takes one with few and small temporaries. */
export const tieBreak: Toll = (size) => 1e-9 * (size + 1000);
