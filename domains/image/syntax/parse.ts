// The grammar of `.image` files, by recursive descent.
//
//   statement = ["mask"] name "=" sum
//             | "input" names ":" type ["[" dimension {"," dimension} "]"]
//             | "output" names [":" type]
//             | "boundary" name
//   sum       = product {("+" | "-") product}
//   product   = factor {("*" | "/") factor}
//   factor    = {"+" | "-"} operand ["^" factor]
//   operand   = number | name | name "(" sums ")" | "(" sum ")" | "[" sums "]"
//
// A statement starts a line. The keywords are not reserved: they are keywords only before a name.
import type { Place } from '../../../src/errors.js';
import { describe, Excess, Mistake, StatementParser } from '../../../src/statements/parser.js';
import type { Checked } from '../../../src/statements/problems.js';
import type { Name, Token } from '../../../src/statements/tokens.js';
import type { Boundary, PixelType } from '../pipeline.js';
import { EXTENT_RULE, isExtent, LIMITS, TOO_MANY_WEIGHTS } from './limits.js';
import { alternatives, BOUNDARIES, type Dimension, PIXEL_TYPES } from './specification.js';

/** An expression is a list of these in postfix order, so that no later pass recurses on a long sum. */
export type Step = { readonly place: Place } & (
  | { readonly kind: 'number'; readonly value: number }
  | { readonly kind: 'name'; readonly text: string }
  | { readonly kind: 'operator' | 'call' | 'list'; readonly text: string; readonly arity: number }
);

export interface Definition {
  readonly kind: 'assignment' | 'mask';
  readonly name: Name;
  readonly steps: readonly Step[];
}

export interface InputLine {
  readonly kind: 'input';
  readonly names: readonly Name[];
  readonly type: PixelType;
  /** A scalar has none. */
  readonly dimensions: readonly Dimension[];
}

export type Statement =
  | Definition
  | InputLine
  | { readonly kind: 'output'; readonly names: readonly Name[]; readonly type?: PixelType }
  | { readonly kind: 'boundary'; readonly boundary: Boundary; readonly place: Place };

export function parseStatements(tokens: Iterator<Token, void>): Checked<Statement[]> {
  return new Parser(tokens).statements();
}

/** One mask that is written in place, as a definition that has its first token for a name. */
export function parseMask(tokens: Iterator<Token, void>): Checked<Statement[]> {
  return new MaskParser(tokens).statements();
}

const KEYWORDS = new Set(['input', 'output', 'boundary', 'mask']);
const CLOSING: Readonly<Record<string, string>> = { '(': ')', '[': ']' };

class Parser extends StatementParser<Statement> {
  private steps: Step[] = [];
  /** The steps of the definitions before this one. */
  private written = 0;

  protected statement(): Statement {
    if (!this.atKeyword()) return this.definition('assignment');
    const { text, place } = this.take();
    if (text === 'mask') return this.definition('mask');
    if (text === 'input') return this.ended(this.input());
    if (text === 'boundary') {
      return this.ended({ kind: text, boundary: this.choice(BOUNDARIES), place });
    }
    const names = this.names('a name', ':');
    const type = this.accept(':') ? this.choice(PIXEL_TYPES) : undefined;
    return this.ended({ kind: 'output', names, type });
  }

  protected atStatement(): boolean {
    if (!this.next.startsLine || this.next.kind !== 'name') return false;
    return this.atKeyword() || this.ahead(1).text === '=';
  }

  private atKeyword(): boolean {
    if (!KEYWORDS.has(this.next.text)) return false;
    const following = this.ahead(1);
    return following.kind === 'name' && !following.startsLine;
  }

  private input(): InputLine {
    const names = this.names('a name', ':');
    if (!this.accept(':')) {
      throw this.expected(`":" and a type, as in input ${names[0].text} : f32[rows, columns]`);
    }
    const type = this.choice(PIXEL_TYPES);
    const dimensions: Dimension[] = [];
    if (this.accept('[')) {
      do {
        if (dimensions.length === LIMITS.dimensions) {
          throw new Mistake(`an image has 1 to ${LIMITS.dimensions} dimensions`, this.next.place);
        }
        dimensions.push(this.dimension());
      } while (this.accept(','));
      if (!this.accept(']')) throw this.expected('"," or "]"');
    }
    return { kind: 'input', names, type, dimensions };
  }

  private dimension(): Dimension {
    const { kind, text } = this.next;
    if (kind === 'number' && isExtent(Number(text))) return Number(this.take().text);
    return this.name(`the name of a dimension, or ${EXTENT_RULE}`).text;
  }

  private choice<Choice extends string>(choices: readonly Choice[]): Choice {
    const chosen = choices.find((choice) => this.accept(choice));
    if (chosen === undefined) throw this.expected(alternatives(choices));
    return chosen;
  }

  private ended(statement: Statement): Statement {
    if (this.next.startsLine) return statement;
    throw this.next.text === ';' ? this.stray() : this.expected('the end of the line');
  }

  private definition(kind: Definition['kind']): Definition {
    if (this.next.kind !== 'name') {
      throw new Mistake(
        `expected a statement such as b = conv(a, s), but found ${describe(this.next)}`,
        this.next.place,
      );
    }
    const name = this.name('a name');
    if (!this.accept('=')) throw this.missingEquals(name);
    return this.body(kind, name);
  }

