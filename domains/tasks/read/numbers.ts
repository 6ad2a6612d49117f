// JavaScript's arithmetic in a task. A value is an index where it is whole and its bounds show that
// it is exact, and an `f64` otherwise. Nothing that is emitted is undefined in C++.
import { binary, compare, convert, index, math, select } from '../../../emit/loops/build.js';
import { isLiteral } from '../../../emit/loops/inspect.js';
import {
  type Binary,
  type Comparison,
  type Expression,
  LIBRARY_FUNCTIONS,
} from '../../../emit/loops/program.js';
import {
  describe,
  EQUALITIES,
  isAbsent,
  refuse,
  relationOf,
  type Value,
} from '../../../emit/reader/index.js';
import {
  bitwise,
  type Bounds,
  boundsOf,
  f64,
  INT32,
  isNumeric,
  numberOf,
  operate,
  real,
  Scalar,
  scalar,
  truthOf,
  within,
} from '../../../emit/reader/scalars.js';
import type { Fail } from '../../../emit/tasks/program.js';
import { type Body, MOST_COUNTED } from './body.js';
import { MOST_TRUSTED, negation } from './knowledge.js';
import { asScalar, settled } from './values.js';

type Whole = Scalar & { readonly bounds: Bounds };
type Rounding = 'floor' | 'ceil' | 'trunc';

const isIndex = (value: Scalar): value is Whole => value.bounds !== undefined;
const magnitude = ([low, high]: Bounds): number => Math.max(-low, high);

/** Writes `(i + 1) - 3` as `i - 2`. */
function shifted(value: Expression, by: number): Expression {
  if (value.kind === 'binary' && value.right.kind === 'literal' && '+-'.includes(value.operator))
    return shifted(value.left, by + (value.operator === '+' ? 1 : -1) * value.right.value);
  return by === 0 ? value : binary(by > 0 ? '+' : '-', value, index(Math.abs(by)));
}

function folded(operator: '+' | '-' | '*', a: Expression, b: Expression): Expression {
  if (operator === '*') return isLiteral(a, 1) ? b : isLiteral(b, 1) ? a : binary(operator, a, b);
  if (b.kind === 'literal') return shifted(a, operator === '+' ? b.value : -b.value);
  return operator === '+' && a.kind === 'literal' ? shifted(b, a.value) : binary(operator, a, b);
}

export class Numbers {
  /** Real quotients of indices, which rounding makes an index again. */
  private readonly quotients = new Map<Expression, readonly [Whole, Whole]>();

  constructor(private readonly body: Body) {}

  /** Applies one of the reader's operators. */
  operate(operator: string, values: readonly Value[]): Value {
    if (EQUALITIES.has(operator) && values.some(isAbsent)) return operator.startsWith('!');
    const other = values.find((value) => !isNumeric(value) && !isAbsent(value));
    if (other !== undefined)
      refuse(`${operator.replace(/^(unary )?(?=\W)/, 'the operator ')} on ${describe(other)}`);
    const result = this.apply(operator, values);
    return result instanceof Scalar ? settled(this.noted(result)) : result;
  }

  arithmetic(operator: '+' | '-' | '*', a: Scalar, b: Scalar): Scalar {
    const bounds = isIndex(a) && isIndex(b) && this.exactBounds(operator, a, b);
    if (bounds && bounds[0] === bounds[1]) return asScalar(bounds[0]);
    if (bounds) return this.noted(new Scalar(folded(operator, a.expression, b.expression), bounds));
    const [x, y] = [real(a), real(b)];
    if (operator === '*' && (isLiteral(x, 1) || isLiteral(y, 1)))
      return new Scalar(isLiteral(x, 1) ? y : x);
    return new Scalar(binary(operator, x, y));
  }

  /** What `value | 0` is. */
  toInt32(value: Scalar): Scalar {
    const { expression } = value;
    if (expression.kind === 'literal') return scalar(expression.value | 0);
    if (isIndex(value) && within(value.bounds, INT32)) return numberOf(value);
    if (isIndex(value)) return this.noted(new Scalar(binary('<<', expression, index(0)), INT32));
    const sides = this.quotientOf(value);
    if (sides && this.proves(0, '<', sides[1])) return this.toInt32(this.round('trunc', value));
    const x = this.body.hold(value).expression;
    const below = (limit: number): Comparison[] => [compare(math('abs', x), '<', f64(limit))];
    const large = select(below(Infinity), convert('index', binary('%', x, f64(2 ** 32))), 0);
    const whole = select(below(2 ** 53), convert('index', x), large);
    return this.body.snapshot('bits', new Scalar(binary('<<', whole, index(0)), INT32));
  }

