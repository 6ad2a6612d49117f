// JavaScript's arithmetic on values that only the running code will know, as expressions of the loop form.
// Whole numbers carry their bounds. So they stay integers, and some tests are settled here.
import { binary, compare, convert, literal, math, select } from '../loops/build.js';
import type { Binary, Comparison, Expression, MathCall } from '../loops/program.js';
import { EQUALITIES } from './operators.js';
import { describe, refuse, Symbolic, type Value } from './values.js';

export type Bounds = readonly [low: number, high: number];

export const INT32: Bounds = [-(2 ** 31), 2 ** 31 - 1];
const EXACT: Bounds = [-(2 ** 52), 2 ** 52];

export const within = ([low, high]: Bounds, outer: Bounds): boolean =>
  outer[0] <= low && high <= outer[1];

export const hull = (a: Bounds, b: Bounds): Bounds => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

export class Scalar extends Symbolic {
  readonly description = 'a number';

  /** @param bounds Of a whole number, whose expression is an index. Any other is an `f64`. */
  constructor(
    readonly expression: Expression,
    readonly bounds?: Bounds,
    readonly type: 'number' | 'boolean' | 'either' = 'number',
  ) {
    super();
  }
}

export function scalar(value: Value): Scalar {
  if (value instanceof Scalar) return value;
  if (typeof value === 'boolean')
    return new Scalar(literal('index', +value), [+value, +value], 'boolean');
  if (typeof value !== 'number') return refuse(`${describe(value)} as a number`);
  return Object.is(value, value | 0)
    ? new Scalar(literal('index', value), [value, value])
    : new Scalar(literal('f64', value));
}

export const f64 = (value: number): Expression => literal('f64', value);

export const real = ({ expression }: Scalar): Expression =>
  expression.kind === 'literal' ? f64(expression.value) : convert('f64', expression);

export const isLiteral = (expression: Expression, value: number): boolean =>
  expression.kind === 'literal' && expression.value === value;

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
  const apply = (x: number, y: number): number =>
    operator === '+' ? x + y : operator === '-' ? x - y : x * y;
  const corners = (a.bounds ?? []).flatMap((x) => (b.bounds ?? []).map((y) => apply(x, y)));
  const bounds: Bounds = [Math.min(...corners), Math.max(...corners)];
  if (corners.length === 0 || !within(bounds, EXACT))
    return new Scalar(binary(operator, real(a), real(b)));
  const left = within(bounds, INT32) ? a.expression : widened(a.expression);
  return new Scalar(binary(operator, left, b.expression), bounds);
}

/** What `value | 0` is. */
export function toInt32(value: Scalar): Scalar {
  if (value.bounds && within(value.bounds, INT32))
    return new Scalar(value.expression, value.bounds);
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
  if (a.bounds && b.bounds) {
    const [low, high] = [
      Math[operator](a.bounds[0], b.bounds[0]),
      Math[operator](a.bounds[1], b.bounds[1]),
    ];
    return new Scalar(binary(operator, a.expression, b.expression), [low, high]);
  }
  const [x, y] = [real(a), real(b)];
  // Exact NaNs and zeros lengthen a chain of minima by half, so they have a branch of their own.
  const usual = select([operator === 'min' ? compare(x, '<', y) : compare(y, '<', x)], x, y);
  return new Scalar(
    select([compare(x, '==', x), compare(y, '!=', f64(0))], usual, math(operator, x, y)),
  );
}

function equality(operator: string, [a, b]: readonly Value[]): boolean | Scalar {
  const negated = operator.startsWith('!');
  if ([a, b].some((side) => side === undefined || side === null)) {
    scalar(a ?? b);
    return negated;
  }
  const [x, y] = [scalar(a), scalar(b)];
  if (operator.length === 3) {
    if (x.type === 'either' || y.type === 'either')
      refuse(`${operator} on what may be a number or a boolean`);
    if (x.type !== y.type) return negated;
  }
  return comparison(x, negated ? '!=' : '==', y);
}

