// A product as a graph, with nothing but what the order of its contractions depends on.

/** The marks of an operand. A product has those that all its operands have. */
export const CONSTANT = 1;
/** Two divisors may be multiplied only if no index is summed between them. */
export const DIVISOR = 2;
/** It has no sliced index, so it is computed before the loop. */
export const UNSLICED = 4;

/** What an order is judged by, in multiplications. */
export interface Prices {
  /** For each element of an intermediate. */
  readonly traffic: number;
  /** The share of the work on constants alone that one call bears. */
  readonly setUp: number;
  /** Of the loop over the slices. */
  readonly passes: number;
  /** The most elements that an intermediate should have. */
  readonly largest: number;
}

export interface Operand {
  /** Its distinct indices. */
  readonly legs: readonly number[];
  readonly marks: number;
}

export interface Network extends Prices {
  readonly operands: readonly Operand[];
  readonly extents: readonly number[];
  /** The indices below this are those of the result. */
  readonly open: number;
}

/** Sizes stop here, so that the cost of a bad order is still a number. */
export const MOST_ELEMENTS = 1e250;

/** A step that should not be is so dear that any other wins. */
const FORBIDDEN = 1e12;

/** How often a call pays for a step, whose result has these marks and this size. */
export function weightOf(prices: Prices, marks: number, size: number, sums: boolean): number {
  const share = marks & UNSLICED ? (marks & CONSTANT ? prices.setUp : 1) : prices.passes;
  return size > prices.largest || (sums && marks & DIVISOR) ? FORBIDDEN * share : share;
}

/** @param touched The points of a step: the product of the extents of all its indices. */
export const priceOf = (prices: Prices, marks: number, touched: number, size: number): number =>
  weightOf(prices, marks, size, touched > size) * (touched + prices.traffic * size);

export function sizeOf({ extents }: Network, legs: readonly number[]): number {
  let size = 1;
  for (const index of legs) size *= extents[index];
  return Math.min(size, MOST_ELEMENTS);
}

/** For each index, the operands that have it. */
export function holdersOf({ operands, extents }: Network): number[][] {
  const holders = extents.map((): number[] => []);
  operands.forEach(({ legs }, operand) => legs.forEach((index) => holders[index].push(operand)));
  return holders;
}