  /** The value as an index. The run fails with `message` unless it is whole and within `limits`. */
  toIndex(number: Value, limits: Bounds, message: string): Scalar {
    const given = asScalar(number);
    const value = isIndex(given) ? given : this.body.hold(given);
    const x = value.expression;
    const [low, high] = limits.map(isIndex(value) ? index : f64);
    const inside = [compare(low, '<=', x), compare(x, '<=', high)];
    if (!isIndex(value)) return this.converted(value, inside, limits, [message, x]);
    if (!within(value.bounds, limits)) this.body.require(inside, [message, x]);
    return value;
  }

  /** A real value as an index, after a guard that it is whole and that `inside` holds. */
  converted(
    { expression }: Scalar,
    inside: readonly Comparison[],
    bounds: Bounds,
    message: Fail['message'],
  ): Scalar {
    if (expression.kind === 'literal') {
      this.body.emit({ kind: 'fail', message });
      return asScalar(0);
    }
    const isWhole = compare(math('floor', expression), '==', expression);
    this.body.require(this.body.isWhole(expression) ? inside : [...inside, isWhole], message);
    return this.body.snapshot('at', new Scalar(convert('index', expression), bounds), true);
  }

  /** The rounded value as the limit of a count, where a NaN stands for `ifNaN` times a large one. */
  toLimit(rounding: Rounding, given: Scalar, ifNaN: 1 | -1): Scalar {
    const rounded = this.round(rounding, given);
    if (isIndex(rounded)) return rounded;
    const x = this.body.hold(rounded, 'limit').expression;
    if (x.kind === 'literal') return asScalar((Math.sign(x.value) || ifNaN) * MOST_COUNTED);
    const above = compare(f64(-MOST_COUNTED), '<', x);
    const below = compare(x, '<', f64(MOST_COUNTED));
    const inner = select([ifNaN < 0 ? below : above], convert('index', x), -ifNaN * MOST_COUNTED);
    const limit = select([ifNaN < 0 ? above : below], inner, ifNaN * MOST_COUNTED);
    return this.body.snapshot('limit', new Scalar(limit, [-MOST_COUNTED, MOST_COUNTED]), true);
  }

  proves(a: Scalar | number, operator: Comparison['operator'], b: Scalar | number): boolean {
    const [x, y] = [asScalar(a), asScalar(b)];
    if (!isIndex(x) || !isIndex(y)) return false;
    return this.body.knowledge.proves(compare(x.expression, operator, y.expression));
  }

  private noted(value: Scalar): Scalar {
    if (value.bounds) this.body.knowledge.bound(value.expression, value.bounds);
    return value;
  }

  private apply(operator: string, values: readonly Value[]): Value {
    // A known -0 keeps its sign only beside a real number.
    const isReal = values.some((value) => value instanceof Scalar && !value.bounds);
    const operands = values.map(isReal || operator === '/' ? scalar : asScalar);
    const [a, b = scalar(NaN)] = operands;
    const name = operator.replace(/^Math\./, '');
    const relation = relationOf(operator, a, b);
    const mixesTypes = operator.length === 3 && (a.type !== b.type || a.type === 'either');
    if (relation)
      return isIndex(a) && isIndex(b) && !mixesTypes
        ? this.comparison(...relation)
        : operate(operator, [a, b]);
    switch (name) {
      case '+':
      case '-':
      case '*':
        return this.arithmetic(name, a, b);
      case '/':
        return this.divide(a, b);
      case '%':
        return this.remainder(a, b);
      case '**':
      case 'pow':
        return this.power(a, b);
      case 'unary -':
        return isIndex(a) ? this.arithmetic('-', scalar(0), a) : operate(operator, [a]);
      case 'unary ~':
        return this.arithmetic('-', scalar(-1), this.toInt32(a));
      case '&':
      case '|':
      case '^':
      case '<<':
      case '>>':
      case '>>>':
      case 'imul':
        return this.bits(name, this.toInt32(a), this.toInt32(b));
      case 'floor':
      case 'ceil':
      case 'trunc':
        return this.round(name, a);
      case 'min':
      case 'max':
        return operands.reduce(
          (x, y) => this.extreme(name, x, y),
          scalar(name === 'min' ? Infinity : -Infinity),
        );
      case 'hypot':
        if (operands.length === 1) return this.apply('Math.abs', [a]);
        return new Scalar(operands.map(real).reduce((x, y) => math('hypot', x, y)));
      case 'atan2':
        return new Scalar(math(name, real(scalar(values[0])), real(scalar(values[1] ?? NaN))));
      case 'abs':
      case 'sign':
        if (isIndex(a)) return this.signed(name, a);
    }
    const known = LIBRARY_FUNCTIONS.find((other) => other === name);
    return known ? new Scalar(math(known, real(a))) : operate(operator, [this.body.hold(a)]);
  }

