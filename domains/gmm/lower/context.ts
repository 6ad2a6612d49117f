// What all parts of the lowering share: the variant in hand, and short ways to write its arithmetic.
import {
  binary,
  element,
  type Index,
  literal,
  loops,
  plus,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayType,
  ArrayVariable,
  Element,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import type { Code, Model } from '../variant.js';

export interface Context extends Model, Code {
  /** From one dimension of a block to the next. */
  readonly stride: number;
  /** How many passes of a vector loop a processor runs at once. */
  readonly lanes?: number;
  /** On a GPU the lanes are threads, which keep their events through the loops inside. */
  readonly onDevice: boolean;
}

export const readable = (name: string, type: ArrayType): ArrayVariable => ({
  kind: 'array',
  name,
  type,
  writable: false,
});

export const writable = (name: string, type: ArrayType): ArrayVariable => ({
  ...readable(name, type),
  writable: true,
});

export const scratch = (array: ArrayVariable, length: number): Statement => ({
  kind: 'scratch',
  array,
  length,
});

/** An array stands for itself from its first element on. */
export const call = (callee: Procedure, ...given: (Expression | ArrayVariable)[]): Statement => ({
  kind: 'call',
  callee,
  arguments: given.map((it) => (it.kind === 'array' ? element(it, 0) : it)),
});

/** An element of a matrix that is stored by rows. */
export const at = (array: ArrayVariable, row: Index, stride: Index, column: Index): Element =>
  element(array, plus(times(row, stride), column));

export const add = (a: Expression, b: Expression): Expression => binary('+', a, b);
export const subtract = (a: Expression, b: Expression): Expression => binary('-', a, b);
export const multiply = (a: Expression, b: Expression): Expression => binary('*', a, b);
export const square = (a: Expression): Expression => multiply(a, a);

export const real = ({ type }: Model, value: number): Expression => literal(type, value);

export const range = (count: number): number[] => Array.from({ length: count }, (_, n) => n);

type Body = (counter: Variable) => readonly Statement[];

export function each(name: string, start: Index, end: Index, body: Body, step = 1): Statement[] {
  const counter = variable(name);
  return loops([{ counter, start, end, step }], body(counter));
}

export function inLanes({ lanes }: Context, name: string, end: Index, body: Body): Statement[] {
  const counter = variable(name);
  return loops([{ counter, end, schedule: 'vector', lanes }], body(counter));
}

export function inParallel(name: string, end: Index, body: Body): Statement[] {
  const counter = variable(name);
  return loops([{ counter, end, schedule: 'parallel' }], body(counter));
}

/** There may be several tasks for each thread, so that one that is held up does fewer. */
export function asTasks(name: string, end: Index, body: Body): Statement[] {
  const counter = variable(name);
  return loops([{ counter, end, schedule: 'parallel', balance: 'dynamic' }], body(counter));
}

/** A lane for each event of a block. */
export const eachEvent = (context: Context, body: Body): Statement[] =>
  inLanes(context, 'event', context.block, body);

/** Each event of a block meets the rows in order. */
export const sweep = (
  context: Context,
  name: string,
  rows: Index,
  body: (row: Variable, event: Variable) => readonly Statement[],
): Statement[] =>
  context.onDevice
    ? eachEvent(context, (event) => each(name, 0, rows, (row) => body(row, event)))
    : each(name, 0, rows, (row) => eachEvent(context, (event) => body(row, event)));
