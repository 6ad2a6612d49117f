// Copies statements with other things in the place of some variables and arrays.
import { match } from 'ts-pattern';
import {
  binary,
  bitAnd,
  bitOr,
  compare,
  convert,
  element,
  least,
  literal,
  math,
  minus,
  most,
  plus,
  select,
  shiftLeft,
  shiftRight,
  times,
} from '../build.js';
import { mapOperands, typeOf } from '../inspect.js';
import type {
  ArrayVariable,
  Comparison,
  Element,
  Expression,
  Lookup,
  Matrix,
  Statement,
  Variable,
} from '../program.js';

/** A division is left alone: its guard may be all that keeps it from a zero. */
const FOLDING = {
  '+': plus,
  '-': minus,
  '*': times,
  min: least,
  max: most,
  '&': bitAnd,
  '|': bitOr,
  '<<': shiftLeft,
  '>>': shiftRight,
  '/': (a: Expression, b: Expression) => binary('/', a, b),
  '%': (a: Expression, b: Expression) => binary('%', a, b),
};

export class Substitution {
  /** One that is declared or assigned to must become a variable. */
  readonly variables = new Map<Variable, Expression>();
  /** Each becomes the elements from one on. One that is declared must become a whole array. */
  readonly arrays = new Map<ArrayVariable, Element>();

  /** @param threads What the number of threads becomes, if anything. */
  constructor(private readonly threads?: number) {}

  expression(expression: Expression): Expression {
    const { kind } = expression;
    if (kind === 'variable') return this.variables.get(expression) ?? expression;
    if (kind === 'element') return this.element(expression);
    if (kind === 'lookup') return this.lookup(expression);
    if (kind === 'threads' && this.threads) return literal('index', this.threads);
    const copy = mapOperands(expression, (operand) => this.expression(operand));
    return copy.kind === 'binary' && typeOf(copy) === 'index'
      ? FOLDING[copy.operator](copy.left, copy.right)
      : copy;
  }

  block(body: readonly Statement[]): Statement[] {
    const copy = (part: Expression): Expression => this.expression(part);
    const matrix = ({ start, stride }: Matrix): Matrix => ({ start: this.element(start), stride });
    return body.map((statement) =>
      match<Statement, Statement>(statement)
        .with({ kind: 'for' }, (it) => ({
          ...it,
          counter: this.variable(it.counter),
          start: copy(it.start),
          end: copy(it.end),
          body: this.block(it.body),
        }))
        .with({ kind: 'while' }, (it) => ({
          ...it,
          when: this.when(it.when),
          body: this.block(it.body),
        }))
        .with({ kind: 'break' }, (it) => it)
        .with({ kind: 'atomic' }, (it) => ({
          ...it,
          target: this.element(it.target),
          value: copy(it.value),
          expected: it.expected && copy(it.expected),
          old: it.old && this.variable(it.old),
        }))
        .with({ kind: 'let' }, (it) => ({
          ...it,
          variable: this.variable(it.variable),
          value: copy(it.value),
        }))
        .with({ kind: 'assign' }, ({ target, ...it }) => ({
          ...it,
          target: target.kind === 'element' ? this.element(target) : this.variable(target),
          value: copy(it.value),
        }))
        .with({ kind: 'if' }, (it) => ({
          ...it,
          when: this.when(it.when),
          body: this.block(it.body),
          otherwise: this.block(it.otherwise),
        }))
        .with({ kind: 'scratch' }, (it) => ({
          ...it,
          array: this.arrays.get(it.array)?.array ?? it.array,
        }))
        .with({ kind: 'stream' }, (it) => ({
          ...it,
          to: this.element(it.to),
          from: this.element(it.from),
          count: copy(it.count),
        }))
        .with({ kind: 'prefetch' }, (it) => ({
          ...it,
          from: this.element(it.from),
          count: copy(it.count),
        }))
        .with({ kind: 'call' }, (it) => ({ ...it, arguments: it.arguments.map(copy) }))
        .with({ kind: 'gemm' }, (it) => ({
          ...it,
          rows: copy(it.rows),
          columns: copy(it.columns),
          depth: copy(it.depth),
          accumulate: copy(it.accumulate),
          a: matrix(it.a),
          b: matrix(it.b),
          c: matrix(it.c),
        }))
        .exhaustive(),
    );
  }

  private variable(variable: Variable): Variable {
    const other = this.variables.get(variable);
    return other?.kind === 'variable' ? other : variable;
  }

  private element({ array, index }: Element): Element {
    const origin = this.arrays.get(array) ?? element(array, 0);
    return element(origin.array, plus(origin.index, this.expression(index)));
  }

  private when(when: readonly Comparison[]): Comparison[] {
    return when.map(({ left, operator, right }) =>
      compare(this.expression(left), operator, this.expression(right)),
    );
  }

  /** The form has no look-up in a part of an array, so that one is spelled out. */
  private lookup({ table, length, key: given }: Lookup): Expression {
    const { array, index: offset } = this.element(element(table, 0));
    const key = this.expression(given);
    if (offset.kind === 'literal' && offset.value === 0)
      return { kind: 'lookup', table: array, length, key };
    const [type, wide] = [typeOf(key), convert('f64', key)];
    const isInTable = [
      compare(literal('f64', 0), '<=', wide),
      compare(wide, '<', literal('f64', length)),
      compare(math('floor', key), '==', key),
    ];
    const entry = element(array, plus(offset, convert('index', key)));
    return select(isInTable, convert(type, entry), literal(type, NaN));
  }
}
