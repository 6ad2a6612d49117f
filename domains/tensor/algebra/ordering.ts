// The order of the contractions in a product: exact for ten factors, and greedy down to ten beyond.
import type { Addend } from './forms.js';

/** What an order is judged by, in multiplications. */
export interface Weights {
  /** For each element of an intermediate. */
  readonly traffic: number;
  /** For each factor, which a step must fetch however small it is. */
  readonly latency: number;
  /** The share of the work on constants alone that one call bears. */
  readonly setUp: number;
}

/** The last contraction of an order: the positions of the factors on one side, and the least total. */
export interface Split {
  readonly side: readonly number[];
  readonly cost: number;
}

export const EXACT_FACTORS = 10;

interface Operand {
  /** Its indices, as bits. */
  readonly mask: number;
  readonly constant: boolean;
  readonly positions: readonly number[];
  readonly cost: number;
}

type Product = Pick<Addend, 'axes' | 'order'> & {
  readonly factors: readonly {
    readonly indices: readonly number[];
    readonly tensor: { readonly constant: boolean };
  }[];
};

/** Cheapest first. There are none for fewer than two factors. */
export function splitsOf(product: Product, weights: Weights): Split[] {
  const orders = new Orders(product, weights);
  const operands = product.factors.map(({ indices, tensor }, position) => ({
    mask: indices.reduce((mask, index) => mask | (1 << index), 0),
    constant: tensor.constant,
    positions: [position],
    cost: 0,
  }));
  const splits =
    operands.length <= EXACT_FACTORS
      ? orders.exact(operands)
      : [true, false].flatMap((bySize) => orders.exact(orders.greedy(operands, bySize)));
  return splits.sort((a, b) => a.cost - b.cost);
}

/** The least multiplications of a product. */
export const workOf = (product: Product, setUp: number): number =>
  splitsOf(product, { traffic: 0, latency: 0, setUp }).at(0)?.cost ?? 0;

class Orders {
  private readonly extents: readonly number[];
  private readonly free: number;

  constructor(
    { axes, order }: Product,
    private readonly weights: Weights,
  ) {
    this.extents = axes.map(({ extent }) => extent);
    this.free = (1 << order) - 1;
  }

  /** Dynamic programming over the subsets of the operands. */
  exact(operands: readonly Operand[]): Split[] {
    const all = (1 << operands.length) - 1;
    const masks = new Int32Array(all + 1);
    const costs = new Float64Array(all + 1);
    let constants = 0;
    operands.forEach(({ mask, constant, cost }, at) => {
      for (let set = 0; set < 1 << at; set++) masks[set | (1 << at)] = masks[set] | mask;
      costs[1 << at] = cost;
      if (constant) constants |= 1 << at;
    });
    const kept = masks.map((mask, set) => mask & (this.free | masks[all ^ set]));
    const splits: Split[] = [];
    for (let set = 1; set <= all; set++) {
      const rest = set & (set - 1);
      if (rest === 0) continue;
      const share = set & ~constants ? 1 : this.weights.setUp;
      const stored = this.weights.traffic * this.size(kept[set]);
      costs[set] = Infinity;
      for (let side = rest; side > 0; side = (side - 1) & rest) {
        const step = this.size(kept[side] | kept[set ^ side]) + stored;
        const cost = costs[side] + costs[set ^ side] + share * step;
        costs[set] = Math.min(costs[set], cost);
        if (set < all) continue;
        const members = operands.filter((_, at) => side & (1 << at));
        splits.push({ side: members.flatMap(({ positions }) => positions), cost });
      }
    }
    return splits;
  }

  /** Contracts the pair that shrinks most, or that costs least, until the rest can be done exactly. */
  greedy(given: readonly Operand[], bySize: boolean): Operand[] {
    let operands = [...given];
    while (operands.length > EXACT_FACTORS) {
      // The indices that at least one, two and three operands have.
      let [once, twice, thrice] = [0, 0, 0];
      for (const { mask } of operands)
        [once, twice, thrice] = [once | mask, twice | (once & mask), thrice | (twice & mask)];
      let best = { score: Infinity, a: operands[0], b: operands[1], mask: 0 };
      operands.forEach((a, at) => {
        for (const b of operands.slice(at + 1)) {
          const both = a.mask | b.mask;
          const mask = both & (this.free | thrice | (twice & ~(a.mask & b.mask)));
          const score = bySize
            ? this.size(mask) - this.size(a.mask) - this.size(b.mask)
            : this.size(both);
          if (score < best.score) best = { score, a, b, mask };
        }
      });
      const { a, b, mask } = best;
      const constant = a.constant && b.constant;
      const step = this.size(a.mask | b.mask) + this.weights.traffic * this.size(mask);
      const cost = a.cost + b.cost + (constant ? this.weights.setUp : 1) * step;
      operands = operands.filter((operand) => operand !== a && operand !== b);
      operands.push({ mask, constant, positions: [...a.positions, ...b.positions], cost });
    }
    return operands;
  }

  private size(mask: number): number {
    let size = 1;
    for (let rest = mask; rest !== 0; rest &= rest - 1)
      size *= this.extents[31 - Math.clz32(rest & -rest)];
    return size;
  }
}
