// Numerals as values, such that two of different value never become one.

import { parseRational, type Rational } from '../analysis/rational.js';
import type { Attribute } from '../term.js';
import { endOfString } from '../text.js';

/** Every decimal with this few digits, and no exponent, is what its double prints as. */
const SHORT = /^[+-]?[\d.]{1,15}$/;

/** A double if that prints as the same value, a `bigint` for any other integer, and else the text. */
export function readNumeral(text: string): number | bigint | string {
  const [top, bottom = 1] = text.split('/');
  const nearest = Number(top) / Number(bottom);
  if (SHORT.test(text)) return nearest;
  const exact = parseRational(text);
  if (!exact) return text;
  if (isSame(exact, parseRational(String(nearest)))) return nearest;
  return exact.denominator === 1n ? exact.numerator : text;
}

export const isSame = (one: Rational, other: Rational | undefined): boolean =>
  one.numerator === other?.numerator && one.denominator === other.denominator;

/** `String` drops the sign of a zero. */
export const spellNumber = (value: unknown): string => (Object.is(value, -0) ? '-0' : `${value}`);

const STRING_OR_NUMBER = /"|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?/gi;

/** `JSON.parse`, with its numbers read by `readNumeral`. */
export function parseExactly(json: string): Attribute {
  JSON.parse(json);
  // A reviver sees no digits, so each number gives way to its position in a list of them.
  const numerals: string[] = [];
  let [numbered, copied] = ['', 0];
  STRING_OR_NUMBER.lastIndex = 0;
  for (let found; (found = STRING_OR_NUMBER.exec(json));) {
    if (found[0] === '"') {
      STRING_OR_NUMBER.lastIndex = endOfString(json, found.index);
      continue;
    }
    numbered += json.slice(copied, found.index) + (numerals.push(found[0]) - 1);
    copied = STRING_OR_NUMBER.lastIndex;
  }
  return JSON.parse(numbered + json.slice(copied), (_, value: unknown) =>
    typeof value === 'number' ? readNumeral(numerals[value]) : value,
  );
}
