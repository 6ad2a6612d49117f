// Constructors of nodes that only tests make by hand, often to break a rule that the builder keeps.
import { assign, convert, element, folded, type Index, index } from '../../emit/loops/build.js';
import type {
  ArrayVariable,
  Assignment,
  Atomic,
  Break,
  Comparison,
  Element,
  Expression,
  Statement,
  Variable,
  While,
} from '../../emit/loops/program.js';

export * from '../../emit/loops/build.js';

export const [bitAnd, bitOr, shiftLeft, shiftRight] = (['&', '|', '<<', '>>'] as const).map(
  (operator) => (left: Index, right: Index) => folded(operator, left, right),
);

/** An element of an array of whole numbers, as an index. */
export const loadIndex = (array: ArrayVariable, at: Index): Expression =>
  convert('index', element(array, at));

export const storeIndex = (array: ArrayVariable, at: Index, value: Index): Assignment =>
  assign(element(array, at), '=', convert(array.type, index(value)));

export const atomic = (
  operator: Atomic['operator'],
  target: Element,
  value: Index,
  { expected, old }: { readonly expected?: Index; readonly old?: Variable } = {},
): Atomic => ({
  kind: 'atomic',
  operator,
  target,
  value: index(value),
  ...(expected !== undefined && { expected: index(expected) }),
  ...(old && { old }),
});

/** With no comparison, only a `breakLoop` ends it. */
export const whileLoop = (when: readonly Comparison[], body: readonly Statement[]): While => ({
  kind: 'while',
  when,
  body,
});

export const breakLoop: Break = { kind: 'break' };