  /** Nothing, if the result may not be exact. Sizes are seldom near their bounds, so 63 bits do. */
  private exactBounds(operator: '+' | '-' | '*', a: Whole, b: Whole): Bounds | undefined {
    const bounds = boundsOf(operator, a.bounds, b.bounds);
    if (magnitude(bounds) < 2 ** 53) return bounds;
    const isSize = (side: Whole): boolean =>
      this.body.isSize(side.expression) &&
      (operator !== '*' || magnitude(side.bounds) <= MOST_TRUSTED);
    return magnitude(bounds) <= 1.5 * 2 ** 62 && isSize(a) && isSize(b) ? bounds : undefined;
  }

  private comparison(a: Scalar, operator: Comparison['operator'], b: Scalar): Value {
    const stated = compare(a.expression, operator, b.expression);
    if (this.body.knowledge.proves(stated)) return true;
    const opposite = negation(stated);
    return opposite && this.body.knowledge.proves(opposite) ? false : truthOf(stated);
  }

  private divide(a: Scalar, b: Scalar): Scalar {
    if (isLiteral(b.expression, 1)) return numberOf(a);
    const quotient = binary('/', real(a), real(b));
    if (isIndex(a) && isIndex(b) && !isLiteral(b.expression, 0))
      this.quotients.set(quotient, [a, b]);
    return new Scalar(quotient);
  }

  private quotientOf({ expression }: Scalar): readonly [Whole, Whole] | undefined {
    // Only names are followed, whose definitions are in scope wherever they are.
    return this.quotients.get(this.body.knowledge.resolve(expression));
  }

  private requireDivisor({ expression }: Scalar): void {
    this.body.require([compare(expression, '!=', 0)], ['a whole number is divided by zero']);
  }

  /** It is computed here, where its guard holds. */
  private guarded(name: string, expression: Expression, bounds: Bounds, from: Scalar): Scalar {
    const isSize = this.body.isSize(from.expression);
    return this.body.snapshot(name, new Scalar(expression, bounds), isSize);
  }

  private round(name: Rounding, value: Scalar): Scalar {
    if (isIndex(value)) return numberOf(value);
    if (value.expression.kind === 'literal') return asScalar(Math[name](value.expression.value));
    const sides = this.quotientOf(value);
    if (!sides)
      return this.body.isWhole(value.expression) ? value : new Scalar(math(name, value.expression));
    const [a, b] = sides;
    this.requireDivisor(b);
    const isPlain = this.proves(0, '<=', a) && this.proves(0, '<', b);
    const most = Math.ceil(magnitude(a.bounds) / Math.max(b.bounds[0], 1));
    const raised =
      name === 'ceil' ? this.arithmetic('+', a, this.arithmetic('-', b, scalar(1))) : a;
    const quotient =
      (isPlain || name === 'trunc') && isIndex(raised)
        ? binary('/', raised.expression, b.expression)
        : convert('index', math(name, value.expression));
    const result = this.guarded('quotient', quotient, [isPlain ? 0 : -most, most], a);
    if (!isPlain) return result;
    const isFixed = name !== 'ceil' && b.expression.kind === 'literal';
    const covered = isFixed ? binary('*', b.expression, result.expression) : result.expression;
    this.body.knowledge.assume([compare(covered, '<=', a.expression)]);
    return result;
  }

