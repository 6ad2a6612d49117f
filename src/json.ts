// JSON with limits and located errors. Engines word theirs differently, and some give no place at all.
import { InputError, type Place } from './errors.js';
import { cleanText, endOfString, outsideStrings, placeAt } from './text.js';

/** Past these, `JSON.parse` exhausts the heap, or what walks its result exhausts the stack. */
const LIMITS = { nesting: 100, members: 5_000_000, values: 12_000_000 };

/** For what stands where the JSON stops, with the comma before it if there is one. */
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^,[\]}]/, '. Remove the comma before it'],
  [/^,?['‘’“”„]/, '. Write straight double quotes'],
  [/^,?(\/[/*]|#)/, '. JSON has no comments'],
  [/^,?-?(nan|inf)/i, '. JSON has only finite numbers'],
  [/^```/, '. Remove the Markdown fence'],
];

export interface JsonDocument {
  readonly value: unknown;
  /** Where the member with these keys is first given, and last if it is again. No keys mean the whole. */
  placesOf(...keys: string[]): Place[];
}

/** Spaces and signs are cleaned as in any text, but strings stay as they are. */
export function parseJson(source: string, file?: string): JsonDocument {
  let cleaned: string | undefined;
  // Most files need no cleaning, and may be large.
  const clean = (): string => (cleaned ??= cleanJson(source));
  const placeOf = (offset: number): Place => placeAt(clean(), offset, file);
  const placesOf = (...keys: string[]): Place[] =>
    (keys.length === 0 ? [clean().search(/\S/)] : scan(clean(), keys).found).map(placeOf);

  const unmarked = source.replace(/^\ufeff/, '');
  const parsed = attempt(unmarked, file) ?? (clean() !== unmarked && attempt(clean(), file));
  if (parsed) return { ...parsed, placesOf };
  const { end } = scan(clean(), []);
  const rest = clean().slice(end).trim();
  const cause =
    rest === ''
      ? 'the JSON ends here, before it is complete'
      : `this is not valid JSON: ${JSON.stringify(rest.slice(0, 12))}`;
  const slip = `${clean().slice(0, end).trimEnd().endsWith(',') ? ',' : ''}${rest.slice(0, 12)}`;
  const advice = ADVICE.find(([start]) => start.test(slip))?.[1] ?? '';
  throw new InputError(cause + advice, placeOf(Math.min(end, clean().trimEnd().length)));
}

export const cleanJson = (text: string): string => outsideStrings(text, 'json', cleanText);

function attempt(text: string, file: string | undefined): { value: unknown } | undefined {
  const excess = excessOf(text);
  if (excess) {
    const start = cleanJson(text.slice(0, excess.offset + 1));
    throw new InputError(excess.cause, placeAt(start, start.length - 1, file));
  }
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** The first limit that a text passes, if any. It need not be valid. */
export function excessOf(text: string): { cause: string; offset: number } | undefined {
  const outer: number[] = [];
  for (let offset = 0, members = 0, values = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code === 0x22) offset = Math.abs(endOfString(text, offset)) - 1;
    else if (code === 0x5d || code === 0x7d) members = outer.pop() ?? 0;
    else if (code === 0x5b || code === 0x7b) {
      if (outer.push(members) > LIMITS.nesting)
        return { cause: `the JSON nests more than ${LIMITS.nesting} deep`, offset };
      members = 1;
      values++;
    } else if (code === 0x2c) {
      if (++members > LIMITS.members)
        return { cause: `a JSON list or object has more than ${LIMITS.members} members`, offset };
      if (++values > LIMITS.values)
        return { cause: `the JSON has more than ${LIMITS.values} values`, offset };
    }
  }
  return undefined;
}

const SPACE = /[ \n]*/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// eslint-disable-next-line no-control-regex -- JSON forbids these in strings.
const STRING_PIECE = /[^"\\\u0000-\u001f]+|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

/** The offset at which a clean text stops being JSON, and those of the first and last key at `path`. */
function scan(text: string, path: readonly string[]): { end: number; found: number[] } {
  let offset = 0;
  const read = (token: RegExp): boolean => {
    token.lastIndex = offset;
    const found = token.test(text);
    if (found) offset = token.lastIndex;
    return found;
  };
  const take = (character: string): boolean =>
    (text.charCodeAt(offset) > 0x20 || read(SPACE)) && text[offset] === character && ++offset > 0;
  const restOfString = (): boolean => {
    while (text[offset] !== '"' && read(STRING_PIECE));
    return text[offset] === '"' && ++offset > 0;
  };
  const closers: string[] = [];
  const found: number[] = [];
  /** How many of the keys that lead here are those of the path. */
  let agreed = 0;
  const key = (): boolean => {
    if (!take('"')) return false;
    const [start, level] = [offset - 1, closers.length - 1];
    if (!restOfString()) return false;
    agreed = Math.min(agreed, level);
    const isOnPath = agreed === level && level < path.length;
    if (isOnPath && JSON.parse(text.slice(start, offset)) === path[level]) {
      if (++agreed === path.length) found[Math.min(found.length, 1)] = start;
    }
    return take(':');
  };
  for (;;) {
    if (closers.at(-1) === '}' && !key()) break;
    const closer = take('{') ? '}' : take('[') ? ']' : undefined;
    if (closer && !take(closer)) {
      closers.push(closer);
      continue;
    }
    if (!closer && !(take('"') ? restOfString() : read(SCALAR))) break;
    while (closers.length > 0 && take(closers[closers.length - 1])) closers.pop();
    if (closers.length === 0 || !take(',')) break;
  }
  return { end: offset, found };
}
