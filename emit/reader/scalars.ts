// JavaScript's arithmetic on values that only the running code will know, as expressions of the loop form.
// Whole numbers carry their bounds. So they stay integers, and some tests are settled here.
import { binary, compare, convert, literal, math, select } from '../loops/build.js';
import { isLiteral } from '../loops/inspect.js';
import type { ArrayType, Binary, Comparison, Expression, MathCall } from '../loops/program.js';
import { EQUALITIES, relationOf } from './operators.js';
import { describe, isAbsent, refuse, Symbolic, type Value } from './values.js';

export type Bounds = readonly [low: number, high: number];

export const INT32: Bounds = [-(2 ** 31), 2 ** 31 - 1];
const EXACT: Bounds = [-(2 ** 52), 2 ** 52];

/** Of the elements of the arrays that hold whole numbers. */
export const ELEMENT_BOUNDS: Readonly<Partial<Record<ArrayType, Bounds>>> = {
  i32: INT32,
  u8: [0, 255],
};

export const within = ([low, high]: Bounds, outer: Bounds): boolean =>
  outer[0] <= low && high <= outer[1];

export const hull = (a: Bounds, b: Bounds): Bounds => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

/** Those of a sum, a difference or a product. */
export function boundsOf(operator: '+' | '-' | '*', a: Bounds, b: Bounds): Bounds {
  const corners = a.flatMap((x) =>
    b.map((y) => (operator === '+' ? x + y : operator === '-' ? x - y : x * y) + 0),
  );
  return [Math.min(...corners), Math.max(...corners)];
}

export class Scalar extends Symbolic {
  /** @param bounds Of a whole number, whose expression is an index. Any other is an `f64`. */
  constructor(
    readonly expression: Expression,
    readonly bounds?: Bounds,
    readonly type: 'number' | 'boolean' | 'either' = 'number',
  ) {
    super('a number');
  }
}

export const isNumeric = (value: Value): value is Scalar | number | boolean =>
  value instanceof Scalar || typeof value === 'number' || typeof value === 'boolean';

export function scalar(value: Value): Scalar {
  if (value instanceof Scalar) return value;
  if (typeof value === 'boolean')
    return new Scalar(literal('index', +value), [+value, +value], 'boolean');
  if (typeof value !== 'number') return refuse(`${describe(value)} as a number`);
  return Object.is(value, value | 0)
    ? new Scalar(literal('index', value), [value, value])
    : new Scalar(literal('f64', value));
}

/** A boolean as 1 or 0, and a number as it is. */
export const numberOf = ({ expression, bounds }: Scalar): Scalar => new Scalar(expression, bounds);

export const f64 = (value: number): Expression => literal('f64', value);

export const real = ({ expression }: Scalar): Expression =>
  expression.kind === 'literal' ? f64(expression.value) : convert('f64', expression);

/** The comparisons that all hold if an index is not zero. */
export const conditionOf = (truth: Expression): readonly Comparison[] =>
  truth.kind === 'select' && isLiteral(truth.yes, 1) && isLiteral(truth.no, 0)
    ? truth.when
    : [compare(truth, '!=', 0)];

export const truthOf = (...when: Comparison[]): Scalar =>
  new Scalar(select(when, 1, 0), [0, 1], 'boolean');

export function test(value: Scalar): boolean | Scalar {
  const { expression, bounds, type } = value;
  if (!bounds) return truthOf(compare(f64(0), '<', math('abs', expression)));
  if (bounds[0] > 0 || bounds[1] < 0) return true;
  if (bounds[0] === bounds[1]) return false;
  return type === 'boolean' ? value : truthOf(compare(expression, '!=', 0));
}

const MOST_JOINED = 4;

