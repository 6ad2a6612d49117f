// Programs and tables as people save them, and places in them.

import type { Place } from '../src/errors.js';
import { cleanLayout, placeAt, textOf } from '../src/text.js';

export const MOST_CHARACTERS = 256 * 2 ** 20;

/** A string, a comment, or a word, within which a quote opens no string. */
const TOKEN = /"[^"\\]*(?:\\[^][^"\\]*)*"?|;[^\n]*|[^\s;()]+|\ufeff/g;

/** egglog would read a byte-order mark as a letter, and end no comment at a lone carriage return. */
const plain = (text: string): string => text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');

const opensComment = (line: string): boolean => line.match(TOKEN)?.at(-1)?.[0] === ';';

export function programText(source: string | Uint8Array, name: string): string {
  const text = plain(textOf(source, name, MOST_CHARACTERS, opensComment));
  if (!/[^\t\n -~]/.test(text)) return text;
  return text.replace(TOKEN, (token) => (/^[";]/.test(token) ? token : cleanLayout(token)));
}

export const tableText = (source: string | Uint8Array, name: string): string =>
  plain(textOf(source, name, MOST_CHARACTERS, () => false));

export function placeOfByte(text: string, offset: number, file: string): Place {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(offset));
  return placeAt(text, read, file);
}
