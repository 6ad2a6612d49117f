// JavaScript's operators and roundings, in the few operations that a pipeline has. Where C would
// give something else for a NaN, an infinity or -0, the formula gives what JavaScript gives.
import { match } from 'ts-pattern';
import type { Pipeline, UnaryOperator } from '../pipeline.js';
import { type Operand, type Rounding, type Term, Terms, valueOf } from './terms.js';

/** The operators that are one node, and so stay in the pipeline even on scalars. */
const NODES = new Map<string, '+' | '-' | '*' | '/' | UnaryOperator>([
  ...(['+', '-', '*', '/'] as const).map((op) => [op, op] as const),
  ...(['abs', 'exp', 'floor', 'sqrt', 'trunc'] as const).map((op) => [`Math.${op}`, op] as const),
  ['unary -', 'negate'],
]);

const isPowerOfTwo = (value: number): boolean =>
  value >= 1 && value <= 2 ** 31 && value === 2 ** Math.round(Math.log2(value));

export class Formulas extends Terms {
  constructor(readonly precision: Pipeline['precision']) {
    super();
  }

  /** Gives nothing if no pipeline can compute it. */
  apply(operator: string, operands: readonly Term[]): Term | undefined {
    const [a, b = this.of(NaN)] = operands;
    const op = NODES.get(operator);
    if (op) return operator.length === 1 ? this.make({ op }, a, b) : this.make({ op }, a);
    if (operator === 'unary +') return a;
    if (!operands.some(({ varies }) => varies))
      return this.make({ op: 'host', operator }, ...operands);
    const count = valueOf(b) ?? NaN;
    const isShift = Number.isInteger(count) && count >= 0 && count < 32;
    switch (operator) {
      case '**':
      case 'Math.pow':
        return this.power(a, b);
      case 'Math.max':
      case 'Math.min':
        return operands.reduce((x, y) => this.extreme(x, y, operator === 'Math.max'));
      case 'Math.ceil':
        return this.ceil(a);
      case 'Math.round': {
        const up = this.ceil(a);
        return this.select(a, '<', this.minus(up, 0.5), this.minus(up, 1), up);
      }
      case 'Math.sign':
        return this.select(0, '<', a, 1, this.select(a, '<', 0, -1, a));
      case 'Math.fround':
        return this.rounded(a, 'f32');
      case 'Math.hypot':
        return this.hypotenuse(operands);
      case '%':
        return isPowerOfTwo(count) ? this.remainder(a, count) : undefined;
      case 'unary ~':
        return this.minus(-1, this.toInteger(a));
      case '|':
        if (valueOf(a) === 0) return this.toInteger(b);
        return count === 0 ? this.toInteger(a) : undefined;
      case '>>':
        return isShift ? this.floor(this.times(this.toInteger(a), 2 ** -count)) : undefined;
      case '&':
        if (a.head.op === 'constant') return this.apply('&', [b, a]);
        return isPowerOfTwo(count + 1) ? this.lowBits(a, count + 1) : undefined;
      default:
        return undefined;
    }
  }

  /** Stays one term until `expand`, since a store often does the rounding for nothing. */
  rounded(value: Term, rounding: Rounding | undefined): Term {
    if (!rounding || (rounding === 'f32' && this.precision === 'f32')) return value;
    return this.make({ op: 'round', rounding }, value);
  }

  expand(value: Term, rounding: Rounding): Term {
    /** Adding a large number drops the low bits, with ties to even. */
    const nearest = (large: number): Term => this.minus(this.plus(value, large), large);
    return match(rounding)
      .with('wrapped', () => this.lowBits(value, 256))
      .with('clamped', () => {
        const whole = nearest(this.precision === 'f32' ? 2 ** 23 : 2 ** 52);
        return this.select(0, '<', value, this.select(value, '<', 255, whole, 255), 0);
      })
      .with('f32', () => {
        // Veltkamp's splitting. Its one product is exact, so a fused multiply-add changes nothing.
        const scaled = this.plus(value, this.times(value, 2 ** 29));
        const normal = this.plus(this.minus(value, scaled), scaled);
        const tiny = nearest(1.5 * 2 ** -97);
        const signed = this.select(tiny, '==', 0, this.times(value, 0), tiny);
        const size = this.abs(value);
        const finite = this.select(size, '<', 2 ** -126, signed, normal);
        return this.select(size, '<', 2 ** 128 - 2 ** 103, finite, this.times(value, Infinity));
      })
      .exhaustive();
  }