export function choose(truth: Scalar, yes: Scalar, no: Scalar): Scalar {
  const when = conditionOf(truth.expression);
  const type = yes.type === no.type ? yes.type : 'either';
  if (!yes.bounds || !no.bounds)
    return new Scalar(select(when, real(yes), real(no)), undefined, type);
  if (type === 'boolean' && isLiteral(no.expression, 0)) {
    if (isLiteral(yes.expression, 1)) return truth;
    const both = [...when, ...conditionOf(yes.expression)];
    if (yes.expression.kind !== 'literal' && both.length <= MOST_JOINED) return truthOf(...both);
  }
  return new Scalar(select(when, yes.expression, no.expression), hull(yes.bounds, no.bounds), type);
}

function comparison(a: Scalar, operator: Comparison['operator'], b: Scalar): boolean | Scalar {
  if (!a.bounds || !b.bounds) return truthOf(compare(real(a), operator, real(b)));
  const isBelow = a.bounds[1] < b.bounds[0];
  if (isBelow || a.bounds[0] > b.bounds[1])
    return operator === '!=' || (isBelow && operator !== '==');
  if (a.expression === b.expression) return operator === '<=' || operator === '==';
  if (operator === '<' && a.bounds[0] === b.bounds[1]) return false;
  if (operator === '<=' && a.bounds[1] === b.bounds[0]) return true;
  return truthOf(compare(a.expression, operator, b.expression));
}

/** C++ would compute on 32 bits if both sides were made of literals. */
const widened = (value: Expression): Expression =>
  value.kind === 'variable' ? value : { kind: 'convert', type: 'index', value };

function arithmetic(operator: '+' | '-' | '*', a: Scalar, b: Scalar): Scalar {
  const bounds = a.bounds && b.bounds && boundsOf(operator, a.bounds, b.bounds);
  if (!bounds || !within(bounds, EXACT)) return new Scalar(binary(operator, real(a), real(b)));
  const left = within(bounds, INT32) ? a.expression : widened(a.expression);
  return new Scalar(binary(operator, left, b.expression), bounds);
}

/** What `value | 0` is. */
export function toInt32(value: Scalar): Scalar {
  if (value.bounds && within(value.bounds, INT32)) return numberOf(value);
  if (value.expression.kind === 'literal') return scalar(value.expression.value | 0);
  const [whole, span] = [math('trunc', real(value)), f64(2 ** 32)];
  const rest = binary('-', whole, binary('*', math('floor', binary('/', whole, span)), span));
  const signed = select([compare(rest, '<', f64(2 ** 31))], rest, binary('-', rest, span));
  // An infinity has left a NaN.
  return new Scalar(convert('index', select([compare(f64(0), '<=', rest)], signed, f64(0))), INT32);
}

export function bitwise(operator: '&' | '|' | '^' | '<<' | '>>', x: Scalar, y: Scalar): Scalar {
  const [a, b] = [toInt32(x), toInt32(y)];
  const apply = (name: Binary['operator']): Expression => binary(name, a.expression, b.expression);
  if (operator === '|' && isLiteral(b.expression, 0)) return a;
  if (operator === '^') return new Scalar(binary('-', apply('|'), apply('&')), INT32);
  if (operator === '<<' || operator === '>>') {
    const count = binary('&', b.expression, literal('index', 31));
    return new Scalar(binary(operator, a.expression, count), INT32);
  }
  const masks = [a.bounds ?? INT32, b.bounds ?? INT32].filter(([low]) => low >= 0);
  const isMasked = operator === '&' && masks.length > 0;
  return new Scalar(apply(operator), isMasked ? [0, masks[0][1]] : INT32);
}

function extreme(operator: 'min' | 'max', a: Scalar, b: Scalar): Scalar {
  const [p, q, pick] = [a.bounds, b.bounds, Math[operator]];
  const bounds = p && q && ([pick(p[0], q[0]), pick(p[1], q[1])] as const);
  if (bounds) return new Scalar(binary(operator, a.expression, b.expression), bounds);
  const [x, y] = [real(a), real(b)];
  // Exact NaNs and zeros lengthen a chain of minima by half, so they have a branch of their own.
  const usual = select([operator === 'min' ? compare(x, '<', y) : compare(y, '<', x)], x, y);
  return new Scalar(
    select([compare(x, '==', x), compare(y, '!=', f64(0))], usual, math(operator, x, y)),
  );
}

