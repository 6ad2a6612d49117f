// JSON with located errors. Engines word theirs differently, and some give no place at all.

import { InputError } from '../errors.js';
import { placeIn } from '../syntax/pattern.js';

const SPACE = /[ \t\r\n]*/y;
const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
// eslint-disable-next-line no-control-regex -- JSON forbids these in strings.
const STRING_PIECE = /[^"\\\u0000-\u001f]+|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

export function parseJson(source: string, file: string | undefined): unknown {
  const text = source.replace(/^\uFEFF/, '');
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const offset = validPrefix(text);
    const rest = text.slice(offset).trim();
    const cause =
      rest === ''
        ? 'the JSON ends here, before it is complete'
        : `this is not valid JSON: ${JSON.stringify(rest.slice(0, 12))}`;
    throw new InputError(cause, {
      ...placeIn({ text }, Math.min(offset, text.trimEnd().length)),
      file,
    });
  }
}

/** The offset at which a text stops being JSON. */
function validPrefix(text: string): number {
  let offset = 0;
  const read = (token: RegExp): boolean => {
    token.lastIndex = offset;
    const found = token.test(text);
    if (found) offset = token.lastIndex;
    return found;
  };
  const take = (character: string): boolean =>
    read(SPACE) && text[offset] === character && ++offset > 0;
  const restOfString = (): boolean => {
    while (read(STRING_PIECE));
    return text[offset] === '"' && ++offset > 0;
  };
  const closers: string[] = [];
  for (;;) {
    if (closers.at(-1) === '}' && !(take('"') && restOfString() && take(':'))) return offset;
    const closer = take('{') ? '}' : take('[') ? ']' : undefined;
    if (closer && !take(closer)) {
      closers.push(closer);
      continue;
    }
    if (!closer && !(take('"') ? restOfString() : read(SCALAR))) return offset;
    while (closers.length > 0 && take(closers[closers.length - 1])) closers.pop();
    if (closers.length === 0 || !take(',')) return offset;
  }
}
