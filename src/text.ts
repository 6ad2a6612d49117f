// Text as people save and paste it. Every reader decodes and cleans its input here, so that its
// grammar need know only one line ending, one space, and the ASCII operators.
import { legacyHookDecode } from '#decoding';
import { InputError, type Place } from './errors.js';

/** The longest string that V8 can make, rounded down. */
const LONGEST_STRING = 500_000_000;

/** What a reader was given, as a string of at most `most` characters. `name` is for errors. */
export function textOf(
  source: string | Uint8Array,
  name: string,
  most: number,
  endsInComment = opensComment,
): string {
  const tooLong = (): InputError =>
    new InputError(`${name} is longer than ${most} characters, which is the limit`);
  if (typeof source !== 'string') {
    if (!ArrayBuffer.isView(source))
      throw new InputError(`${name} must be a string or a Uint8Array`);
    if (source.length > Math.min(3 * most + 3, LONGEST_STRING)) throw tooLong();
  }
  const text = typeof source === 'string' ? source : decodeText(source, name, endsInComment);
  if (text.length > most) throw tooLong();
  return text;
}

/** Decodes UTF-8, or the UTF-16 that a byte-order mark announces. Other bytes may stand only in comments. */
export function decodeText(bytes: Uint8Array, name: string, endsInComment = opensComment): string {
  const text = legacyHookDecode(bytes);
  if (!text.includes('\0') && !text.includes('\ufffd')) return text;
  const clean = cleanLayout(text);
  if (clean.includes('\0')) {
    const { line } = placeAt(clean, clean.indexOf('\0'));
    throw new InputError(
      `${name} is not a text file: line ${line} has a NUL character. If it is meant to be, save it as UTF-8.`,
    );
  }
  for (const { 1: before, index } of clean.matchAll(/^(.*?)\ufffd/gm)) {
    if (endsInComment(before)) continue;
    const place = placeAt(clean, index + before.length, name);
    throw new InputError('this character cannot be read. Save the file as UTF-8', place);
  }
  return text;
}

/** After a quote or within square brackets, a `#` may be part of a name. */
function opensComment(line: string): boolean {
  const [code] = line.split('#', 1);
  return code !== line && !code.includes('"') && code.split('[').length === code.split(']').length;
}

const UNUSUAL = /[^\n -~]/;
const INVISIBLE =
  // eslint-disable-next-line no-control-regex -- DOS ends a file with Ctrl-Z.
  /[\u00ad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060\u2061\u2066-\u2069\ufeff\x1a]|\ufe0e|\ufe0f/g;
/** Persian and Indic words are spelled with the two joiners, so within those they stay. */
const STRAY_JOINER = /(?<![\u0600-\u18af])[\u200c\u200d]|[\u200c\u200d](?![\u0600-\u18af])/g;
const SPACE = /[\t\v\f]|[^\P{Zs} ]/gu;
const MINUS = /[\u02d7\u2010-\u2015\u2043\u2212\u2796\ufe58\ufe63]/g;
/** U+2062 is the invisible times of MathML. */
const TIMES = /[\u00b7\u00d7\u2022\u204e\u2062\u2217\u2219\u22c5\u2715\u2716\u2a09\u2a2f]/g;
const DIVIDED_BY = /[\u00f7\u2044\u2215]/g;
const WIDE_PUNCTUATION = /[（）［］＃？，＝]/g;
/** The ellipsis, full-width forms, and the ligatures of typeset words. */
const COMPATIBLE = /[\u2026\uff01-\uff5e\ufb00-\ufb06]/g;

const plainly = (character: string): string => character.normalize('NFKC');

/** Normalizes what separates words, and leaves their spelling alone. */
export function cleanLayout(text: string): string {
  if (!UNUSUAL.test(text)) return text;
  return text
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(INVISIBLE, '')
    .replace(STRAY_JOINER, '')
    .replace(SPACE, ' ')
    .replace(WIDE_PUNCTUATION, plainly);
}

