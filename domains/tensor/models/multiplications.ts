// The usual metric for the order of contractions: the products of two elements, and nothing else.
import { factorsOfPower, nodesOf } from '../../../emit/distributed/formula.js';
import { product } from '../../../emit/distributed/layout.js';
import type { CostModel, Toll } from '../cost.js';

export const multiplications: CostModel = {
  transfer: () => ({ fixed: 0, perElement: 0, perSource: 0 }),
  kernel({ monomials, formula }) {
    const inFormula = (formula ? nodesOf(formula) : []).map((node) => factorsOfPower(node) ?? 0);
    const lengths = [...monomials.map(({ factors }) => factors.length), ...inFormula];
    const count = lengths.reduce((sum, length) => sum + Math.max(0, length - 1), 0);
    return (extents) => count * product(extents);
  },
  allocation: 0,
};

/** Among plans with equal counts, takes one with few and small temporaries. */
export const tieBreak: Toll = (size) => 1e-9 * (size + 1000);
