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
  /** Throws once the search must end. */
  checkTime(): void;
}

/** The last contraction of an order: the positions of the factors on one side, and the least total. */
export interface Split {
  readonly side: readonly number[];
  readonly cost: number;
}

export const EXACT_FACTORS = 10;

interface Operand {
  readonly indices: readonly number[];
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
  weights.checkTime();
  const operands = product.factors.map(({ indices, tensor }, position) => ({
    indices: [...new Set(indices)],
    constant: tensor.constant,
    positions: [position],
    cost: 0,
  }));
  const starts =
    operands.length <= EXACT_FACTORS
      ? [operands]
      : [true, false].map((bySize) => greedy(product, weights, operands, bySize));
  return starts.flatMap((start) => exact(product, weights, start)).sort((a, b) => a.cost - b.cost);
}

/** The least multiplications of a product. */
export const workOf = (product: Product, { setUp, checkTime }: Weights): number =>
  splitsOf(product, { traffic: 0, latency: 0, setUp, checkTime }).at(0)?.cost ?? 0;

/** Dynamic programming over the subsets of the operands, which are bit masks. */
function exact({ axes, order }: Product, weights: Weights, operands: readonly Operand[]): Split[] {
  const all = (1 << operands.length) - 1;
  const costs = new Float64Array(all + 1);
  const holders = new Int32Array(axes.length);
  let constants = 0;
  operands.forEach(({ indices, constant, cost }, at) => {
    for (const index of indices) holders[index] |= 1 << at;
    costs[1 << at] = cost;
    if (constant) constants |= 1 << at;
  });
  // For each subset, the size of all its indices, and of those that are summed within it.
  const [touched, summed] = [0, 1].map(() => new Float64Array(all + 1).fill(1));
  for (let set = 1; set <= all; set++) {
    holders.forEach((held, index) => {
      if ((held & set) === 0) return;
      touched[set] *= axes[index].extent;
      if (index >= order && (held & ~set) === 0) summed[set] *= axes[index].extent;
    });
  }
  const splits: Split[] = [];
  for (let set = 1; set <= all; set++) {
    const rest = set & (set - 1);
    if (rest === 0) continue;
    const share = set & ~constants ? 1 : weights.setUp;
    const stored = (weights.traffic * touched[set]) / summed[set];
    costs[set] = Infinity;
    for (let side = rest; side > 0; side = (side - 1) & rest) {
      const step = touched[set] / summed[side] / summed[set ^ side] + stored;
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
function greedy(product: Product, weights: Weights, given: Operand[], bySize: boolean): Operand[] {
  const { axes, order } = product;
  const size = (indices: readonly number[]): number =>
    indices.reduce((all, index) => all * axes[index].extent, 1);
  let operands = [...given];
  while (operands.length > EXACT_FACTORS) {
    weights.checkTime();
    const counts = new Int32Array(axes.length);
    for (const { indices } of operands) for (const index of indices) counts[index]++;
    const pairs = operands.flatMap((a, at) =>
      operands.slice(at + 1).map((b) => {
        const both = [...a.indices, ...b.indices.filter((index) => !a.indices.includes(index))];
        const own = (index: number): number =>
          Number(a.indices.includes(index)) + Number(b.indices.includes(index));
        const indices = both.filter((index) => index < order || counts[index] > own(index));
        const score = bySize ? size(indices) - size(a.indices) - size(b.indices) : size(both);
        return { a, b, both, indices, score };
      }),
    );
    const { a, b, both, indices } = pairs.reduce((x, y) => (y.score < x.score ? y : x));
    const constant = a.constant && b.constant;
    const step = size(both) + weights.traffic * size(indices);
    const cost = a.cost + b.cost + (constant ? weights.setUp : 1) * step;
    operands = operands.filter((operand) => operand !== a && operand !== b);
    operands.push({ indices, constant, positions: [...a.positions, ...b.positions], cost });
  }
  return operands;
}
