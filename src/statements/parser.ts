// What the recursive-descent parsers of statements share: a cursor over tokens, and carrying on at
// the next statement after a mistake.
import * as Either from 'fp-ts/lib/Either.js';
import type { Place } from '../errors.js';
import { type Checked, gather, PROBLEMS_SHOWN, refuse } from './problems.js';
import { type Name, placeAfter, type Token } from './tokens.js';

/** Unwinds the descent to the start of the statement. It never leaves the parser. */
export class Mistake {
  constructor(
    readonly message: string,
    readonly place: Place,
  ) {}
}

/** A limit is passed, so the rest of the text is not read. */
export class Excess extends Mistake {}

export abstract class StatementParser<Statement> {
  private position = 0;
  private exceeded = false;
  private readonly tokens: Token[] = [];

  constructor(private readonly source: Iterator<Token, void>) {}

  statements(): Checked<Statement[]> {
    const results: Checked<Statement>[] = [];
    for (let failures = 0; !this.exceeded && !this.done && failures <= PROBLEMS_SHOWN;) {
      const result = this.nextStatement();
      if (Either.isLeft(result)) failures++;
      results.push(result);
    }
    return gather(results);
  }

  /** @throws Mistake */
  protected abstract statement(): Statement;

  /** Whether a line starts here that can only be a new statement. */
  protected abstract atStatement(): boolean;

  private nextStatement(): Checked<Statement> {
    // Of the statements before, only the last token can still be asked for.
    this.position -= this.tokens.splice(0, this.position - 1).length;
    const start = this.position;
    try {
      return Either.right(this.statement());
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      this.exceeded = error instanceof Excess;
      this.position = Math.max(this.position, start + 1);
      while (!this.exceeded && !this.done && !this.atStatement()) this.position++;
      return refuse(error.message, error.place);
    }
  }

  /** Names up to `stop` or the line's end, with or without commas. A last comma carries them on. */
  protected names(what: string, stop?: string): Name[] {
    const names = [this.name(what)];
    while (!this.next.startsLine && this.next.text !== stop) {
      if (this.accept(',') && (this.done || this.atStatement())) break;
      names.push(this.name(what));
    }
    return names;
  }

  protected name(what: string): Name {
    if (this.next.kind !== 'name') throw this.expected(what);
    return this.take();
  }

  protected expected(what: string): Mistake {
    const { next, previous } = this;
    return next.startsLine
      ? new Mistake(`expected ${what}, but the line ends`, placeAfter(previous))
      : new Mistake(`expected ${what}, but found ${describe(next)}`, next.place);
  }

  protected get done(): boolean {
    return this.next.kind === 'end';
  }

  protected get next(): Token {
    return this.ahead(0);
  }

  /** Past the end of the text, there is only the end. */
  protected ahead(distance: number): Token {
    const { tokens } = this;
    while (tokens.length <= this.position + distance) {
      const { done, value } = this.source.next();
      tokens.push(done ? tokens[tokens.length - 1] : value);
    }
    return tokens[this.position + distance];
  }

  protected get previous(): Token {
    return this.tokens[this.position - 1];
  }

  protected take(): Token {
    const { next } = this;
    this.position++;
    return next;
  }

  protected accept(sign: string): boolean {
    if (this.next.text !== sign) return false;
    this.position++;
    return true;
  }
}

/** Characters outside ASCII get their code point, as they may be invisible or look like others. */
export function describe({ kind, text }: Token): string {
  if (kind !== 'sign' || /^[!-~]$/.test(text)) return `"${text.slice(0, 40)}"`;
  const code = `U+${(text.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
  return /\p{C}/u.test(text) ? code : `"${text}" (${code})`;
}
