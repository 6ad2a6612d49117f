// JSON with limits and located errors. Engines word theirs differently, and some give no place at all.
import { visit } from '#jsonc';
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
  const placesOf = (...keys: string[]): Place[] =>
    offsetsOf(clean(), keys).map((offset) => placeAt(clean(), offset, file));

  const unmarked = source.replace(/^\ufeff/, '');
  const parsed = attempt(unmarked, file) ?? (clean() !== unmarked && attempt(clean(), file));
  return parsed ? { ...parsed, placesOf } : refuse(clean().trimEnd(), file);
}

function offsetsOf(text: string, keys: readonly string[]): number[] {
  if (keys.length === 0) return [text.search(/\S/)];
  const found: number[] = [];
  visit(text, {
    onObjectProperty(key, offset, _length, _line, _column, parents) {
      if (key === keys.at(-1) && JSON.stringify([...parents(), key]) === JSON.stringify(keys))
        found[Math.min(found.length, 1)] = offset;
    },
  });
  return found;
}

/** Throws for the first fault in a text that is not JSON. */
function refuse(text: string, file: string | undefined): never {
  const endsEarly = (): InputError =>
    new InputError('the JSON ends here, before it is complete', placeAt(text, text.length, file));
  const onError = (_code: number, offset: number): never => {
    const isOpenString = text[offset] === '"' && endOfString(text, offset) === -text.length;
    if (offset === text.length || isOpenString) throw endsEarly();
    const rest = text.slice(offset, offset + 12);
    const slip = text.slice(0, offset).trimEnd().endsWith(',') ? `,${rest}` : rest;
    const advice = ADVICE.find(([start]) => start.test(slip))?.[1] ?? '';
    const cause = `this is not valid JSON: ${JSON.stringify(rest)}${advice}`;
    throw new InputError(cause, placeAt(text, offset, file));
  };
  visit(text, { onError }, { disallowComments: true });
  throw endsEarly();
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