  private remainder(a: Scalar, b: Scalar): Scalar {
    if (!isIndex(a) || !isIndex(b) || isLiteral(b.expression, 0))
      return new Scalar(binary('%', real(a), real(b)));
    this.requireDivisor(b);
    const most = Math.min(magnitude(a.bounds), magnitude(b.bounds) - 1);
    const bounds: Bounds = [this.proves(0, '<=', a) ? 0 : -most, most];
    const rest = this.guarded('rest', binary('%', a.expression, b.expression), bounds, b);
    if (this.proves(0, '<', b))
      this.body.knowledge.assume([
        compare(rest.expression, '<', b.expression),
        compare(0, '<', binary('+', rest.expression, b.expression)),
      ]);
    return rest;
  }

  private power(a: Scalar, b: Scalar): Scalar {
    if (isLiteral(b.expression, 1)) return numberOf(a);
    if (!isLiteral(b.expression, 2)) return new Scalar(math('pow', real(a), real(b)));
    const base = this.body.hold(a, 'base');
    return this.arithmetic('*', base, base);
  }

  private bits(name: Binary['operator'] | '^' | '>>>' | 'imul', a: Scalar, b: Scalar): Scalar {
    const [x, y] = [a.expression, b.expression];
    if (name === '&' || name === '|') return bitwise(name, a, b);
    if (name === '^') return bitwise(name, this.body.hold(a), this.body.hold(b));
    if (name === 'imul') {
      // Each half of the product is exact on every target.
      const [p, q] = [this.body.hold(a).expression, this.body.hold(b).expression];
      const high = binary('<<', binary('*', p, binary('>>', q, index(16))), index(16));
      const low = binary('*', p, binary('&', q, index(0xffff)));
      return new Scalar(binary('<<', binary('+', high, low), index(0)), INT32);
    }
    const count = y.kind === 'literal' ? index(y.value & 31) : binary('&', y, index(31));
    const [low, high] = a.bounds ?? INT32;
    if (name === '<<') return new Scalar(binary(name, x, count), INT32);
    if (name === '>>' || low >= 0) {
      const bounds: Bounds =
        count.kind === 'literal'
          ? [low >> count.value, high >> count.value]
          : [Math.min(low, 0), Math.max(high, 0)];
      return new Scalar(isLiteral(count, 0) ? x : binary('>>', x, count), bounds);
    }
    // The sign bit counts 2^32 more, of which the shift leaves a part.
    const held = this.body.hold(a).expression;
    const by = this.body.hold(new Scalar(count, [0, 31])).expression;
    const sign =
      by.kind === 'literal'
        ? index(2 ** (32 - by.value))
        : convert('index', math('pow', f64(2), convert('f64', binary('-', index(32), by))));
    const moved = isLiteral(by, 0) ? held : binary('>>', held, by);
    const most = 2 ** (32 - (by.kind === 'literal' ? by.value : 0)) - 1;
    const unsigned = binary('+', moved, select([compare(held, '<', 0)], sign, 0));
    return this.body.snapshot('bits', new Scalar(unsigned, [0, most]));
  }

  private extreme(name: 'min' | 'max', a: Scalar, b: Scalar): Scalar {
    if (isLiteral(a.expression, name === 'min' ? Infinity : -Infinity)) return numberOf(b);
    const [p, q] = [a.expression, b.expression];
    if (p.kind === 'literal' && q.kind === 'literal') return scalar(Math[name](p.value, q.value));
    if (this.proves(a, '<=', b)) return numberOf(name === 'min' ? a : b);
    if (isIndex(a) && isIndex(b)) return this.noted(operate(`Math.${name}`, [a, b]) as Scalar);
    return operate(`Math.${name}`, [this.body.hold(a), this.body.hold(b)]) as Scalar;
  }

  private signed(name: 'abs' | 'sign', a: Whole): Scalar {
    if (name === 'sign') return this.extreme('max', this.extreme('min', a, scalar(1)), scalar(-1));
    if (this.proves(0, '<=', a)) return numberOf(a);
    const x = this.body.hold(a).expression;
    return new Scalar(binary('max', x, binary('-', index(0), x)), [0, magnitude(a.bounds)]);
  }
}
