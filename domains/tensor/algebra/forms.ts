// The expressions that the algebra rewrites: tensors that are sums of products of other tensors.
import type { Extreme, Formula } from '../../../emit/distributed/formula.js';
import { product } from '../../../emit/distributed/layout.js';
import { innermost, isWithin } from '../../../emit/distributed/passes.js';
import type { Digit, Loop } from '../../../emit/distributed/program.js';
import { upTo } from '../distribution.js';
import type { Index } from '../equations.js';
import type { Symmetry } from '../symmetry.js';

export interface Tensor {
  readonly id: number;
  readonly name: string;
  readonly shape: readonly number[];
  /** None, unless it is a sum. */
  readonly addends: readonly Addend[];
  /** Their whole group but the identity. */
  readonly symmetries: readonly Symmetry[];
  readonly role: 'input' | 'output' | 'written' | 'derived' | 'mapped';
  /** Whether it is computed once, for all calls. */
  readonly constant: boolean;
  /** The loop that computes it anew in each pass. */
  readonly loop?: Loop;
  readonly mapping?: Mapping;
  /** It is a block of another tensor. If it has a definition too, the two are equal. */
  readonly slice?: { readonly of: Tensor; readonly mode: number; readonly digit?: Digit };
  /** It is the passes of a block's loop, side by side. */
  readonly stack?: Stack;
}

export interface Stack {
  readonly block: Addend;
  readonly mode: number;
}

/** A formula, element by element, and then a sum or an extreme over the indices past the order. */
export interface Mapping {
  /** Its factors are the formula's operands. Its coefficient is 1. */
  readonly frame: Addend;
  readonly formula: Formula;
  readonly extreme?: Extreme;
}

export type Definition = Pick<Tensor, 'addends' | 'mapping'>;

/** All that a definition reads, with its indices. */
export const framesOf = ({ addends, mapping }: Definition): readonly Addend[] =>
  mapping ? [mapping.frame] : addends;

export interface Factor {
  readonly tensor: Tensor;
  readonly indices: readonly Index[];
  readonly divides: boolean;
}

export interface Axis {
  /** Two axes of an addend may have one name. */
  readonly name: string;
  readonly extent: number;
}

/** Where an addend comes from. */
export interface Lineage {
  /** The number of the addend in the specification. */
  readonly origin: number;
  /** Tells apart the addends that multiplying out makes of one. */
  readonly branch: number;
  /** How often brackets were multiplied out on the way. */
  readonly depth: number;
  /** Whether it stands for several addends, in the form of its sum that has the intermediates taken out. */
  readonly isFactored?: boolean;
}

/** Indices below `order` are the modes of its sum. The others are summed, and some factor has each. */
export interface Addend {
  readonly coefficient: number;
  readonly factors: readonly Factor[];
  readonly order: number;
  readonly axes: readonly Axis[];
  readonly lineage: Lineage;
}

export const distinct = <Item>(items: readonly Item[]): Item[] => [...new Set(items)];
export const indicesOf = (factors: readonly Factor[]): Index[] =>
  distinct(factors.flatMap(({ indices }) => indices));
export const shapeOf = ({ axes, order }: Addend): number[] =>
  axes.slice(0, order).map(({ extent }) => extent);
export const sums = ({ axes, order }: Addend): boolean => axes.length > order;
export const broadcasts = ({ axes, factors }: Addend): boolean =>
  indicesOf(factors).length < axes.length;
export const loopOf = ({ factors }: Addend): Loop | undefined =>
  innermost(factors.map(({ tensor }) => tensor.loop));
/** Whether an addend is added to a sum once for each pass of a loop that the sum outlasts. */
export const isPass = (addend: Addend, sum: Tensor): boolean => !isWithin(sum.loop, loopOf(addend));
export const isConstant = ({ factors }: Addend): boolean =>
  factors.every(({ tensor }) => tensor.constant);

/** A multiple of one tensor, perhaps transposed. */
export function isView(addend: Addend): boolean {
  const [only, ...others] = addend.factors;
  if (!only || only.divides || others.length > 0) return false;
  return only.indices.length === addend.order && !sums(addend) && !broadcasts(addend);
}

/** The indices of some of the factors that the result or another factor needs. */
export function neededIndices({ factors, order }: Addend, part: readonly Factor[]): Index[] {
  const outside = indicesOf(factors.filter((factor) => !part.includes(factor)));
  return indicesOf(part).filter((index) => index < order || outside.includes(index));
}

/** Some factors, in the indices of `addend`, as an addend of a sum whose modes are `free`. */
export function reframe(
  addend: Pick<Addend, 'axes' | 'lineage'>,
  free: readonly Index[],
  factors: readonly Factor[],
  coefficient = 1,
): Addend {
  const all = distinct([...free, ...indicesOf(factors)]);
  return {
    coefficient,
    factors: factors.map((factor) => renamed(factor, (index) => all.indexOf(index))),
    order: free.length,
    axes: all.map((index) => addend.axes[index]),
    lineage: addend.lineage,
  };
}

export const withFactors = (
  addend: Addend,
  factors: readonly Factor[],
  coefficient = addend.coefficient,
): Addend => reframe(addend, upTo(addend.order), factors, coefficient);

/** A product that starts with a divisor takes its reciprocal, which rounds once more and may overflow. */
export function dividendFirst(factors: readonly Factor[]): readonly Factor[] {
  const first = factors.findIndex(({ divides }) => !divides);
  return first > 0 ? [factors[first], ...factors.toSpliced(first, 1)] : factors;
}

export const areDivisors = (factors: readonly Factor[]): boolean =>
  factors.length > 0 && factors.every(({ divides }) => divides);

export const renamed = (factor: Factor, rename: (index: Index) => Index): Factor => ({
  ...factor,
  indices: factor.indices.map(rename),
});

/** Puts one addend of a factor's tensor in the place of that factor. */
export function substitute(addend: Addend, position: number, inner: Addend): Addend {
  const { indices } = addend.factors[position];
  const axes = [...addend.axes];
  const rename = inner.axes.map((axis, index) =>
    index < inner.order ? indices[index] : axes.push(axis) - 1,
  );
  const factors = addend.factors.toSpliced(
    position,
    1,
    ...inner.factors.map((factor) => renamed(factor, (index) => rename[index])),
  );
  // A sum over an index that no factor has any more counts its terms.
  const mentioned = indicesOf(factors);
  const terms = product(
    axes.map(({ extent }, index) =>
      index < addend.order || mentioned.includes(index) ? 1 : extent,
    ),
  );
  return withFactors({ ...addend, axes }, factors, addend.coefficient * inner.coefficient * terms);
}

/** Whether a coefficient can be multiplied with a few others of its kind, and stay in single precision. */
export const isModerate = ({ coefficient }: Pick<Addend, 'coefficient'>): boolean =>
  Math.abs(Math.log2(Math.abs(coefficient))) < 30;
