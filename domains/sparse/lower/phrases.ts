// Short ways to write the loop-nest form, for kernels whose arithmetic is all in `f64`.
import {
  assign,
  binary,
  branch,
  compare,
  declare,
  element,
  type Index,
  index,
  literal,
  loadIndex,
  loops,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Entry,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { LANES } from '../variant.js';

export const ZERO = literal('f64', 0);

export const array = (
  name: string,
  type: ArrayVariable['type'],
  writable = false,
): ArrayVariable => ({ kind: 'array', name, type, writable });

export const real = (name: string): Variable => variable(name, 'f64');

export const product = (a: Expression, b: Expression): Expression => binary('*', a, b);

export const difference = (a: Expression, b: Expression): Expression => binary('-', a, b);

export const count = (length: number): number[] => Array.from({ length }, (_, n) => n);

export const each = (
  counter: Variable,
  start: Index,
  end: Index,
  body: readonly Statement[],
  step = 1,
): Statement[] => loops([{ counter, start, end, step }], body);

export const inLanes = (
  counter: Variable,
  start: Index,
  end: Index,
  body: readonly Statement[],
): Statement[] => loops([{ counter, start, end, schedule: 'vector', lanes: LANES }], body);

export const scratch = (declared: ArrayVariable, length: number): Statement => ({
  kind: 'scratch',
  array: declared,
  length,
});

/**
 * In a loop around a short vector loop, this also keeps GCC from jamming two passes into one, which
 * it would do with gathers and with the sums in memory.
 */
export const prefetch = (from: ArrayVariable, at: Index, length = 1): Statement => ({
  kind: 'prefetch',
  from: element(from, at),
  count: index(length),
});

export const clear = (cleared: ArrayVariable, start: Index, end: Index): Statement[] => {
  const at = variable('at');
  return inLanes(at, start, end, [assign(element(cleared, at), '=', ZERO)]);
};

/** Passes the caller's own variables and arrays, but for those that `given` replaces. */
export const call = (callee: Procedure, given = new Map<Variable, Index>()): Statement => ({
  kind: 'call',
  callee,
  arguments: callee.parameters.map((parameter) =>
    parameter.kind === 'array' ? element(parameter, 0) : index(given.get(parameter) ?? parameter),
  ),
});

/** The sizes of a call. They are data, so that no matrix needs a compile of its own. */
export const SIZES = [
  'parts',
  'stride',
  'length',
  'depth',
  'dotted',
  'shells',
  'placeStride',
  'outputs',
  'slot',
] as const;

export type SizeName = (typeof SIZES)[number];

export const size = Object.fromEntries(SIZES.map((name) => [name, variable(name)])) as Readonly<
  Record<SizeName, Variable>
>;

const sizes = array('sizes', 'i32');

/** Each thread takes one part of the rows. */
export const part = variable('part');

/** Vector number s starts at `MARGIN + s * stride`. A tile may reach into the zeros around it. */
export const MARGIN = 8;

/** A single part does without the threads, which cost more than a small matrix does. */
export const forEachPart = (work: Statement): Statement[] =>
  branch(
    [compare(size.parts, '==', 1)],
    [declare(part, index(0)), work],
    loops([{ counter: part, end: size.parts, schedule: 'parallel' }], [work]),
  );

/** An entry that takes `sizes` and then the arrays of `kernel`, and reads the sizes that are used. */
export function entryFor(
  name: string,
  comment: readonly string[],
  kernel: Procedure,
  body = forEachPart(call(kernel)),
): Entry {
  const used = SIZES.filter((one) => one === 'parts' || kernel.parameters.includes(size[one]));
  return {
    name,
    comment,
    parameters: [sizes, ...kernel.parameters.filter((one) => one.kind === 'array')],
    body: [...used.map((one) => declare(size[one], loadIndex(sizes, SIZES.indexOf(one)))), ...body],
  };
}
