// Reads terms and patterns from s-expressions such as `(placed[?layout] (scale[2] ?x))`.

import { InputError } from '../errors.js';
import { cleanJson, excessOf } from '../json.js';
import { cleanLayout, cleanWords, endOfString, outsideStrings, textOf } from '../text.js';
import { parseExactly, readNumeral } from './numerals.js';
import {
  type Application,
  NUMBER,
  NUMERAL,
  type Pattern,
  type PatternNode,
  placeIn,
  SHARED_NAME,
  type Source,
  type Variable,
} from './pattern.js';

const MOST_CHARACTERS = 10_000_000;

const SPACE = /\s+|#.*/y;
const WORD = /[^\s()[\]#]+/y;
const WORD_IN_CLAUSE = /[^\s()[\]#,]+/y;
const CLAUSE_AHEAD = /(?=\?[^\s()[\]#=]+\s*=[\s(?])/y;
const CLAUSE_VARIABLE = /\?[^\s()[\]#=]+/y;
const LET = /let\s+\$\d+(?=[\s(])/y;

/**
 * `context` starts each error message, as in `rule "commute"`. Names and attributes are cleaned of
 * typographic forms unless `isSpelledSo`, as they are by default. Numerals always are.
 */
export function parsePattern(
  text: string | Source,
  context: string,
  isSpelledSo: (word: string) => boolean = () => true,
): Pattern {
  const given = typeof text === 'string' ? { text } : text;
  const whole = textOf(given.text, context, MOST_CHARACTERS);
  const source = { ...given, text: outsideStrings(whole, 'terms', cleanLayout) };
  const reader = new Reader(source, context, isSpelledSo);
  const nodes: PatternNode[] = [];
  const roots: number[] = [];
  reader.skipSpace();
  const clauses = reader.read(CLAUSE_AHEAD) !== undefined;
  if (!clauses) roots.push(readTerm(reader, nodes, WORD));
  while (clauses && (roots.length === 0 || reader.take(','))) {
    const offset = reader.skipSpace();
    if (reader.read(CLAUSE_AHEAD) === undefined)
      throw reader.error('expected ?name = pattern', offset);
    const name = nodes.push(reader.atom(CLAUSE_VARIABLE)) - 1;
    reader.skipSpace();
    reader.take('=');
    const children = [name, readTerm(reader, nodes, WORD_IN_CLAUSE)];
    roots.push(nodes.push({ connective: 'and', children, offset }) - 1);
    reader.skipSpace();
  }
  const end = reader.skipSpace();
  if (end === source.text.length) return { source, nodes, roots, clauses };
  throw reader.error(
    source.text[end] === ')' ? 'this ) closes nothing' : 'expected only one term',
    end,
  );
}

/** An open bracket: a node, or `(let $1 TERM BODY)`, whose body sees `$1` as that very term. */
interface Open {
  readonly head: Variable | Application | { readonly name: string; hidden?: number };
  readonly children: number[];
  readonly bracket: number;
}

/** Appends the nodes of one term, and returns the position of its root. */
function readTerm(reader: Reader, nodes: PatternNode[], outermostWord: RegExp): number {
  const open: Open[] = [];
  const shared = new Map<string, number | undefined>();

  function close({ head, children, bracket }: Open): number {
    if ('name' in head) {
      if (children.length !== 2)
        throw reader.error(`let ${head.name} needs a term and a body`, bracket);
      shared.set(head.name, head.hidden);
      return children[1];
    }
    if ('component' in head) return nodes.push({ ...head, children }) - 1;
    const { variable: connective, offset } = head;
    if (connective !== 'and' && connective !== 'or')
      throw reader.error('a variable cannot have operands', offset);
    if (children.length === 0) throw reader.error(`?${connective} needs a pattern`, offset);
    return nodes.push({ connective, children, offset }) - 1;
  }

  function leaf(): number {
    const atom = reader.atom(open.length === 0 ? outermostWord : WORD);
    if (!('component' in atom) || !SHARED_NAME.test(atom.component)) return nodes.push(atom) - 1;
    const position = shared.get(atom.component);
    if (position === undefined)
      throw reader.error(`no let binds ${atom.component} here`, atom.offset);
    return position;
  }

  for (;;) {
    const start = reader.skipSpace();
    if (reader.take('(')) {
      reader.skipSpace();
      const name = reader.read(LET)?.split(/\s+/)[1];
      open.push({
        head: name === undefined ? reader.atom() : { name },
        children: [],
        bracket: start,
      });
      continue;
    }
    let position: number;
    if (reader.take(')')) {
      const closed = open.pop();
      if (!closed) throw reader.error('this ) closes nothing', start);
      position = close(closed);
    } else if (reader.atEnd && open.length > 0) {
      throw reader.error('this ( is never closed', open[open.length - 1].bracket);
    } else {
      position = leaf();
    }
    const parent = open.at(-1);
    if (!parent) return position;
    if (parent.children.push(position) === 1 && 'name' in parent.head) {
      parent.head.hidden = shared.get(parent.head.name);
      shared.set(parent.head.name, position);
    }
  }
}

class Reader {
  private offset = 0;
  private readonly text: string;

  constructor(
    private readonly source: Source,
    private readonly context: string,
    private readonly isSpelledSo: (word: string) => boolean,
  ) {
    this.text = source.text;
  }

  error(message: string, offset: number): InputError {
    return new InputError(`${this.context}: ${message}`, placeIn(this.source, offset));
  }

  get atEnd(): boolean {
    return this.offset === this.text.length;
  }

  skipSpace(): number {
    while (this.read(SPACE) !== undefined);
    return this.offset;
  }

  take(character: string): boolean {
    const found = this.text[this.offset] === character;
    if (found) this.offset++;
    return found;
  }

  /** `token` says where a word ends. */
  atom(token = WORD): Variable | Application {
    const { offset } = this;
    const written = this.read(token);
    if (written === undefined) throw this.error('expected a name or a number', offset);
    const word = this.spelling(written);
    if (word.startsWith('?')) return this.variable(word, offset);
    if (NUMERAL.test(word)) {
      return {
        component: NUMBER,
        attribute: { value: readNumeral(word), numeral: word },
        children: [],
        offset,
      };
    }
    return { component: word, attribute: this.attribute(), children: [], offset };
  }

  private spelling(written: string): string {
    const clean = cleanWords(written);
    if (clean === written || NUMERAL.test(clean)) return clean;
    return this.isSpelledSo(written) ? written : clean;
  }

  private variable(word: string, offset: number): Variable {
    const [, variable, dots] = /^\?(\S*?)(\.\.\.)?$/.exec(word) ?? [];
    if (!variable) throw this.error('expected a name after ?', offset);
    return dots ? { variable, rest: true, offset } : { variable, offset };
  }

  /** In square brackets: a variable, a numeral, JSON, or else a string without its quotes. */
  private attribute(): Application['attribute'] {
    const start = this.offset;
    if (!this.take('[')) return undefined;
    for (let depth = 1; depth > 0;) {
      const character = this.text[this.offset];
      const next = character === '"' ? endOfString(this.text, this.offset) : this.offset + 1;
      if (this.atEnd || next < 0) throw this.error('this [ is never closed', start);
      this.offset = next;
      if (character === '[') depth++;
      if (character === ']') depth--;
    }
    const written = this.text.slice(start + 1, this.offset - 1).trim();
    const content = /^["[{]/.test(written) ? cleanJson(written) : this.spelling(written);
    if (content === '') throw this.error('expected an attribute between [ and ]', start);
    if (content.startsWith('?')) return this.variable(content, start + 1);
    if (NUMERAL.test(content)) return { value: readNumeral(content) };
    if (!/^(?:["[{]|true$|false$|null$)/.test(content)) return { value: content };
    const excess = excessOf(content);
    if (excess) throw this.error(`in this attribute, ${excess.cause}`, start + 1);
    try {
      return { value: parseExactly(content) };
    } catch {
      throw this.error('this attribute is not valid JSON', start + 1);
    }
  }

  read(token: RegExp): string | undefined {
    token.lastIndex = this.offset;
    const word = token.exec(this.text)?.[0];
    if (word !== undefined) this.offset += word.length;
    return word;
  }
}
