// The grammar of `.tensor` files, by recursive descent.
//
//   statement = access "=" sum
//             | "range" name ["=" number] ":" names
//             | ("output" | "constant") names
//             | "symmetry" access "=" ["+" | "-"] access {"=" ["+" | "-"] access}
//             | "expand"
//             | "mask" name "=" mask | "boundary" name
//   sum       = product {("+" | "-") product}
//   product   = factor {("*" | "/") factor}
//   factor    = {"+" | "-"} (operand ["^" factor] | "P" "(" exchange ")")
//   operand   = number | access | "(" sum ")" | function "(" sum ["," sum] ")"
//             | ("sum" | "max" | "min") "(" name {"," name} ":" sum ")"
//             | "conv" "(" name "," mask ")" "[" name {"," name} "]"
//   exchange  = name "," name | name "/" name {"," name} | name {"," name} "/" name
//   access    = name ["[" name {"," name} "]"]
//
// A statement starts a line. No word is reserved: `expand` is a keyword only alone on its line,
// `P` and the functions only before a round bracket, and the others only before a name. A mask has the
// grammar of `.image` files, so its tokens are only gathered here.
import { FUNCTIONS } from '../../../emit/distributed/formula.js';
import { describe, Excess, Mistake, StatementParser } from '../../../src/statements/parser.js';
import { type Checked, suggest } from '../../../src/statements/problems.js';
import type { Token } from '../../../src/statements/tokens.js';
import { EXTENT_RULE, isExtent, LIMITS, TOO_MANY } from './limits.js';
import type {
  Access,
  Antisymmetrizer,
  Bracket,
  Name,
  Operand,
  Product,
  Range,
  Statement,
  SymmetryLine,
} from './tree.js';

const NO_INDICES: readonly Name[] = [];

export function parseStatements(tokens: Iterator<Token, void>): Checked<Statement[]> {
  return new Parser(tokens).statements();
}

const OPERATORS = new Set(['+', '-', '*', '/', '=']);
const CALLS = ['exp', 'log', 'sqrt', 'abs', 'tanh', 'max', 'min'] as const;
const REDUCTIONS = ['sum', 'max', 'min'] as const;
const KEYWORDS = new Set(['range', 'output', 'constant']);
const FILTER_LINES = new Set(['mask', 'boundary']);

class Parser extends StatementParser<Statement> {
  private assignments = 0;

  protected statement(): Statement {
    if (this.atExpand() && this.take()) return { kind: 'expand' };
    if (this.next.text === 'symmetry' && this.beforeName()) return this.symmetry();
    if (FILTER_LINES.has(this.next.text) && this.beforeName()) return this.filterLine();
    if (this.atKeyword()) {
      const keyword = this.take().text;
      if (keyword === 'range') return this.range();
      return { kind: keyword === 'output' ? 'output' : 'constant', names: this.names('a name') };
    }
    if (this.next.kind !== 'name') {
      throw new Mistake(
        `expected a statement such as C[i,j] = A[i,k] * B[k,j], but found ${describe(this.next)}`,
        this.next.place,
      );
    }
    if (++this.assignments > LIMITS.assignments)
      throw new Excess(TOO_MANY.assignments, this.next.place);
    const left = this.access();
    if (!this.accept('=')) throw this.missingEquals(left);
    const right = this.sum(0);
    if (!this.next.startsLine) throw this.missingOperator();
    return { kind: 'assignment', left, right };
  }

  private range(): Range {
    const name = this.name('the name of the range');
    let extent: number | undefined;
    if (this.accept('=')) {
      extent = Number(this.next.text);
      if (this.next.kind !== 'number' || !isExtent(extent)) {
        throw this.expected(`the extent of ${name.text}, ${EXTENT_RULE}`);
      }
      this.take();
    }
    if (!this.accept(':')) {
      throw this.expected(`":" and the indices, as in range ${name.text} = 50 : i j k`);
    }
    return { kind: 'range', name, extent, indices: this.names('an index') };
  }

  private symmetry(): SymmetryLine {
    this.take();
    const first = this.access();
    const images: SymmetryLine['images'][number][] = [];
    while (this.accept('=')) {
      const negated = !this.accept('+') && this.accept('-');
      if (this.atStatement() && this.next.text !== first.tensor.text)
        throw this.expected('a tensor');
      images.push({ negated, access: this.access() });
    }
    if (images.length === 0 || !this.next.startsLine)
      throw this.expected('"=", as in symmetry A[i,j] = -A[j,i]');
    return { kind: 'symmetry', first, images };
  }

