// All that decides what a function means to the reader.
import { memoized } from '../memoized.js';
import * as native from '../native/scopes.js';

export interface FunctionSource {
  readonly text: string;
  /** The names of built-ins that may mean something else where the function was written. */
  readonly shadowed: readonly string[];
}

const BUILT_INS = /\b(?:Math|Number|isNaN|isFinite|NaN|Infinity)\b/g;
/** Where nobody can say, these two are not trusted, as modules do define their own. */
const DOUBTFUL = new Set(['isNaN', 'isFinite']);

/** A bundle for a browser has an empty module in its place. */
const { boundAround }: Partial<typeof native> = { ...native };

export const sourceOf = memoized((code: object): FunctionSource => {
  const text = Function.prototype.toString.call(code);
  const named = [...new Set(text.match(BUILT_INS))];
  const bound = named.length > 0 ? (boundAround?.(code) ?? DOUBTFUL) : DOUBTFUL;
  return { text, shadowed: named.filter((name) => bound.has(name)) };
});
