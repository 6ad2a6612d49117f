// Expressions of a vector loop, for several passes at once. Real values are held in registers of 128
// bits. Whatever has no instruction is computed a lane at a time, and put together.
import { plus, variable } from '../../loops/build.js';
import { allExpressions, isReal, mapOperands, operandsOf, typeOf } from '../../loops/inspect.js';
import type {
  Comparison,
  Convert,
  Element,
  ElementType,
  Expression,
  Select,
  Variable,
} from '../../loops/program.js';
import { isVectorFunction, vectorFunction } from './functions.js';
import {
  access,
  type Address,
  choose,
  type Code,
  extract,
  filled,
  get,
  i32,
  op,
  packed,
  SHAPES,
  shuffle,
} from './instructions.js';
import { extreme, INSTRUCTIONS, type Scalars } from './scalars.js';
import type { Strides } from './strides.js';

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, n) => n);

const [LOW_HALVES, HIGH_HALF] = [[...upTo(8), ...upTo(8).map((n) => 16 + n)], upTo(16).slice(8)];

const reads = (it: Expression): Element[] =>
  allExpressions(it).filter((part) => part.kind === 'element');

export class Lanes {
  /** The locals of real variables that differ between lanes. */
  readonly registers = new Map<Variable, readonly number[]>();
  /** Whole numbers with no stride have a variable for each lane. Those with one hold the first lane. */
  readonly copies = new Map<Variable, readonly Variable[]>();
  private readonly spread = new Map<Expression, Code>();

  constructor(
    readonly count: number,
    readonly strides: Strides,
    private readonly scalars: Scalars,
  ) {}

  registersOf(type: ElementType): number[] {
    return upTo(this.count / SHAPES[type].width);
  }

  /** Gives a variable with no stride a place for each lane. */
  declare(own: Variable): void {
    const { frame } = this.scalars;
    if (isReal(own.type)) {
      const locals = this.registersOf(own.type as ElementType).map(() => frame.local('v128'));
      return void this.registers.set(own, locals);
    }
    const copies = upTo(this.count).map(() => variable(own.name, own.type));
    copies.forEach((copy) => frame.declare(copy));
    this.copies.set(own, copies);
  }

  /** The expression of one lane. */
  lane(it: Expression, lane: number): Expression {
    const stride = this.strides.of(it);
    if (stride !== undefined) return stride === 0 ? it : plus(it, stride * lane);
    if (it.kind !== 'variable') return mapOperands(it, (operand) => this.lane(operand, lane));
    const locals = this.registers.get(it);
    if (!locals) return this.copies.get(it)?.[lane] ?? it;
    const type = it.type as ElementType;
    const { width } = SHAPES[type];
    const held = get(locals[Math.floor(lane / width)]);
    return this.scalars.frame.alias(type, extract(type, held, lane % width));
  }

  address(it: Element, lane: number): Address {
    return this.scalars.address({ ...it, index: this.lane(it.index, lane) });
  }

  isContiguous(it: Expression): it is Element {
    return it.kind === 'element' && this.strides.of(it.index) === 1;
  }

  /** One of the registers of a real value. */
  register(it: Expression, n: number): Code {
    const type = typeOf(it) as ElementType;
    if (it.kind === 'literal') return filled(type, it.value);
    if (this.strides.of(it) !== 0) return this.together(it, type, n) ?? this.apart(it, type, n);
    if (it.kind !== 'element') return packed(type, 'splat', this.scalars.value(it));
    return (
      this.spread.get(it) ?? access(`${SHAPES[type].real}.load_splat`, this.scalars.address(it))
    );
  }

  /** Code in which all registers of a value share the elements that are the same in every lane. */
  sharing(value: Expression, make: () => Code): Code {
    return this.scalars.frame.holding((hold) => {
      const visit = (it: Expression): void => {
        if (it.kind === 'select' || !isReal(typeOf(it))) return;
        if (this.strides.of(it) !== 0) operandsOf(it).forEach(visit);
        else if (it.kind === 'element') this.spread.set(it, hold('v128', this.register(it, 0)));
      };
      visit(value);
      const code = make();
      this.spread.clear();
      return code;
    });
  }

  private together(it: Expression, type: ElementType, n: number): Code | undefined {
    const all = (...operands: readonly Expression[]): Code[] =>
      operands.map((operand) => this.register(operand, n));
    switch (it.kind) {
      case 'variable':
        return get(this.registers.get(it)?.[n] ?? NaN);
      case 'element':
        return this.load(it, type, n * SHAPES[type].width);
      case 'binary': {
        const name = INSTRUCTIONS[it.operator];
        if (!name) return undefined;
        const [a, b] = all(it.left, it.right);
        return name === it.operator ? extreme(type, name, a, b) : packed(type, name, a, b);
      }
      case 'math': {
        const { name, operands } = it;
        if (isVectorFunction(name))
          return vectorFunction(name, type, all(...operands), this.scalars.frame);
        if (name !== 'multiplyAdd')
          return INSTRUCTIONS[name]
            ? packed(type, INSTRUCTIONS[name], all(...operands))
            : undefined;
        const [a, b, c] = all(...operands);
        return packed(type, 'add', packed(type, 'mul', a, b), c);
      }
      case 'convert':
        return this.converted(it, type, n);
      case 'select':
        return this.selected(it, type, n);
      default:
        return undefined;
    }
  }

