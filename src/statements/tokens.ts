// The words of the formats that have one statement a line, with infix arithmetic.
import type { Place } from '../errors.js';

/** A name as the user wrote it. One written in TypeScript has no place. */
export interface Name {
  readonly text: string;
  readonly place?: Place;
}

export interface Token {
  /** A `sign` is any other single character, whether or not the grammar has a use for it. */
  readonly kind: 'name' | 'number' | 'sign' | 'end';
  readonly text: string;
  readonly place: Place;
  readonly startsLine: boolean;
}

// Subscript digits may be part of a name. Superscripts may not, as they would read as powers.
const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{Nd}_\u2080-\u2089]|\u200c|\u200d)*`;
const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const TOKEN = new RegExp(`(${NAME})|(${NUMBER})|[^ ]`, 'gu');
const WHOLE_NAME = new RegExp(`^${NAME}$`, 'u');

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

/**
 * Splits clean text, dropping comments. The last token is the only one of kind `end`. It goes no
 * further than it is asked to, so a text that passes a limit is refused where it does.
 */
export function* tokenize(source: string, file?: string): Generator<Token, void> {
  let last: Token | undefined;
  for (const [above, text] of source.split('\n').entries()) {
    if (text === '') continue;
    for (const match of text.split('#', 1)[0].matchAll(TOKEN)) {
      const line = above + 1;
      yield (last = {
        kind: match[1] ? 'name' : match[2] ? 'number' : 'sign',
        text: match[0],
        place: { file, line, column: match.index + 1, text },
        startsLine: last?.place.line !== line,
      });
    }
  }
  const place = last ? placeAfter(last) : { file, line: 1, column: 1 };
  yield { kind: 'end', text: '', place, startsLine: true };
}

export function placeAfter({ place, text }: Token): Place {
  return { ...place, column: place.column + text.length };
}