  isFinite(a: Term): Term {
    return this.select(this.abs(a), '<', Infinity, 1, 0);
  }

  abs(a: Term): Term {
    return this.make({ op: 'abs' }, a);
  }

  plus(a: Operand, b: Operand): Term {
    return this.make({ op: '+' }, a, b);
  }

  times(a: Operand, b: Operand): Term {
    return this.make({ op: '*' }, a, b);
  }

  private minus(a: Operand, b: Operand): Term {
    return this.make({ op: '-' }, a, b);
  }

  private negate(a: Term): Term {
    return this.make({ op: 'negate' }, a);
  }

  private floor(a: Term): Term {
    return this.make({ op: 'floor' }, a);
  }

  private ceil(a: Term): Term {
    return this.negate(this.floor(this.negate(a)));
  }

  private power(base: Term, exponent: Term): Term {
    const known = valueOf(exponent);
    if (known === 2) return this.times(base, base);
    // A compiler would take the square root, which differs at -0 and -Infinity.
    if (known === 0.5) {
      const root = this.make({ op: 'sqrt' }, this.plus(base, 0));
      return this.select(base, '==', -Infinity, Infinity, root);
    }
    const power = this.make({ op: '^' }, base, exponent);
    // C has 1 for 1 ** NaN and (±1) ** ±Infinity.
    const ofOne = this.choose(this.isFinite(exponent), power, NaN);
    return this.select(this.abs(base), '==', 1, ofOne, power);
  }

  private extreme(a: Term, b: Term, isMaximum: boolean): Term {
    if (valueOf(a) !== undefined && valueOf(b) === undefined) return this.extreme(b, a, isMaximum);
    const beats = (x: Term, y: Term, otherwise: Term, comparison: '<' | '<=' = '<'): Term =>
      isMaximum
        ? this.select(y, comparison, x, x, otherwise)
        : this.select(x, comparison, y, x, otherwise);
    const bound = valueOf(b) ?? NaN;
    if (!Number.isNaN(bound))
      return beats(b, a, a, Object.is(bound, isMaximum ? 0 : -0) ? '<=' : '<');
    // The mean of equal numbers is that number. It also spreads a NaN, and puts 0 above -0.
    const mean = this.plus(this.times(a, 0.5), this.times(b, 0.5));
    // Not by negating a mean: compilers fold that into a multiply-add, which loses the sign of 0.
    const least = this.select(mean, '==', 0, this.times(mean, this.times(a, b)), mean);
    return beats(a, b, beats(b, a, isMaximum ? mean : least));
  }

  /** Scaled by the longest side, so that no square overflows. */
  private hypotenuse(operands: readonly Term[]): Term {
    const sides = operands.map((side) => this.abs(side));
    const longest = sides.reduce((a, b) => this.select(a, '<', b, b, a), this.of(0));
    const scale = this.select(longest, '==', 0, 1, longest);
    const scaled = sides.map((side) => this.make({ op: '/' }, side, scale));
    const sum = scaled.map((side) => this.times(side, side)).reduce((a, b) => this.plus(a, b));
    const root = this.make({ op: 'sqrt' }, sum);
    return this.select(longest, '==', Infinity, Infinity, this.times(root, scale));
  }

  /** From 0 up to a power of two, and NaN for an infinity. */
  private modulo(a: Term, modulus: number): Term {
    return this.minus(a, this.times(this.floor(this.times(a, 1 / modulus)), modulus));
  }

  private remainder(a: Term, modulus: number): Term {
    const size = this.modulo(this.abs(a), modulus);
    return this.select(0, '<', a, size, this.select(a, '<', 0, this.negate(size), a));
  }

  private lowBits(a: Term, modulus: number): Term {
    const bits = this.modulo(this.make({ op: 'trunc' }, a), modulus);
    return this.select(0, '<', bits, bits, 0);
  }

  /** As `a | 0`. */
  private toInteger(a: Term): Term {
    const bits = this.lowBits(a, 2 ** 32);
    const wrapped = this.select(bits, '<', 2 ** 31, bits, this.minus(bits, 2 ** 32));
    if (this.precision === 'f64') return wrapped;
    // Single precision cannot hold 2^32 - 1, by which -1 would come.
    const whole = this.plus(this.make({ op: 'trunc' }, a), 0);
    return this.select(this.abs(a), '<', 2 ** 31, whole, wrapped);
  }
}
