// A checked specification: what the front end hands to the search. Every extent is known here.
import type { Extreme, Formula } from '../../emit/distributed/formula.js';
import type { Pair } from '../../emit/distributed/program.js';
import type { Symmetry } from './symmetry.js';

/** An index of one equation, numbered from 0. */
export type Index = number;

/** Each addend is summed over its indices that are not in `indices`, and broadcast along the rest. */
export interface Sum {
  readonly kind: 'sum';
  /** The left side; or, for a bracket, its indices that are needed outside, as they first appear. */
  readonly indices: readonly Index[];
  readonly addends: readonly Addend[];
}

/** `coefficient`, which holds the sign and the literals, times or over each factor in turn. */
export interface Addend {
  readonly coefficient: number;
  readonly factors: readonly Factor[];
}

export interface Factor {
  readonly operand: Operand;
  readonly divides: boolean;
}

export type Operand = Reference | Sum | Application;

/** A function of some operands, element by element. */
export interface Application {
  readonly kind: 'application';
  /** Those of the operands, but for the ones that `extreme` is over. */
  readonly indices: readonly Index[];
  readonly formula: Formula;
  readonly operands: readonly Operand[];
  readonly extreme?: Extreme;
}

/** An operand and all that stands in it. */
export function* operandsIn(operand: Operand): Generator<Operand> {
  yield operand;
  if (operand.kind === 'application') for (const part of operand.operands) yield* operandsIn(part);
  if (operand.kind !== 'sum') return;
  for (const { factors } of operand.addends)
    for (const factor of factors) yield* operandsIn(factor.operand);
}

/** An input or the left side of an earlier equation. An index may repeat. */
export interface Reference {
  readonly kind: 'reference';
  readonly name: string;
  readonly indices: readonly Index[];
}

export interface Equation {
  readonly name: string;
  readonly sum: Sum;
  /** Whether it is what one antisymmetrizer hands to the next. */
  readonly isExchange?: boolean;
  readonly indexNames: readonly string[];
  /** The extent of each index, at least 1. */
  readonly extents: readonly number[];
}

export interface Input {
  readonly name: string;
  readonly shape: readonly number[];
  readonly constant: boolean;
  /** As they are declared, so not a whole group. */
  readonly symmetries?: readonly Symmetry[];
  /** If the caller hands it over packed: the pairs, and the symmetries that the packed array has. */
  readonly packed?: { readonly pairs: readonly Pair[]; readonly symmetries: readonly Symmetry[] };
}

/** Holds only what the outputs depend on. */
export interface Equations {
  readonly inputs: readonly Input[];
  /** Each stands after those that it uses. */
  readonly equations: readonly Equation[];
  /** Distinct names of equations. */
  readonly outputs: readonly string[];
}

/** What a program needs to know to check its inputs. */
export const declaredBy = ({ inputs }: Equations): { symmetries?: (readonly Symmetry[])[] } =>
  inputs.some(({ symmetries }) => symmetries)
    ? { symmetries: inputs.map((input) => (input.packed ?? input).symmetries ?? []) }
    : {};

/** Up to its sign. Scaling by such a number rounds nothing, short of the ends of the range. */
export const isPowerOfTwo = (value: number): boolean => {
  const exponent = Math.round(Math.log2(Math.abs(value)));
  return Math.abs(exponent) < 60 && Math.abs(value) === 2 ** exponent;
};

/** Names for the indices of one statement, in which a name that comes again gets a number. */
export function distinctNames(names: readonly string[]): string[] {
  const [given, taken] = [new Set(names), new Set<string>()];
  return names.map((name) => {
    let free = name;
    for (let n = 2; taken.has(free) || (free !== name && given.has(free)); n++) free = name + n;
    taken.add(free);
    return free;
  });
}
