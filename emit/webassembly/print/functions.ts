// exp, log and tanh on vectors, by the methods that eggwright_math.hpp explains.
import type { ElementType } from '../../loops/program.js';
import type { Frame } from './frame.js';
import { bytesOf, type Code, filled, fused, i32, op, packed, SHAPES } from './instructions.js';

const FORMATS = {
  f32: {
    ...{ digits: 23, bias: 127, least: -104, most: 89, expTerms: 6, logTerms: 4 },
    ln2: [0.693145751953125, 1.42860682e-6],
  },
  f64: {
    ...{ digits: 52, bias: 1023, least: -746, most: 710, expTerms: 12, logTerms: 10 },
    ln2: [0.6931471803691238, 1.9082149292705877e-10],
  },
};

/** Adding it rounds a small number half to even, and leaves that in the lowest bits. */
export const rounderOf = (type: ElementType): number => 1.5 * 2 ** FORMATS[type].digits;

const factorial = (n: number): number => (n > 1 ? n * factorial(n - 1) : 1);

export type VectorFunction = 'exp' | 'log' | 'tanh';

export const isVectorFunction = (name: string): name is VectorFunction =>
  name === 'exp' || name === 'log' || name === 'tanh';

/** The operations on vectors of one type. `keep` computes a value once. */
class Formulas {
  private readonly format;

  constructor(
    private readonly type: ElementType,
    private readonly keep: (value: Code) => Code,
  ) {
    this.format = FORMATS[type];
  }

  exp(x: Code): Code {
    const { least, most } = this.format;
    const clamped = this.real('pmin', this.real('pmax', x, this.all(least)), this.all(most));
    const { rest, exponent } = this.exponential(clamped, 2);
    const half = this.keep(this.bits('shr_u', exponent, i32(1)));
    const powers = [half, this.bits('sub', exponent, half)].map((it) => this.power(it));
    return powers.reduce((a, b) => this.real('mul', a, b), this.real('add', rest, this.all(1)));
  }

  tanh(given: Code): Code {
    const x = this.keep(given);
    const size = this.keep(this.real('abs', x));
    const twice = this.real('pmin', this.real('add', size, size), this.all(40));
    const { rest, exponent } = this.exponential(twice, 1);
    const scale = this.keep(this.power(exponent));
    const m = this.keep(fused(this.type, scale, rest, this.real('sub', scale, this.all(1))));
    const result = this.real('div', m, this.real('add', m, this.all(2)));
    return op('v128.or', result, op('v128.xor', x, size));
  }

  log(given: Code): Code {
    const { type, keep } = this;
    const { digits, bias, logTerms, ln2 } = this.format;
    const x = keep(given);
    const pick = (test: Code, yes: Code, no: Code): Code => op('v128.bitselect', yes, no, test);
    const is = (name: string, value: number): Code => this.real(name, x, this.all(value));
    const isTiny = keep(is('lt', 2 ** (1 - bias)));
    const normal = pick(isTiny, this.real('mul', x, this.all(2 ** (digits + 2))), x);
    const [root, rounder] = [this.all(Math.SQRT1_2), rounderOf(type)];
    const moved = keep(this.bits('add', normal, this.bits('sub', this.all(1), root)));
    const biased = this.bits('add', this.bits('shr_u', moved, i32(digits)), this.all(rounder));
    const zero = pick(isTiny, this.all(rounder + bias + digits + 2), this.all(rounder + bias));
    const n = keep(this.real('sub', biased, zero));
    const fraction = op('v128.and', moved, this.whole(2 ** digits - 1));
    const f = keep(this.real('sub', this.bits('add', fraction, root), this.all(1)));
    const s = keep(this.real('div', f, this.real('add', f, this.all(2))));
    const z = keep(this.real('mul', s, s));
    const half = keep(this.real('mul', this.real('mul', f, f), this.all(0.5)));
    const terms = Array.from({ length: logTerms }, (_, k) => 2 / (2 * k + 3));
    const tail = fused(type, z, this.series(z, terms), half);
    const small = fused(type, s, tail, this.real('mul', n, this.all(ln2[1])));
    const rest = this.real('sub', f, this.real('sub', half, small));
    const regular = pick(is('lt', Infinity), fused(type, n, this.all(ln2[0]), rest), x);
    return pick(is('le', 0), pick(is('eq', 0), this.all(-Infinity), this.all(NaN)), regular);
  }

  /** e^x = 2^n (1 + rest), and `exponent` is n with so many biases. */
  private exponential(given: Code, biases: number): { rest: Code; exponent: Code } {
    const { type, keep } = this;
    const { bias, expTerms, ln2 } = this.format;
    const [x, rounder] = [keep(given), rounderOf(type)];
    const shifted = keep(fused(type, x, this.all(Math.LOG2E), this.all(rounder)));
    const n = keep(this.real('sub', shifted, this.all(rounder)));
    const r = keep(ln2.reduce((left, part) => fused(type, n, this.all(-part), left), x));
    const terms = Array.from({ length: expTerms }, (_, k) => 1 / factorial(k + 2));
    return {
      rest: keep(fused(type, this.real('mul', r, r), this.series(r, terms), r)),
      exponent: keep(this.bits('sub', shifted, this.all(rounder - biases * bias))),
    };
  }

  /** In pairs of terms, which halves the chain of dependent operations. There is an even number. */
  private series(x: Code, terms: readonly number[]): Code {
    const square = this.keep(this.real('mul', x, x));
    return terms
      .flatMap((it, k) =>
        k % 2 ? [fused(this.type, x, this.all(it), this.all(terms[k - 1]))] : [],
      )
      .reduceRight((later, pair) => fused(this.type, square, later, pair));
  }

  private power(exponent: Code): Code {
    return this.bits('shl', exponent, i32(this.format.digits));
  }

  private all(value: number): Code {
    return filled(this.type, value);
  }

  private whole(value: number): Code {
    const lanes =
      this.type === 'f32'
        ? new Int32Array(4).fill(value)
        : new BigInt64Array(2).fill(BigInt(value));
    return [op('v128.const'), bytesOf(lanes)];
  }

  private real(name: string, ...operands: Code[]): Code {
    return packed(this.type, name, ...operands);
  }

  private bits(name: string, ...operands: Code[]): Code {
    return op(`${SHAPES[this.type].bits}.${name}`, ...operands);
  }
}

export const vectorFunction = (
  name: VectorFunction,
  type: ElementType,
  x: Code,
  frame: Frame,
): Code => frame.holding((hold) => new Formulas(type, (value) => hold('v128', value))[name](x));
