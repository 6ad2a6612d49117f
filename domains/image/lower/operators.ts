// The arithmetic of a node that works point by point, given the values of its operands.
import { match, P } from 'ts-pattern';
import { binary, compare, convert, literal, math, select } from '../../../emit/loops/build.js';
import { typeOf } from '../../../emit/loops/inspect.js';
import type { Expression } from '../../../emit/loops/program.js';
import {
  type BinaryOperator,
  isProductPower,
  type Operation,
  type UnaryOperator,
} from '../pipeline.js';
import type { Block } from './block.js';

type Pointwise = Extract<
  Operation,
  { op: UnaryOperator | BinaryOperator | 'multiplyAdd' | 'select' }
>;

const isLiteral = (expression: Expression, value: number): boolean =>
  expression.kind === 'literal' && expression.value === value;

export const operate = (
  block: Block,
  operation: Pointwise,
  [a, b, x, y]: readonly Expression[],
): Expression =>
  match(operation)
    .with({ op: P.union('negate', 'sqrt', 'abs', 'exp', 'floor', 'trunc') }, ({ op }) =>
      math(op, a),
    )
    .with({ op: P.union('+', '-', '/') }, ({ op }) => binary(op, a, b))
    .with({ op: P.union('min', 'max') }, ({ op }) => math(op, a, b))
    .with({ op: 'multiplyAdd' }, ({ op }) => math(op, a, b, x))
    .with({ op: '*' }, () => (isLiteral(b, 1) ? a : isLiteral(a, 1) ? b : binary('*', a, b)))
    .with({ op: '^' }, () => power(block, a, b))
    .with({ op: 'select' }, ({ comparison }) => select([compare(a, comparison, b)], x, y))
    .exhaustive();

/** `pow` is a call that no loop vectorizes over, so the usual exponents do without it. */
function power(block: Block, base: Expression, exponent: Expression): Expression {
  const real = (value: number): Expression => literal(typeOf(base), value);
  if (isLiteral(exponent, 0.5)) {
    // The root differs from the power for -0 and for minus infinity.
    const root = block.bind(math('abs', math('sqrt', base)));
    return select([compare(base, '==', real(-Infinity))], real(Infinity), root);
  }
  const count = exponent.kind === 'literal' ? exponent.value : NaN;
  if (!isProductPower(count, typeOf(base))) return math('pow', base, exponent);
  if (count === 0) return real(1);
  const wide = count > 2 || count < -1 ? block.bind(convert('f64', base)) : base;
  const factor = count < 0 ? block.bind(binary('/', literal(typeOf(wide), 1), wide)) : wide;
  const product = (factors: number): Expression => {
    if (factors === 1) return factor;
    const rest = block.bind(product(factors % 2 === 1 ? factors - 1 : factors / 2));
    return binary('*', rest, factors % 2 === 1 ? factor : rest);
  };
  return convert(typeOf(base), product(Math.abs(count)));
}
