// One line of a .rules file, cut into the pieces that stand outside all brackets. Only there do
// arrows, `if` and the colon after a name mean anything, so inside brackets they are plain symbols.

import { InputError, type Place } from '../errors.js';
import { cleanWords, endOfString, outsideStrings } from '../text.js';
import type { Source } from './pattern.js';

/** A word, or a bracket with all that it holds. */
export interface Piece {
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const LONGEST_LINE = 100_000;
const ONE_LINE = 'A rule must fit on one line';

export class Line {
  /** Where the comment starts, or else the line ends. */
  readonly end: number;
  readonly pieces: readonly Piece[];

  constructor(
    readonly text: string,
    readonly number: number,
    private readonly file: string | undefined,
  ) {
    if (text.length > LONGEST_LINE)
      throw this.error(`this line is longer than ${LONGEST_LINE} characters`, LONGEST_LINE);
    this.pieces = this.cut(0, text.length);
    this.end = this.pieces.at(-1)?.end ?? 0;
  }

  /** A text that a program gave in place of a line. `name` stands for the file in errors. */
  static of(text: string, name: string): Line {
    const line = new Line(outsideStrings(text, 'terms', cleanWords).replaceAll('\n', ' '), 1, name);
    if (line.pieces.length === 0) throw line.error('this text is empty', 0);
    return line;
  }

  place(offset: number): Place {
    return { file: this.file, line: this.number, column: offset + 1, text: this.text };
  }

  /** What a message about another line calls this one. */
  seenFrom({ file }: Line): string {
    return `line ${this.number}${file === this.file ? '' : ` of ${this.file ?? 'the first text'}`}`;
  }

  error(message: string, offset: number): InputError {
    return new InputError(message, this.place(offset));
  }

  /** From the first of these pieces to the last. */
  source(pieces: readonly Piece[]): Source {
    const [{ start }, { end }] = [pieces[0], pieces[pieces.length - 1]];
    return { text: this.text.slice(start, end), within: this.place(start) };
  }

  /** The pieces within a round bracket. A word has none. */
  inside({ text, start, end }: Piece): Piece[] {
    return text.startsWith('(') ? this.cut(start + 1, end - 1) : [];
  }

  /** The pieces between two offsets. */
  cut(from: number, to: number): Piece[] {
    const { text } = this;
    const pieces: Piece[] = [];
    const open: number[] = [];
    let start = from;
    const finish = (end: number, next: number): void => {
      if (end > start) pieces.push({ text: text.slice(start, end), start, end });
      start = next;
    };
    let at = from;
    for (; at < to && text[at] !== '#'; at++) {
      if (text[at] === '[') {
        at = this.endOfAttribute(at);
      } else if (text[at] === '(') {
        if (open.push(at) === 1) finish(at, at);
      } else if (text[at] === ')') {
        if (open.pop() === undefined) throw this.error('this ) closes nothing', at);
        if (open.length === 0) finish(at + 1, at + 1);
      } else if (text[at] === ']') {
        throw this.error('this ] closes nothing', at);
      } else if (text[at] === ' ' && open.length === 0) {
        finish(at, at + 1);
      }
    }
    const unclosed = open.at(-1);
    if (unclosed !== undefined) throw this.error(`this ( is never closed. ${ONE_LINE}`, unclosed);
    finish(at, at);
    return pieces;
  }

  /** An attribute may be JSON, whose strings can hold any bracket, and `#`. */
  private endOfAttribute(start: number): number {
    const { text } = this;
    for (let at = start, depth = 0; at < text.length; at++) {
      if (text[at] === '[') depth++;
      if (text[at] === ']' && --depth === 0) return at;
      if (text[at] !== '"') continue;
      at = endOfString(text, at) - 1;
      if (at < 0) break;
    }
    throw this.error('this [ is never closed', start);
  }
}
