// A specification as it was written, in text or in TypeScript. Extents are not yet settled.
import type { Extreme, FunctionName } from '../../../emit/distributed/formula.js';
import type { Name, Token } from '../../../src/statements/tokens.js';
import type { Declared } from './symmetries.js';

export type { Name };

export interface Access {
  readonly kind: 'access';
  readonly tensor: Name;
  readonly indices: readonly Name[];
  /** If it is the tensor's convolution that is read. */
  readonly filter?: Filter | readonly Token[];
}

/** In text, a filter is the tokens of its mask, which the bridge to images reads. */
export interface Filter {
  readonly mask: { readonly shape: readonly number[]; readonly weights: readonly number[] };
  readonly boundary: 'clamp' | 'zero' | 'wrap' | 'mirror';
}

/** A right side, or what stands in round brackets. It bounds the summation of its products. */
export interface Bracket {
  readonly kind: 'bracket';
  readonly products: readonly Product[];
}

/** `P(i/j,k)`: the rest of its product, less that with the first index exchanged for each other. */
export interface Antisymmetrizer {
  readonly kind: 'antisymmetrizer';
  readonly indices: readonly Name[];
}

/** A function, element by element. A power is one too. */
export interface Call {
  readonly kind: 'call';
  readonly name: Exclude<FunctionName, 'finite'>;
  readonly operands: readonly Operand[];
}

/** `max(j, k: ...)`. Its indices are its own, also where their names stand outside it too. */
export interface Reduction {
  readonly kind: 'reduction';
  readonly name: 'sum' | Extreme;
  readonly over: readonly Name[];
  readonly body: Bracket;
}

export type Operand =
  | Access
  | Bracket
  | Antisymmetrizer
  | Call
  | Reduction
  | { readonly kind: 'literal'; readonly value: number };

export interface Product {
  readonly negated: boolean;
  readonly factors: readonly { readonly operand: Operand; readonly divides: boolean }[];
  /** Its first word, if it was read from a text. */
  readonly start?: Name;
}

export interface Assignment {
  readonly kind: 'assignment';
  readonly left: Access;
  readonly right: Bracket;
}

export interface Range {
  readonly kind: 'range';
  readonly name: Name;
  readonly extent?: number;
  readonly indices: readonly Name[];
}

export interface SymmetryLine {
  readonly kind: 'symmetry';
  readonly first: Access;
  readonly images: readonly { readonly access: Access; readonly negated: boolean }[];
}

export type Statement =
  | SymmetryLine
  | Assignment
  | Range
  | { readonly kind: 'output' | 'constant'; readonly names: readonly Name[] }
  | { readonly kind: 'expand' }
  /** A `mask` or a `boundary` line. */
  | { readonly kind: 'filter'; readonly tokens: readonly Token[] };

/** Tensor equations whose names have been checked. */
export interface TensorSpecification {
  /** The tensors that are never assigned and that the outputs depend on, as they first appear. */
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** @internal Each stands after those that it uses. */
  readonly assignments: readonly Assignment[];
  /** @internal The tensors that the outputs depend on, and the outputs. */
  readonly needed: ReadonlySet<string>;
  /** @internal */
  readonly ranges: readonly Range[];
  /** @internal */
  readonly constants: ReadonlySet<string>;
  /** @internal By the name of the input. */
  readonly symmetries: ReadonlyMap<string, readonly Declared[]>;
  /** @internal Whether it has the line `expand`. */
  readonly expands: boolean;
  /** @internal Its `mask` and `boundary` lines. */
  readonly filterLines: readonly Token[];
}

/** Each `conv`, from left to right. */
export const convolutionsIn = (assignments: readonly Assignment[]): Access[] =>
  assignments.flatMap(({ right }) =>
    indexedIn(right).filter((it): it is Access => it.kind === 'access' && !!it.filter),
  );

const known = new WeakMap<Assignment, readonly Access[]>();

/** Of the accesses on the right side that are written alike, the first. */
export function readsOf(assignment: Assignment): readonly Access[] {
  const seen = new Set<string>();
  const keyOf = ({ tensor, indices }: Access): string =>
    indices.reduce((key, { text }) => `${key} ${text}`, tensor.text);
  const reads =
    known.get(assignment) ??
    indexedIn(assignment.right)
      .filter((it) => it.kind === 'access')
      .filter((access) => seen.size < seen.add(keyOf(access)).size);
  known.set(assignment, reads);
  return reads;
}

type Indexed = Access | Antisymmetrizer;

/** All that has indices in an operand, from left to right. */
export function indexedIn(operand: Operand, found: Indexed[] = []): Indexed[] {
  if ('indices' in operand) found.push(operand);
  for (const part of partsOf(operand)) indexedIn(part, found);
  return found;
}

/** The indices that an operand has and no reduction in it takes, from left to right. */
export function freeIn(operand: Operand): readonly Name[] {
  if ('indices' in operand) return operand.indices;
  const over = operand.kind === 'reduction' ? operand.over.map(({ text }) => text) : [];
  return partsOf(operand)
    .flatMap(freeIn)
    .filter(({ text }) => !over.includes(text));
}

function partsOf(operand: Operand): readonly Operand[] {
  if (operand.kind === 'call') return operand.operands;
  if (operand.kind === 'reduction') return [operand.body];
  if (operand.kind !== 'bracket') return [];
  return operand.products.flatMap(({ factors }) => factors.map((factor) => factor.operand));
}