  protected body(kind: Definition['kind'], name: Name): Definition {
    this.written += this.steps.length;
    this.steps = [];
    this.sum(0);
    if (!this.next.startsLine) throw this.stray();
    return { kind, name, steps: this.steps };
  }

  private sum(depth: number): void {
    this.chain(['+', '-'], () => this.chain(['*', '/'], () => this.factor(depth)));
  }

  private chain(operators: readonly string[], operand: () => void): void {
    operand();
    while (operators.includes(this.next.text)) {
      const { text, place } = this.take();
      operand();
      this.steps.push({ kind: 'operator', text, arity: 2, place });
    }
  }

  private factor(depth: number): void {
    const { place } = this.next;
    if (depth > LIMITS.nesting) {
      throw new Excess(
        `brackets and powers nest more than ${LIMITS.nesting} deep. Give an inner part a name of its own.`,
        this.previous.place,
      );
    }
    if (this.written + this.steps.length >= LIMITS.written) {
      throw new Excess(
        `there are more than ${LIMITS.written} names, numbers and operations. Split the pipeline into several.`,
        place,
      );
    }
    let negated = false;
    while (this.next.text === '+' || this.next.text === '-') {
      if (this.take().text === '-') negated = !negated;
    }
    this.operand(depth);
    if (this.next.text === '^') {
      const { place } = this.take();
      this.factor(depth + 1);
      this.steps.push({ kind: 'operator', text: '^', arity: 2, place });
    }
    if (negated) this.steps.push({ kind: 'operator', text: 'negate', arity: 1, place });
  }

  private operand(depth: number): void {
    const { kind, text, place } = this.next;
    if (kind === 'number') {
      this.steps.push({ kind, value: Number(this.take().text), place });
    } else if (kind === 'name' && !this.atStatement()) {
      this.take();
      if (this.next.text !== '(' || this.next.startsLine) this.steps.push({ kind, text, place });
      else this.steps.push({ kind: 'call', text, arity: this.bracketed(depth, true), place });
    } else if (text === '[') {
      this.steps.push({ kind: 'list', text, arity: this.bracketed(depth, true), place });
    } else if (text === '(') {
      this.bracketed(depth, false);
    } else if (text === '*' && this.previous.text === '*') {
      throw new Mistake(POWERS, place);
    } else {
      throw this.expected('a name, a number or "("');
    }
  }

  /** From an opening bracket to its closing one. Returns how many expressions stand between them. */
  private bracketed(depth: number, isList: boolean): number {
    const { text, place } = this.take();
    const closing = CLOSING[text];
    let count = 0;
    do {
      this.sum(depth + 1);
      if (++count > LIMITS.weightsInMask && text === '[') throw new Excess(TOO_MANY_WEIGHTS, place);
    } while (isList && this.accept(',') && this.next.text !== closing);
    if (this.accept(closing)) return count;
    const { next } = this;
    if (this.done || this.atStatement()) {
      throw new Mistake(`this "${text}" is never closed. Add a "${closing}".`, place);
    }
    if (text !== '[' && ![')', ']'].includes(next.text)) throw this.stray();
    const wanted = `${isList ? '"," or ' : ''}"${closing}"`;
    throw new Mistake(`expected ${wanted}, but found ${describe(next)}`, next.place);
  }

  private missingEquals({ text }: Name): Mistake {
    const { next, previous } = this;
    if (KEYWORDS.has(text)) return this.expected(`a name after ${text}`);
    if (next.text === '[') return new Mistake(NO_INDICES, next.place);
    if (/^[-+*/]$/.test(next.text) && this.ahead(1).text === '=') {
      return new Mistake(
        `a name is assigned once, so there is no ${next.text}=. Give the result a new name.`,
        next.place,
      );
    }
    if (next.kind === 'name' && !next.startsLine && previous.startsLine) {
      return new Mistake(
        `${text} is not a keyword. A line is an assignment, or starts with ${alternatives([...KEYWORDS])}.`,
        previous.place,
      );
    }
    return this.expected('"="');
  }

  /** For a token that follows a whole expression. */
  private stray(): Mistake {
    const { next, previous } = this;
    const mistake = (message: string): Mistake => new Mistake(message, next.place);
    if (next.kind !== 'sign' || next.text === '(') {
      return mistake(`expected an operator before ${describe(next)}. To multiply, write "*".`);
    }
    if (next.text === ')' || next.text === ']') {
      return mistake(`this "${next.text}" closes nothing. Remove it, or open it.`);
    }
    if (next.text === '[' && previous.kind === 'name') return mistake(NO_INDICES);
    if (/[²³]/.test(next.text)) return mistake(POWERS);
    if (/[⊕⊗⊛]/.test(next.text)) return mistake('a convolution is written as in conv(a, s).');
    if (next.text === ',' && previous.kind === 'number') {
      return mistake('a number has no comma. Write a decimal point, as in 0.5.');
    }
    if (next.text === ';') return mistake('a statement ends with its line. Remove the ";".');
    return mistake(`expected + - * / ^ or the end of the line, but found ${describe(next)}`);
  }
}

class MaskParser extends Parser {
  protected override statement(): Statement {
    return this.body('mask', this.next);
  }
}

const POWERS = 'a power is written with "^", as in a^2.';
const NO_INDICES =
  'an image has no indices, as arithmetic is on all its points. Use conv to reach neighbours.';
