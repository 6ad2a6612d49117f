// The exact order of the contractions in a product of up to ten factors. For more, see networks.ts.
import { withoutPause } from '../../../src/extract/deadline.js';
import { orderSubsets } from '../networks/exact.js';
import { greedyTree } from '../networks/greedy.js';
import { CONSTANT, type Network, UNSLICED } from '../networks/network.js';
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

type Product = Pick<Addend, 'axes' | 'order'> & {
  readonly factors: readonly {
    readonly indices: readonly number[];
    readonly tensor: { readonly constant: boolean };
  }[];
};

function networkOf({ factors, axes, order }: Product, traffic: number, setUp: number): Network {
  const operands = factors.map(({ indices, tensor }) => ({
    legs: [...new Set(indices)],
    marks: UNSLICED | (tensor.constant ? CONSTANT : 0),
  }));
  const extents = axes.map(({ extent }) => extent);
  return { operands, extents, open: order, traffic, setUp, passes: 1, largest: Infinity };
}

/** Cheapest first. There are none for fewer than two factors. */
export function splitsOf(product: Product, { traffic, setUp, checkTime }: Weights): Split[] {
  checkTime();
  const positions = [...product.factors.keys()];
  return orderSubsets(networkOf(product, traffic, setUp), (index) => index < product.order)
    .splits.map(({ side, cost }) => ({ side: positions.filter((at) => side & (1 << at)), cost }))
    .sort((a, b) => a.cost - b.cost);
}

/** The least multiplications of a product. Beyond ten factors, those of a greedy order. */
export function workOf(product: Product, { setUp, checkTime }: Weights): number {
  checkTime();
  const network = networkOf(product, 0, setUp);
  if (product.factors.length > EXACT_FACTORS) return withoutPause(greedyTree(network)).cost;
  return orderSubsets(network, (index) => index < product.order).costs.at(-1) ?? 0;
}