function remainder(a: Scalar, b: Scalar): Scalar {
  if (!a.bounds || !b.bounds || b.bounds[0] <= 0)
    return refuse('the operator %, but on a whole number and a positive one');
  const most = b.bounds[1] - 1;
  return new Scalar(binary('%', a.expression, b.expression), [a.bounds[0] < 0 ? -most : 0, most]);
}

function unary(operator: string, a: Scalar): Value {
  const x = real(a);
  const call = (name: MathCall['name'], operand = x): Scalar => new Scalar(math(name, operand));
  const rounded = (result: Expression): Scalar =>
    a.bounds ? new Scalar(a.expression, a.bounds) : new Scalar(result);
  const floor = math('floor', x);
  if (operator.startsWith('Number.') && a.type !== 'number')
    refuse(`${operator} on what may be a boolean`);
  switch (operator) {
    case 'unary +':
      return new Scalar(a.expression, a.bounds);
    case 'unary -':
      return call('negate');
    case 'unary ~':
      return arithmetic('-', scalar(-1), toInt32(a));
    case 'Math.abs':
      return call('abs');
    case 'Math.sqrt':
      return call('sqrt');
    case 'Math.exp':
      return call('exp');
    case 'Math.log':
      return call('log');
    case 'Math.floor':
      return rounded(floor);
    case 'Math.trunc':
      return rounded(math('trunc', x));
    case 'Math.ceil':
      return rounded(math('ceil', x));
    case 'Math.round':
      return rounded(
        select([compare(binary('-', x, floor), '<', f64(0.5))], floor, math('ceil', x)),
      );
    case 'Math.sign':
      return new Scalar(
        select([compare(f64(0), '<', x)], f64(1), select([compare(x, '<', f64(0))], f64(-1), x)),
      );
    case 'Math.fround':
      return new Scalar(convert('f64', convert('f32', x)));
    case 'isNaN':
    case 'Number.isNaN':
      return !a.bounds && truthOf(compare(x, '!=', x));
    case 'isFinite':
    case 'Number.isFinite':
      return !!a.bounds || truthOf(compare(math('abs', x), '<', f64(Infinity)));
    default:
      return refuse(/^\w/.test(operator) ? operator : `the operator ${operator}`);
  }
}

/** Applies one of the reader's operators. */
export function operate(operator: string, values: readonly Value[]): Value {
  if (EQUALITIES.has(operator)) return equality(operator, values);
  const operands = values.map(scalar);
  const [a, b = scalar(NaN)] = operands;
  switch (operator) {
    case '+':
    case '-':
    case '*':
      return arithmetic(operator, a, b);
    case '/':
      return new Scalar(binary('/', real(a), real(b)));
    case '%':
      return remainder(a, b);
    case '**':
    case 'Math.pow': {
      const [x, y] = [real(a), real(b)];
      if (isLiteral(y, 2)) return new Scalar(binary('*', x, x));
      // C gives 1 for 1 to a power that is not finite.
      const isUndefined = [
        compare(math('abs', x), '==', f64(1)),
        compare(binary('*', y, f64(0)), '!=', f64(0)),
      ];
      return new Scalar(select(isUndefined, f64(NaN), math('pow', x, y)));
    }
    case '<':
    case '<=':
      return comparison(a, operator, b);
    case '>':
    case '>=':
      return comparison(b, operator === '>' ? '<' : '<=', a);
    case '&':
    case '|':
    case '^':
    case '<<':
    case '>>':
      return bitwise(operator, a, b);
    case 'Math.min':
    case 'Math.max': {
      const name = operator === 'Math.min' ? 'min' : 'max';
      return unary(
        'unary +',
        operands.reduce((x, y) => extreme(name, x, y)),
      );
    }
    default:
      return unary(operator, a);
  }
}
