// The words of the formats that have one statement a line, with infix arithmetic.
import type { Place } from '../errors.js';

/** A name as the user wrote it. One written in TypeScript has no place. */
export interface Name {
  readonly text: string;
  readonly place?: Place;
}

/** A long text has a million of these, so a place is made only when it is asked for. */
export class Token implements Name {
  /** @param kind A `sign` is any other single character, whether or not the grammar has a use for it. */
  constructor(
    readonly kind: 'name' | 'number' | 'sign' | 'end',
    readonly text: string,
    readonly startsLine: boolean,
    private readonly line: Omit<Place, 'column'>,
    private readonly column: number,
  ) {}

  get place(): Place {
    const { file, line, text } = this.line;
    return { file, line, column: this.column, text };
  }
}

// Subscript digits may be part of a name. Superscripts may not, as they would read as powers.
const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{Nd}_\u2080-\u2089]|\u200c|\u200d)*`;
const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const PATTERNS = [
  { kind: 'name', pattern: new RegExp(NAME, 'yu') },
  { kind: 'number', pattern: new RegExp(NUMBER, 'y') },
  { kind: 'sign', pattern: /[^]/uy },
] as const;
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
    const [line, code] = [{ file, line: above + 1, text }, text.split('#', 1)[0]];
    for (let at = 0, startsLine = true; at < code.length;) {
      if (code[at] === ' ') at++;
      else {
        const { kind, pattern } = patternAt(code, at);
        last = new Token(kind, code.slice(at, pattern.lastIndex), startsLine, line, at + 1);
        at = pattern.lastIndex;
        startsLine = false;
        yield last;
      }
    }
  }
  yield endAt(last ? placeAfter(last) : { file, line: 1, column: 1 });
}

const endAt = (place: Place): Token => new Token('end', '', true, place, place.column);

/** Some tokens of a text, as a text of their own for another parser. */
export function* excerpt(tokens: readonly Token[]): Generator<Token, void> {
  yield* tokens;
  yield endAt(tokens.length > 0 ? placeAfter(tokens[tokens.length - 1]) : { line: 1, column: 1 });
}

/** The first that matches there. Its `lastIndex` is then the end of the token. */
function patternAt(code: string, at: number): (typeof PATTERNS)[number] {
  for (let n = 0; ; n++) {
    PATTERNS[n].pattern.lastIndex = at;
    if (PATTERNS[n].pattern.test(code)) return PATTERNS[n];
  }
}

export function placeAfter({ place, text }: Token): Place {
  return { ...place, column: place.column + text.length };
}