function remainder(a: Scalar, b: Scalar): Scalar {
  if (!a.bounds || !b.bounds || b.bounds[0] <= 0)
    return refuse('the operator %, but on a whole number and a positive one');
  const most = b.bounds[1] - 1;
  return new Scalar(binary('%', a.expression, b.expression), [a.bounds[0] < 0 ? -most : 0, most]);
}

function power(x: Expression, y: Expression): Expression {
  if (isLiteral(y, 2)) return binary('*', x, x);
  // C gives 1 for 1 to a power that is not finite.
  const isUndefined = [
    compare(math('abs', x), '==', f64(1)),
    compare(binary('*', y, f64(0)), '!=', f64(0)),
  ];
  return select(isUndefined, f64(NaN), math('pow', x, y));
}

type Formula = (x: Expression, y: Expression) => Expression;

const called =
  (name: MathCall['name']): Formula =>
  (x) =>
    math(name, x);

/** The operators that leave a whole number as it is. */
const ROUNDINGS: Readonly<Record<string, Formula>> = {
  'unary +': (x) => x,
  'Math.floor': called('floor'),
  'Math.trunc': called('trunc'),
  'Math.ceil': called('ceil'),
  'Math.round'(x) {
    const floor = math('floor', x);
    return select([compare(binary('-', x, floor), '<', f64(0.5))], floor, math('ceil', x));
  },
};

/** The operators that are computed on real numbers. */
const FORMULAS: Readonly<Record<string, Formula>> = {
  ...ROUNDINGS,
  '/': (x, y) => binary('/', x, y),
  '**': power,
  'unary -': called('negate'),
  'Math.pow': power,
  'Math.abs': called('abs'),
  'Math.sqrt': called('sqrt'),
  'Math.exp': called('exp'),
  'Math.log': called('log'),
  'Math.fround': (x) => convert('f64', convert('f32', x)),
  'Math.sign': (x) =>
    select([compare(f64(0), '<', x)], f64(1), select([compare(x, '<', f64(0))], f64(-1), x)),
};

/** Applies one of the reader's operators. */
export function operate(operator: string, values: readonly Value[]): Value {
  if (EQUALITIES.has(operator) && values.some(isAbsent)) {
    scalar(values[0] ?? values[1]);
    return operator.startsWith('!');
  }
  const operands = values.map(scalar);
  const [a, b = scalar(NaN)] = operands;
  if (operator === '===' || operator === '!==') {
    if (a.type === 'either' || b.type === 'either')
      refuse(`${operator} on what may be a number or a boolean`);
    if (a.type !== b.type) return operator === '!==';
  }
  const relation = relationOf(operator, a, b);
  if (relation) return comparison(...relation);
  if (a.bounds && operator in ROUNDINGS) return numberOf(a);
  const x = real(a);
  if (operator in FORMULAS) return new Scalar(FORMULAS[operator](x, real(b)));
  if (operator.startsWith('Number.') && a.type !== 'number')
    refuse(`${operator} on what may be a boolean`);
  const name = operator.replace(/^\w+\./, '');
  switch (name) {
    case '+':
    case '-':
    case '*':
      return arithmetic(name, a, b);
    case '%':
      return remainder(a, b);
    case 'unary ~':
      return arithmetic('-', scalar(-1), toInt32(a));
    case '&':
    case '|':
    case '^':
    case '<<':
    case '>>':
      return bitwise(name, a, b);
    case 'min':
    case 'max':
      return numberOf(operands.reduce((p, q) => extreme(name, p, q)));
    case 'isNaN':
      return !a.bounds && truthOf(compare(x, '!=', x));
    case 'isFinite':
      return !!a.bounds || truthOf(compare(math('abs', x), '<', f64(Infinity)));
    default:
      return refuse(/^\w/.test(operator) ? operator : `the operator ${operator}`);
  }
}
