// The values of a specification and the ways to compute each, before any layout is chosen.
//
// A *kernel* is one local operation over numbered indices. A *definition* runs a kernel into fresh
// storage, or adds it in place to an *accumulator*: a partial sum that nothing else may overwrite.
import { type Extreme, type Formula, operationsIn } from '../../emit/distributed/formula.js';
import type { Refolding } from '../../emit/distributed/packing.js';
import type { Symmetry } from './symmetry.js';
import type { Digit, Loop } from '../../emit/distributed/program.js';

export interface Operand {
  readonly value: Value;
  /** The kernel's index for each mode of the value. */
  readonly indices: readonly number[];
  /** Operands with the same number are alternatives for one occurrence in the specification. */
  readonly use: number;
}

/** `coefficient` times or over each of some operands, which are given by position. */
export interface Monomial {
  readonly coefficient: number;
  readonly factors: readonly { readonly operand: number; readonly divides: boolean }[];
}

export interface Kernel {
  readonly id: number;
  /**
   * A contraction is one monomial of two operands, which runs as a matrix product. A slice copies
   * one block out of its operand, and an insertion is the reverse; their extents are the block's.
   * A repacking packs or unpacks its operand.
   */
  readonly kind: 'contract' | 'elementwise' | 'slice' | 'insert' | 'repack';
  readonly monomials: readonly Monomial[];
  /** For an element-wise kernel that is no sum of monomials, and then has none. */
  readonly formula?: Formula;
  readonly extreme?: Extreme;
  readonly operands: readonly Operand[];
  /** Indices below `order` are the modes of the result, and the others are summed. */
  readonly order: number;
  readonly extents: readonly number[];
  readonly indexNames: readonly string[];
  /** Whether it adds a product that was delivered to a temporary, which DxTer prices apart. */
  readonly landsProduct: boolean;
  /** The addend of the specification that it is a part of. */
  readonly origin: number;
  /** The mode that a slice or an insertion cuts. */
  readonly mode?: number;
  readonly digit?: Digit;
  /** What a repacking does. */
  readonly refolding?: Refolding;
  /** For a contraction that computes one triangle of a Gram matrix: the indices of its rows. */
  readonly gramRows?: readonly number[];
  /** The indices that no grid mode may split. */
  readonly whole?: readonly number[];
  readonly loop?: Loop;
  /** How often it runs in one call: a fraction if it is part of the set-up. */
  readonly weight: number;
}

/** What a kernel computes, whatever values it is on. */
export type Arithmetic = Omit<Kernel, 'id' | 'operands' | 'origin' | 'weight'> & {
  readonly operands: readonly Pick<Operand, 'indices'>[];
};

export interface Definition {
  readonly kernel: Kernel;
  readonly accumulator?: Value;
}

export interface Value {
  readonly id: number;
  /** The user's name, or one derived from the equation that needs the value. */
  readonly name: string;
  readonly shape: readonly number[];
  /** Their whole group but the identity. A partial sum has some of those of its sum. */
  readonly symmetries: readonly Symmetry[];
  /** None for an input. */
  readonly definitions: readonly Definition[];
  /**
   * Equal for the values that may pass through one buffer: the partial sums of one sum.
   * It is the id of a tensor of the algebra, or negative.
   */
  readonly family: number;
  /** The output whose storage, which the caller supplies, this value may start in. */
  readonly home?: string;
  /** False for a mere copy, which is better made after its source has moved. */
  readonly movable: boolean;
  /** Whether it is made once, in the set-up. */
  readonly constant: boolean;
  /** The loop that makes it anew in each pass. */
  readonly loop?: Loop;
  /** How often it is stored or moved in one call. */
  readonly weight: number;
}

export interface ValueGraph {
  /** Each stands after those that it depends on, at the position of its id. */
  readonly values: readonly Value[];
  readonly kernels: readonly Kernel[];
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  /** The inputs that a later call may leave out, whether or not the plan has a set-up. */
  readonly constants: readonly Value[];
}

export const isInput = (value: Value): boolean => value.definitions.length === 0;

/** The arithmetic operations at one point of an element-wise kernel. A copy counts as one. */
export function operationCount(
  { monomials, formula, order, extents }: Arithmetic,
  inPlace: boolean,
): number {
  if (formula) return Math.max(1, operationsIn(formula, true) + Number(extents.length > order));
  const products = ({ coefficient, factors }: Monomial): number =>
    factors.length === 0
      ? 0
      : factors.length - (Math.abs(coefficient) === 1 && !factors[0].divides ? 1 : 0);
  const additions = monomials.length - (inPlace || extents.length > order ? 0 : 1);
  return Math.max(
    1,
    additions + monomials.reduce((count, monomial) => count + products(monomial), 0),
  );
}