  private load(it: Element, type: ElementType, first: number): Code {
    if (this.isContiguous(it)) return access('v128.load', this.address(it, first));
    const bits = type.slice(1);
    return upTo(SHAPES[type].width - 1).reduce<Code>(
      (vector, n) => [
        access(`v128.load${bits}_lane`, this.address(it, first + n + 1), vector),
        n + 1,
      ],
      access(`v128.load${bits}_zero`, this.address(it, first)),
    );
  }

  /** The operands of a function are still computed in vectors. Those of a choice may not be needed. */
  private apart(it: Expression, type: ElementType, n: number): Code {
    const { frame } = this.scalars;
    const { real, width } = SHAPES[type];
    return frame.holding((hold) => {
      const held = new Map<Expression, Code>();
      const inLane = (operand: Expression, lane: number): Expression => {
        if (typeOf(operand) !== type || it.kind === 'select')
          return this.lane(operand, n * width + lane);
        const vector = held.get(operand) ?? hold('v128', this.register(operand, n));
        held.set(operand, vector);
        return frame.alias(type, extract(type, vector, lane));
      };
      const lanes = upTo(width).map((lane) => mapOperands(it, (operand) => inLane(operand, lane)));
      return assembled(
        real,
        lanes.map((own) => this.scalars.value(own)),
      );
    });
  }

  private converted({ value }: Convert, type: ElementType, n: number): Code | undefined {
    const from = typeOf(value);
    if (from === type) return this.register(value, n);
    if (from === 'f64') {
      const [low, high] = [0, 1].map((half) => this.register(value, 2 * n + half));
      return shuffle(op('f32x4.from_f64x2', low), op('f32x4.from_f64x2', high), LOW_HALVES);
    }
    if (this.isContiguous(value)) {
      const address = this.address(value, n * SHAPES[type].width);
      if (from === 'f32') return op('f64x2.from_f32x4', access('v128.load64_zero', address));
      if (from === 'i32') return packed(type, 'from_i32x4', access('v128.load', address));
      const shorts = op('u16x8.from_u8x16', access('v128.load32_zero', address));
      return packed(type, 'from_i32x4', op('i32x4.from_u16x8', shorts));
    }
    if (from !== 'f32') return undefined;
    return this.scalars.frame.holding((hold) => {
      const floats = hold('v128', this.register(value, n >> 1));
      return op('f64x2.from_f32x4', n % 2 ? shuffle(floats, floats, HIGH_HALF) : floats);
    });
  }

  /** A side that reads arrays is computed only if some lane takes it: the others then read near by. */
  private selected(it: Select, type: ElementType, n: number): Code | undefined {
    const { when, yes, no } = it;
    if (this.strides.areUniform(when))
      return choose(this.scalars.test(when), this.register(yes, n), this.register(no, n), 'v128');
    const later = when.slice(1).flatMap(({ left, right }) => [left, right]);
    if (!later.every((side) => reads(side).length === 0)) return undefined;
    if (![yes, no, ...later].every((side) => this.isHarmless(side))) return undefined;
    return this.scalars.frame.holding((hold) => {
      const masks = when.map((comparison) => this.mask(comparison, type, n));
      const mask = hold(
        'v128',
        masks.reduce((a, b) => op('v128.and', a, b)),
      );
      const side = (value: Expression, takers: Code): Code =>
        reads(value).length === 0
          ? this.register(value, n)
          : choose(op('v128.any_true', takers), this.register(value, n), mask, 'v128');
      return op('v128.bitselect', side(yes, mask), side(no, op('v128.not', mask)), mask);
    });
  }

  /** Whether no lane can trap in it, given that one lane may compute it. */
  private isHarmless(side: Expression): boolean {
    return allExpressions(side).every((it) => {
      if (it.kind === 'element') return this.strides.of(it) === 0 || this.isContiguous(it);
      if (it.kind === 'select') return reads(it).length === 0;
      const divides = it.kind === 'binary' && (it.operator === '/' || it.operator === '%');
      return !divides || isReal(typeOf(it)) || it.right.kind === 'literal';
    });
  }

  private mask({ operator, left, right }: Comparison, type: ElementType, n: number): Code {
    const name = `${INSTRUCTIONS[operator]}`;
    if (typeOf(left) === type)
      return packed(type, name, this.register(left, n), this.register(right, n));
    const { bits, width } = SHAPES[type];
    const lanes = upTo(width).map((lane) => {
      const [a, b] = [left, right].map((side) => this.lane(side, n * width + lane));
      const word = op('i32.sub', i32(0), this.scalars.test([{ operator, left: a, right: b }]));
      return type === 'f64' ? op('i64.from_i32', word) : word;
    });
    return assembled(bits, lanes);
  }
}

const assembled = (shape: string, [first, ...others]: readonly Code[]): Code =>
  others.reduce<Code>(
    (vector, value, n) => [op(`${shape}.replace`, vector, value), n + 1],
    op(`${shape}.splat`, first),
  );
