// Copies statements with other things in the place of some variables and arrays.
import { compare, convert, element, folded, literal, math, plus, select } from '../build.js';
import { isLiteral, mapBlocks, mapExpressions, mapOperands, typeOf } from '../inspect.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  Lookup,
  Statement,
  Variable,
} from '../program.js';

export class Substitution {
  /** One that is declared or assigned to must become a variable. */
  readonly variables: Map<Variable, Expression>;
  /** Each becomes the elements from one on. One that is declared must become a whole array. */
  readonly arrays = new Map<ArrayVariable, Element>();

  /** @param threads What the number of threads becomes, if anything. */
  constructor(
    variables: readonly [Variable, Expression][] = [],
    private readonly threads?: number,
  ) {
    this.variables = new Map(variables);
  }

  expression(expression: Expression): Expression {
    const { kind } = expression;
    if (kind === 'variable') return this.variables.get(expression) ?? expression;
    if (kind === 'element') return this.element(expression);
    if (kind === 'lookup') return this.lookup(expression);
    if (kind === 'threads' && this.threads) return literal('index', this.threads);
    const copy = mapOperands(expression, (operand) => this.expression(operand));
    if (copy.kind !== 'binary' || typeOf(copy) !== 'index') return copy;
    // A division is left alone: its guard may be all that keeps it from a zero.
    return '/%'.includes(copy.operator) ? copy : folded(copy.operator, copy.left, copy.right);
  }

  block(body: readonly Statement[]): Statement[] {
    return body.map((given) => {
      const own = mapExpressions(given, (part) => this.expression(part));
      const it = mapBlocks(own, (inner) => this.block(inner));
      if (it.kind === 'for') return { ...it, counter: this.expression(it.counter) as Variable };
      if (it.kind === 'let') return { ...it, variable: this.expression(it.variable) as Variable };
      if (it.kind === 'atomic' && it.old)
        return { ...it, old: this.expression(it.old) as Variable };
      if (it.kind !== 'scratch') return it;
      return { ...it, array: this.arrays.get(it.array)?.array ?? it.array };
    });
  }

  private element({ array, index }: Element): Element {
    const origin = this.arrays.get(array) ?? element(array, 0);
    return element(origin.array, plus(origin.index, this.expression(index)));
  }

  /** The form has no look-up in a part of an array, so that one is spelled out. */
  private lookup({ table, length, key: given }: Lookup): Expression {
    const { array, index: offset } = this.element(element(table, 0));
    const key = this.expression(given);
    if (isLiteral(offset, 0)) return { kind: 'lookup', table: array, length, key };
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