/** Normalizes line endings, spaces, accents and dashes. Signs such as × and · stay apart. */
export function cleanWords(text: string): string {
  const spaced = cleanLayout(text);
  if (!UNUSUAL.test(spaced)) return spaced;
  return composed(spaced.replace(COMPATIBLE, plainly)).replace(MINUS, '-');
}

/** `cleanWords`, for a language that has one multiplication and one division. */
export function cleanText(text: string): string {
  return cleanWords(text).replace(TIMES, '*').replace(DIVIDED_BY, '/');
}

/** A name with its accents composed, which is how names are compared. */
export function composed(text: string): string {
  // Sorting a run of accents takes quadratic time, so UAX #15 breaks one after every thirty.
  return text.replace(/[^\P{M}\u034f]{30}(?=[^\P{M}\u034f])/gu, '$&\u034f').normalize('NFC');
}

/** The entries of an option, where a key that is a known name but for its accents' form is that name. */
export function entriesByName<Value>(
  entries: Readonly<Record<string, Value>> | undefined,
  known: readonly string[],
): [string, Value][] {
  const exact = new Set(known);
  const spellings = new Map(known.map((name) => [composed(name), name]));
  return Object.entries(entries ?? {}).map(([name, value]) => [
    exact.has(name) ? name : (spellings.get(composed(name)) ?? name),
    value,
  ]);
}

/** The key under which a record has this name, with its accents in either form. */
export function keyOfName(record: object, name: string): string | undefined {
  if (Object.hasOwn(record, name)) return name;
  if (!UNUSUAL.test(name)) return undefined;
  return Object.keys(record).find((key) => composed(key) === composed(name));
}

const REST_OF_LINE = /.*/y;

/**
 * Cleans, by `change`, all but the JSON strings. In terms, those stand only in the square brackets
 * of an attribute, and not in a comment.
 */
export function outsideStrings(
  text: string,
  syntax: 'json' | 'terms',
  change: (piece: string) => string,
): string {
  if (!UNUSUAL.test(text)) return text;
  const marks = syntax === 'json' ? /"/g : /["#[\]]/g;
  const pieces: string[] = [];
  let [copied, start, depth] = [0, 0, syntax === 'json' ? 1 : 0];
  const finish = (end: number): void => {
    const piece = text.slice(start, end);
    const changed = change(piece);
    if (changed === piece) return;
    pieces.push(text.slice(copied, start), changed);
    copied = end;
  };
  for (let found; (found = marks.exec(text));) {
    const [mark] = found;
    if (mark === '[') depth++;
    else if (mark === ']') depth = Math.max(0, depth - 1);
    else if (mark === '#' && depth === 0) {
      REST_OF_LINE.lastIndex = found.index;
      REST_OF_LINE.test(text);
      marks.lastIndex = REST_OF_LINE.lastIndex;
    } else if (mark === '"' && depth > 0) {
      finish(found.index);
      start = marks.lastIndex = Math.abs(endOfString(text, found.index));
    }
  }
  finish(text.length);
  return pieces.join('') + text.slice(copied);
}

const [LF, CR, QUOTE, BACKSLASH] = [...'\n\r"\\'].map((character) => character.charCodeAt(0));

/**
 * The offset after the string that starts at a quote; or, if its line ends first, minus the offset
 * of that end. A regular expression would overflow its stack on a long string.
 */
export function endOfString(text: string, quote: number): number {
  for (let at = quote + 1, escaped = false; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === LF || code === CR) return -at;
    if (code === QUOTE && !escaped) return at + 1;
    escaped = code === BACKSLASH && !escaped;
  }
  return -text.length;
}

/** The place of an offset in a clean text. */
export function placeAt(text: string, offset: number, file?: string): Place {
  let [line, start, end] = [1, 0, text.indexOf('\n')];
  for (; end >= 0 && end < offset; end = text.indexOf('\n', start)) {
    line++;
    start = end + 1;
  }
  return {
    file,
    line,
    column: offset - start + 1,
    text: text.slice(start, end < 0 ? undefined : end),
  };
}
