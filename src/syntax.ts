// Reads terms and patterns from s-expressions such as `(placed[?layout] (scale[2] ?x))`.

import { InputError, type Place } from './errors.js';
import { type Attribute, term, type Term } from './term.js';

/** The component of a numeral, whose attribute is its value. */
export const NUMBER = 'number';

export interface Variable {
  readonly variable: string;
  readonly offset: number;
}

export interface Application {
  readonly component: string;
  readonly attribute: Variable | { readonly value: Attribute } | undefined;
  /** Positions in the pattern's `nodes`. */
  readonly children: readonly number[];
  readonly offset: number;
}

export interface Pattern {
  readonly text: string;
  /** Children come before their parents, so the root is last. */
  readonly nodes: readonly (Variable | Application)[];
}

const SPACE = /(?:\s+|#.*)*/y;
const WORD = /[^\s()[\]#]+/y;
const INSIDE_BRACKETS = /"(?:[^"\\]|\\.)*"|[^"]/sy;
const NUMERAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

export function placeIn(text: string, offset: number): Place {
  const before = text.slice(0, offset).split('\n');
  const line = before.length;
  return { line, column: before[line - 1].length + 1, text: text.split('\n')[line - 1] };
}

/** Whether a pattern can spell this as the name of a component. */
export function isComponentName(name: string): boolean {
  return /^[^\s()[\]#?][^\s()[\]#]*$/.test(name) && !NUMERAL.test(name);
}

/** `context` starts each error message, as in `rule "commute"`. */
export function parsePattern(text: string, context: string): Pattern {
  const reader = new Reader(text, context);
  const nodes: (Variable | Application)[] = [];
  const open: { head: Application; children: number[]; bracket: number }[] = [];
  do {
    const start = reader.skipSpace();
    if (reader.take('(')) {
      reader.skipSpace();
      const head = reader.atom();
      if ('variable' in head) throw reader.error('a variable cannot have operands', head.offset);
      open.push({ head, children: [], bracket: start });
      continue;
    }
    if (reader.take(')')) {
      const closed = open.pop();
      if (!closed) throw reader.error('this ) closes nothing', start);
      nodes.push({ ...closed.head, children: closed.children });
    } else if (start === text.length && open.length > 0) {
      throw reader.error('this ( is never closed', open[open.length - 1].bracket);
    } else {
      nodes.push(reader.atom());
    }
    open.at(-1)?.children.push(nodes.length - 1);
  } while (open.length > 0);

  const end = reader.skipSpace();
  if (end === text.length) return { text, nodes };
  throw reader.error(text[end] === ')' ? 'this ) closes nothing' : 'expected only one term', end);
}

/** The term that a pattern without variables spells. */
export function toTerm({ text, nodes }: Pattern, context: string): Term {
  const refuse = ({ variable, offset }: Variable): InputError =>
    new InputError(
      `${context}: only a rule can have a variable like ?${variable}`,
      placeIn(text, offset),
    );
  const terms: Term[] = [];
  for (const node of nodes) {
    if ('variable' in node) throw refuse(node);
    if (node.attribute && 'variable' in node.attribute) throw refuse(node.attribute);
    const children = node.children.map((child) => terms[child]);
    terms.push(term(node.component, children, node.attribute?.value));
  }
  return terms[terms.length - 1];
}

class Reader {
  private offset = 0;

  constructor(
    private readonly text: string,
    private readonly context: string,
  ) {}

  error(message: string, offset: number): InputError {
    return new InputError(`${this.context}: ${message}`, placeIn(this.text, offset));
  }

  skipSpace(): number {
    this.read(SPACE);
    return this.offset;
  }

  take(character: string): boolean {
    const found = this.text[this.offset] === character;
    if (found) this.offset++;
    return found;
  }

  atom(): Variable | Application {
    const { offset } = this;
    const word = this.read(WORD);
    if (word === undefined) throw this.error('expected a name or a number', offset);
    if (word.startsWith('?')) return this.variable(word, offset);
    if (NUMERAL.test(word)) {
      return { component: NUMBER, attribute: { value: Number(word) }, children: [], offset };
    }
    return { component: word, attribute: this.attribute(), children: [], offset };
  }

  private variable(word: string, offset: number): Variable {
    if (!/^\?\S+$/.test(word)) throw this.error('expected a name after ?', offset);
    return { variable: word.slice(1), offset };
  }

  /** In square brackets: a variable, a numeral, JSON, or else a string without its quotes. */
  private attribute(): Application['attribute'] {
    const start = this.offset;
    if (!this.take('[')) return undefined;
    for (let depth = 1; depth > 0;) {
      const piece = this.read(INSIDE_BRACKETS);
      if (piece === undefined) throw this.error('this [ is never closed', start);
      if (piece === '[') depth++;
      if (piece === ']') depth--;
    }
    const content = this.text.slice(start + 1, this.offset - 1).trim();
    if (content === '') throw this.error('expected an attribute between [ and ]', start);
    if (content.startsWith('?')) return this.variable(content, start + 1);
    if (NUMERAL.test(content)) return { value: Number(content) };
    if (!/^(?:["[{]|true$|false$|null$)/.test(content)) return { value: content };
    try {
      return { value: JSON.parse(content) as Attribute };
    } catch {
      throw this.error('this attribute is not valid JSON', start + 1);
    }
  }

  private read(token: RegExp): string | undefined {
    token.lastIndex = this.offset;
    const word = token.exec(this.text)?.[0];
    if (word !== undefined) this.offset += word.length;
    return word;
  }
}
