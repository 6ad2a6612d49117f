// Reads NumPy's subscripts, as text such as `...ij,jk->...ik`, or as lists of integers.
import { InputError, type Place } from '../../../src/errors.js';
import { cleanWords, textOf } from '../../../src/text.js';

export const ELLIPSIS = '...';

const MOST_CHARACTERS = 100_000;
/** As a paper or a word processor writes them. */
const TYPESET: Readonly<Record<string, string>> = { '⋯': ELLIPSIS, '→': '->', '⟶': '->' };

/** opt_einsum names the indices after the 52nd by all the code points from here on, whatever they are. */
const FIRST_GENERATED = 0xc0;

/** The indices of one operand, or of the result. */
export type EinsumList = readonly (number | '...')[];

export interface Lists {
  readonly operands: readonly unknown[];
  readonly result?: unknown;
}

export type Subscripts = string | Lists;

interface Terms {
  readonly operands: Term[];
  readonly result: Term;
}

/** A symbol, an integer, or the ellipsis. */
export interface Subscript {
  readonly text: string;
  /** The name of its index, and its place in an implied result. */
  readonly name: string;
  readonly rank: number;
  readonly place: Place;
}

/** The subscripts of one operand or of the result. */
export interface Term {
  readonly subscripts: readonly Subscript[];
  readonly place: Place;
}

const placeIn = (text: string, at: number): Place => ({
  file: 'einsum',
  line: 1,
  column: at + 1,
  text,
});

/**
 * The result is as written, or else as NumPy implies it.
 * @param orders The number of modes of each operand.
 */
export function parseSubscripts(written: Subscripts, orders: readonly number[] = []): Terms {
  if (typeof written !== 'string') return parseLists(written);
  const text = textOf(written, 'the text of the subscripts', MOST_CHARACTERS);
  return isGenerated(text, orders)
    ? parseText(text, {})
    : parseText(cleanWords(text).replaceAll('\n', ' '), TYPESET);
}

/**
 * Generated symbols include accents, spaces and arrows, which must not be read as typeset text is.
 * They give one code point for each mode, and reach × long before either typeset ellipsis.
 */
function isGenerated(text: string, orders: readonly number[]): boolean {
  if (/[^a-zA-Z,>\u00c0-\u{10ffff}-]/u.test(text) || (/[…⋯]/.test(text) && !text.includes('×')))
    return false;
  const terms = text.split('->')[0].split(',');
  return terms.length === orders.length && terms.every((it, n) => [...it].length === orders[n]);
}

function parseText(text: string, typeset: typeof TYPESET): Terms {
  const placeAt = (at: number): Place => placeIn(text, at);
  const terms = [{ subscripts: [] as Subscript[], place: placeAt(0) }];
  let explicit = false;
  for (const { 0: spelled, index } of text.matchAll(/\.\.\.|->|[^ ]/gu)) {
    const token = typeset[spelled] ?? spelled;
    const rank = token.codePointAt(0) ?? 0;
    const place = placeAt(index);
    const { subscripts } = terms[terms.length - 1];
    if (token === ',' || token === '->') {
      if (explicit)
        throw new InputError(`there is one result, so "${token}" cannot follow "->"`, place);
      explicit = token === '->';
      terms.push({ subscripts: [], place: placeAt(index + spelled.length) });
    } else if (token === ELLIPSIS && subscripts.some(isEllipsis)) {
      throw new InputError('an operand or the result may have only one "..."', place);
    } else if (token === ELLIPSIS || /\p{L}/u.test(token)) {
      subscripts.push({ text: token, name: token, rank, place });
    } else if (rank >= FIRST_GENERATED) {
      subscripts.push({ text: token, name: `u${rank.toString(16)}`, rank, place });
    } else {
      throw new InputError(explainStray(token), place);
    }
  }
  return withResult(terms, explicit, placeAt(text.length));
}

/** An error points into the lists, written side by side. */
function parseLists({ operands, result }: Lists): Terms {
  const lists = [...operands, ...(result === undefined ? [] : [result])].map((list, n) => {
    const owner = n < operands.length ? `operand ${n}` : 'the result';
    const isIndex = (item: unknown): boolean =>
      item === ELLIPSIS || (Number.isSafeInteger(item) && (item as number) >= 0);
    if (!Array.isArray(list) || ![...list].every(isIndex))
      throw new InputError(
        `einsum: the subscripts of ${owner} must be an array of whole numbers from 0, or "..."`,
      );
    if (list.indexOf(ELLIPSIS) !== list.lastIndexOf(ELLIPSIS))
      throw new InputError(`einsum: the subscripts of ${owner} may have only one "..."`);
    return (list as EinsumList).map(String);
  });
  const text = lists.map((list) => `[${list.join()}]`).join();
  let at = 0;
  const terms = lists.map((list): Term => {
    const place = placeIn(text, at++);
    const subscripts = list.map((item) => {
      const own = placeIn(text, at);
      at += item.length + 1;
      return { text: item, name: `i${item}`, rank: Number(item), place: own };
    });
    at += list.length === 0 ? 2 : 1;
    return { subscripts, place };
  });
  return withResult(terms, result !== undefined, placeIn(text, text.length));
}

function withResult(terms: Term[], explicit: boolean, end: Place): Terms {
  if (!explicit) return { operands: terms, result: impliedResult(terms, end) };
  const [operands, result] = [terms.slice(0, -1), terms[terms.length - 1]];
  checkResult(result, operands);
  return { operands, result };
}

export const isEllipsis = ({ text }: Subscript): boolean => text === ELLIPSIS;

const lettersOf = (terms: readonly Term[]): Subscript[] =>
  terms.flatMap(({ subscripts }) => subscripts).filter((subscript) => !isEllipsis(subscript));

function explainStray(character: string): string {
  if (character === '.') return 'this "." is not part of an ellipsis. Write "..." with no spaces';
  if ('->'.includes(character)) return `this "${character}" is not part of "->"`;
  return `${JSON.stringify(character)} is not a subscript. Subscripts are letters`;
}

/** The ellipsis, and then the letters that occur once, by code point: capitals come first. */
function impliedResult(operands: readonly Term[], place: Place): Term {
  const letters = lettersOf(operands);
  const counts = new Map<string, number>();
  for (const { text } of letters) counts.set(text, (counts.get(text) ?? 0) + 1);
  const free = letters.filter(({ text }) => counts.get(text) === 1);
  free.sort((one, other) => one.rank - other.rank);
  return { subscripts: [{ text: ELLIPSIS, name: ELLIPSIS, rank: 0, place }, ...free], place };
}

function checkResult(result: Term, operands: readonly Term[]): void {
  const known = new Set(lettersOf(operands).map(({ text }) => text));
  const seen = new Set<string>();
  for (const { text, place } of lettersOf([result])) {
    if (!known.has(text))
      throw new InputError(`the result has subscript ${text}, but no operand has`, place);
    if (seen.has(text)) throw new InputError(`subscript ${text} occurs twice in the result`, place);
    seen.add(text);
  }
}