  /** It goes on up to a line that starts with a name, unless an operator waits for that. */
  private filterLine(): Statement {
    const tokens = [this.take()];
    const isWaiting = (): boolean =>
      this.previous.kind === 'sign' && !/[)\]]/.test(this.previous.text);
    const isOver = (): boolean =>
      this.next.startsLine && this.next.kind === 'name' && (!isWaiting() || this.atStatement());
    while (!this.done && !isOver()) tokens.push(this.take());
    return { kind: 'filter', tokens };
  }

  private convolution(): Access {
    const [, opening] = [this.take(), this.take()];
    const example = 'as in conv(X, blur)[i,j]';
    const tensor = this.name(`the name of a tensor, ${example}`);
    if (!this.accept(',') || this.next.text === ')') {
      throw new Mistake(
        `conv takes the name of a tensor and a mask, ${example}. Give any other operand a name of its own.`,
        this.next.place,
      );
    }
    const filter: Token[] = [];
    for (let open = 0; open > 0 || this.next.text !== ')'; filter.push(this.take())) {
      if (this.done || this.atStatement())
        throw new Mistake('this "(" is never closed. Add a ")".', opening.place);
      open += Number(this.next.text === '(') - Number(this.next.text === ')');
    }
    this.take();
    if (this.next.startsLine || !this.accept('[')) throw this.expected(`indices, ${example}`);
    const indices = this.indices();
    if (!this.accept(']')) throw this.expected('"," or "]"');
    return { kind: 'access', tensor, indices, filter };
  }

  private antisymmetrizer(): Antisymmetrizer {
    const { place } = this.take();
    this.take();
    const before = this.indices();
    const after = this.accept('/') ? this.indices() : [];
    if (!this.accept(')')) throw this.expected('"," or ")"');
    if (after.length === 0 ? before.length !== 2 : before.length > 1 && after.length > 1) {
      throw new Mistake(
        `P exchanges two indices, as in P(i,j), or one with each of several, as in P(i/j,k). For a tensor, ${squareBrackets('P')}`,
        place,
      );
    }
    const indices =
      after.length === 1 && before.length > 1 ? [...after, ...before] : [...before, ...after];
    return { kind: 'antisymmetrizer', indices };
  }

  private indices(): Name[] {
    const indices: Name[] = [];
    do indices.push(this.name('the name of an index'));
    while (this.accept(','));
    return indices.slice();
  }

  private sum(depth: number): Bracket {
    const products = [this.product(depth)];
    while (this.next.text === '+' || this.next.text === '-') {
      if (products.length === LIMITS.addendsInSum)
        throw new Excess(TOO_MANY.addends, this.ahead(1).place);
      products.push(this.product(depth));
    }
    return { kind: 'bracket', products };
  }

  /** Takes the sign that joins this product to the one before as a sign of its first factor. */
  private product(depth: number): Product {
    const factors: Product['factors'][number][] = [];
    let negated = false;
    let divides = false;
    let start: Token | undefined;
    do {
      negated = negated !== this.signs();
      start ??= this.next;
      if (factors.length === LIMITS.factorsInProduct)
        throw new Excess(TOO_MANY.factors, start.place);
      factors.push({ operand: this.power(depth), divides });
      divides = this.next.text === '/';
    } while (this.accept('*') || this.accept('/'));
    // A list that has grown keeps room for 16 more, which is half the memory of a long text.
    return { negated, factors: factors.slice(), start };
  }

  /** Whether they negate. */
  private signs(): boolean {
    let negated = false;
    while (this.next.text === '+' || this.next.text === '-')
      if (this.take().text === '-') negated = !negated;
    return negated;
  }

  private power(depth: number): Operand {
    const base = this.operand(depth);
    if (base.kind === 'antisymmetrizer' || !this.accept('^')) return base;
    const [start, negated] = [this.next, this.signs()];
    const operand = this.power(this.deeper(depth, start));
    const products = [{ negated, factors: [{ operand, divides: false }], start }];
    const exponent: Operand =
      operand.kind === 'access' && !negated ? operand : { kind: 'bracket', products };
    return { kind: 'call', name: 'pow', operands: [base, exponent] };
  }

  private operand(depth: number): Operand {
    const token = this.next;
    if (token.kind === 'name' && !this.atStatement()) {
      if (this.ahead(1).text !== '(' || this.ahead(1).startsLine) return this.access();
      if (token.text === 'conv') return this.convolution();
      return token.text === 'P' ? this.antisymmetrizer() : this.call(depth);
    }
    if (token.kind === 'number') return { kind: 'literal', value: Number(this.take().text) };
    if (token.text === '*' && this.previous.text === '*')
      throw new Mistake('a power is written with "^", as in x[i] ^ 2.', token.place);
    if (!this.accept('(')) throw this.expected('a tensor, a number or "("');
    const bracket = this.sum(this.deeper(depth, token));
    this.close(token);
    return bracket;
  }

  private call(depth: number): Operand {
    const [token, opening] = [this.take(), this.take()];
    const inner = this.deeper(depth, opening);
    const reduction = REDUCTIONS.find((it) => it === token.text);
    if (reduction && this.beforeColon()) {
      const over = this.indices();
      if (!this.accept(':')) throw this.expected('"," or ":"');
      const body = this.sum(inner);
      this.close(opening);
      return { kind: 'reduction', name: reduction, over, body };
    }
    const name = CALLS.find((it) => it === token.text);
    const reducing = `To reduce, name the indices, as in ${token.text}(j: A[i,j]).`;
    if (!name) {
      const other = suggest(token.text, [...CALLS, 'sum', 'conv'], 'functions');
      const message = `${squareBrackets(token.text)} To multiply, write "*". There is no function ${token.text}. ${other}`;
      throw new Mistake(reduction ? `sum needs indices. ${reducing}` : message, opening.place);
    }
    const operands = [this.sum(inner)];
    while (this.accept(',')) operands.push(this.sum(inner));
    this.close(opening);
    if (operands.length === FUNCTIONS[name].length) return { kind: 'call', name, operands };
    const wanted = reduction
      ? `two operands, but has ${operands.length}. ${reducing}`
      : `one operand, but has ${operands.length}`;
    throw new Mistake(`${name} takes ${wanted}`, token.place);
  }

  /** Whether only names and commas stand between here and a colon. */
  private beforeColon(): boolean {
    let distance = 0;
    const isListed = ({ kind, text }: Token): boolean => kind === 'name' || text === ',';
    while (distance < 2 * LIMITS.order && isListed(this.ahead(distance))) distance++;
    return this.ahead(distance).text === ':';
  }

  private deeper(depth: number, { place }: Token): number {
    if (depth < LIMITS.nesting) return depth + 1;
    throw new Excess(
      `brackets nest more than ${LIMITS.nesting} deep. Give an inner part a name of its own.`,
      place,
    );
  }

  private close(opening: Token): void {
    if (this.accept(')')) return;
    if (!this.next.startsLine) throw this.missingOperator();
    throw new Mistake('this "(" is never closed. Add a ")".', opening.place);
  }

  private access(): Access {
    const tensor = this.name('a tensor');
    if (this.next.startsLine || !this.accept('['))
      return { kind: 'access', tensor, indices: NO_INDICES };
    if (this.next.text === ']') {
      throw new Mistake(`a scalar has no brackets. Write ${tensor.text}.`, this.previous.place);
    }
    const indices = this.indices();
    if (!this.accept(']')) throw this.expected('"," or "]"');
    return { kind: 'access', tensor, indices };
  }

  private missingEquals({ tensor, indices }: Access): Mistake {
    const { next } = this;
    if (indices.length === 0 && KEYWORDS.has(tensor.text)) {
      return this.expected(`a name after ${tensor.text}`);
    }
    if (next.text === '(') return new Mistake(squareBrackets(tensor.text), next.place);
    if (OPERATORS.has(next.text) && this.ahead(1).text === '=') {
      return new Mistake(
        `a name is assigned once, so there is no ${next.text}=. Write one whole equation.`,
        next.place,
      );
    }
    if (indices.length === 0 && next.kind === 'name' && !next.startsLine) {
      return new Mistake(
        `${tensor.text} is not a keyword. A line is an equation, or starts with range, output, constant, symmetry, mask or boundary, or is the word expand.`,
        this.previous.place,
      );
    }
    return this.expected('"="');
  }

  private missingOperator(): Mistake {
    const { next, previous } = this;
    const mistake = (message: string): Mistake => new Mistake(message, next.place);
    if (next.kind !== 'sign' || next.text === '(') {
      return mistake(`expected an operator before ${describe(next)}. To multiply, write "*".`);
    }
    if (next.text === ')') return mistake('this ")" closes nothing. Remove it, or add a "(".');
    if (next.text === ',' && previous.kind === 'number') {
      return mistake('a number has no comma. Write a decimal point, as in 0.5.');
    }
    if (next.text === ';') return mistake('a statement ends with its line. Remove the ";".');
    return mistake(`expected + - * / or the end of the line, but found ${describe(next)}`);
  }

  private atExpand(): boolean {
    return this.next.text === 'expand' && this.ahead(1).startsLine && this.ahead(1).text !== '=';
  }

  private atKeyword(): boolean {
    return KEYWORDS.has(this.next.text) && this.beforeName();
  }

  private beforeName(): boolean {
    const following = this.ahead(1);
    return following.kind === 'name' && !following.startsLine;
  }

  protected atStatement(): boolean {
    if (!this.next.startsLine || this.next.kind !== 'name') return false;
    if (this.atKeyword()) return true;
    for (let distance = 1; !this.ahead(distance).startsLine; distance++) {
      const { text } = this.ahead(distance);
      if (OPERATORS.has(text)) return text === '=';
    }
    return false;
  }
}

function squareBrackets(tensor: string): string {
  return `indices go in square brackets, as in ${tensor}[i,j].`;
}
