// The reader of JavaScript functions: a partial evaluator that knows no domain. It runs a function
// once, carries out what is known, and hands every operation on a symbol to a `Semantics`.
import type { ParsedFunction } from './parse.js';
import { Reader } from './reader.js';
import type { Semantics, Value } from './values.js';

export type { Reference } from './expressions.js';
export * from './flow.js';
export * from './operators.js';
export { type ParsedFunction, parseFunction } from './parse.js';
export { type Loop, type Pass, Reader } from './reader.js';
export { Scope } from './scope.js';
export { type FunctionSource, sourceOf } from './source.js';
export * from './values.js';

/** What the function returns for these arguments. Throws an `OutsideSubset` with its place. */
export const readFunction = (
  source: ParsedFunction,
  semantics: Semantics,
  values: readonly Value[],
): Value => new Reader(source, semantics).read(values);
