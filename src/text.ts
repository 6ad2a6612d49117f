// Text as people save it. Every reader passes its input through `cleanText`, so that its grammar
// need know only one line ending, one space, and the ASCII operators.
import { InputError } from './errors.js';

/** Decodes UTF-8, UTF-16 in either byte order with or without a mark, or else Windows-1252. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = decode(bytes);
  if (text.includes('\0')) {
    throw new InputError(`${name} is not a text file. If it is meant to be, save it as UTF-8.`);
  }
  return text;
}

/** Normalizes line endings, spaces, accents and the signs that come with text from a paper. */
export function cleanText(text: string): string {
  return text
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, '\n')
    .replace(INVISIBLE, '')
    .replace(/[\t\v\f\p{Zs}]/gu, ' ')
    .replace(MINUS, '-')
    .replace(TIMES, '*')
    .replace(DIVIDED_BY, '/')
    .replace(FULL_WIDTH, (character) => character.normalize('NFKC'))
    .normalize('NFC');
}

// The joiners U+200C and U+200D stay: Persian and Indic words are spelled with them.
const INVISIBLE = /[\u00ad\u200b\u200e\u200f\u2060\ufeff]/g;
const MINUS = /[\u2010-\u2015\u2212\ufe63]/g;
const TIMES = /[\u00b7\u00d7\u2217\u2219\u22c5\u2715\u2a2f]/g;
const DIVIDED_BY = /[\u00f7\u2044\u2215]/g;
const FULL_WIDTH = /[\uff01-\uff5e]/g;

function decode(bytes: Uint8Array): string {
  const wide = utf16Encoding(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // Some releases of Node decode this label as Latin-1, where its two dashes are control codes.
    return new TextDecoder('windows-1252').decode(bytes).replace(/[\x96\x97]/g, '\u2013');
  }
}

/** With no mark, UTF-16 shows by the zero byte of its ASCII characters, all on the same side. */
function utf16Encoding(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const sample = bytes.subarray(0, 1024);
  const zeros = [0, 0];
  sample.forEach((byte, position) => (zeros[position % 2] += byte === 0 ? 1 : 0));
  if (zeros[0] + zeros[1] <= sample.length / 16) return undefined;
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}
