// The arithmetic of a node that works point by point, given the values of its operands.
import { code, type Value } from '../../../emit/loops/index.js';
import {
  type BinaryOperator,
  isProductPower,
  type Operation,
  type UnaryOperator,
} from '../pipeline.js';
import { bind } from './numbering.js';

type Pointwise = Extract<
  Operation,
  { op: UnaryOperator | BinaryOperator | 'multiplyAdd' | 'select' }
>;

const COMPARISONS = { '<': 'lt', '<=': 'le', '==': 'eq' } as const;

export function operate(operation: Pointwise, operands: readonly Value[]): Value {
  const { op } = operation;
  const [a, b, x, y] = operands;
  if (op === 'select') return code.select(a[COMPARISONS[operation.comparison]](b), x, y);
  if (op === '^') return power(a, b);
  if (op === '*') return b.known === 1 ? a : a.known === 1 ? b : a.times(b);
  return op === '+' || op === '-' || op === '/' ? a.operate(op, b) : code.math(op, ...operands);
}

/** `pow` is a call that no loop vectorizes over, so the usual exponents do without it. */
function power(base: Value, exponent: Value): Value {
  const count = exponent.known ?? NaN;
  // The root differs from the power for -0 and for minus infinity.
  if (count === 0.5)
    return code.select(
      base.eq(-Infinity),
      Infinity,
      bind(code.math('abs', code.math('sqrt', base))),
    );
  if (!isProductPower(count, base.type)) return code.math('pow', base, exponent);
  if (count === 0) return code.value(1, base.type);
  const wide = count > 2 || count < -1 ? bind(base.to('f64')) : base;
  const factor = count < 0 ? bind(code.value(1, wide.type).over(wide)) : wide;
  const product = (factors: number): Value => {
    if (factors === 1) return factor;
    const rest = bind(product(factors % 2 === 1 ? factors - 1 : factors / 2));
    return rest.times(factors % 2 === 1 ? factor : rest);
  };
  return product(Math.abs(count)).to(base.type);
}
