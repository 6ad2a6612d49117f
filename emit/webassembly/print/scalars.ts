// Expressions, one value at a time. An index has 64 bits, and an address 32.
import { isReal, typeOf } from '../../loops/inspect.js';
import type {
  Binary,
  Comparison,
  Element,
  ElementType,
  Expression,
  Lookup,
  MathCall,
  ScalarType,
} from '../../loops/program.js';
import { element } from '../../loops/build.js';
import { JOB } from '../layout.js';
import { addressOf } from './address.js';
import { type Frame, JOB_POINTER } from './frame.js';
import { isVectorFunction, vectorFunction } from './functions.js';
import {
  access,
  type Address,
  call,
  choose,
  type Code,
  constant,
  extract,
  i32,
  op,
  packed,
  valueTypeOf,
} from './instructions.js';

/** The instruction for an operator or a function, on scalars and on vectors alike. */
export const INSTRUCTIONS: Readonly<Record<string, string | undefined>> = {
  ...{ '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', negate: 'neg' },
  ...{ '<': 'lt', '<=': 'le', '==': 'eq', '!=': 'ne' },
  ...Object.fromEntries('min max sqrt abs floor ceil trunc'.split(' ').map((it) => [it, it])),
};

const BITWISE: Record<string, string> = {
  '&': 'and',
  '|': 'or',
  '^': 'xor',
  '<<': 'shl',
  '>>': 'shr',
};

export const jobWord = (word: number): Address => ({ pointer: JOB_POINTER, offset: 4 * word });

/** The `min` or `max` of two vectors that is one instruction. As in C++, a NaN gives the right side. */
export const extreme = (type: ElementType, name: string, left: Code, right: Code): Code =>
  packed(type, `p${name}`, right, left);

export class Scalars {
  constructor(readonly frame: Frame) {}

  value(it: Expression): Code {
    switch (it.kind) {
      case 'literal':
        return constant(it.type, it.value);
      case 'variable':
        return this.frame.read(it);
      case 'threads':
        return op('i64.from_i32', access('i32.load', jobWord(JOB.threads)));
      case 'element':
        return access(`${it.array.type}.load`, this.address(it));
      case 'binary':
        return this.binary(it.operator, typeOf(it), this.value(it.left), this.value(it.right));
      case 'math':
        return this.math(it);
      case 'convert':
        return this.converted(typeOf(it.value), it.type, this.value(it.value));
      case 'select': {
        const [yes, no] = [this.value(it.yes), this.value(it.no)];
        return choose(this.test(it.when), yes, no, valueTypeOf(typeOf(it)));
      }
      case 'lookup':
        return this.lookUp(it);
    }
  }

  address(it: Element): Address {
    return addressOf(it, this.frame, (term) => this.value(term));
  }

  /** A comparison is made only if those before it hold. */
  test(when: readonly Comparison[]): Code {
    const each = when.map(({ operator, left, right }) => {
      const name = `${valueTypeOf(typeOf(left))}.${INSTRUCTIONS[operator]}`;
      return op(name, this.value(left), this.value(right));
    });
    return each.reduceRight((later, first) => choose(first, later, i32(0), 'i32'));
  }

  converted(from: ScalarType, to: ScalarType, value: Code): Code {
    const [given, wanted] = [valueTypeOf(from), valueTypeOf(to)];
    if (to !== 'u8' || from === to)
      return given === wanted ? value : op(`${wanted}.from_${given}`, value);
    if (isReal(from)) {
      const clamped = op(`${from}.min`, value, constant(from, 255));
      return op(`u32.from_${from}`, op(`${from}.nearest`, clamped));
    }
    const whole = this.converted(from, 'index', value);
    const positive = this.binary('max', 'index', whole, constant('index', 0));
    return op('i32.from_i64', this.binary('min', 'index', positive, constant('index', 255)));
  }

  private binary(operator: Binary['operator'], type: ScalarType, left: Code, right: Code): Code {
    if (operator in BITWISE) {
      const words = [left, right].map((side) => op('i32.from_i64', side));
      return op('i64.from_i32', op(`i32.${BITWISE[operator]}`, ...words));
    }
    if (operator === '%')
      return isReal(type)
        ? this.imported('remainder', type, [left, right])
        : op('i64.rem', left, right);
    if (operator !== 'min' && operator !== 'max')
      return op(`${valueTypeOf(type)}.${INSTRUCTIONS[operator]}`, left, right);
    if (type === 'f32' || type === 'f64') {
      const [a, b] = [left, right].map((side) => packed(type, 'splat', side));
      return extract(type, extreme(type, operator, a, b), 0);
    }
    return this.frame.holding((hold) => {
      const [a, b] = [hold('i64', left), hold('i64', right)];
      return op('select', a, b, op(operator === 'min' ? 'i64.lt' : 'i64.gt', a, b));
    });
  }

  private math(it: MathCall): Code {
    const [{ name }, type] = [it, typeOf(it) as ElementType];
    const operands = it.operands.map((operand) => this.value(operand));
    const [a, b, c] = operands;
    if (name === 'multiplyAdd') return op(`${type}.add`, op(`${type}.mul`, a, b), c);
    // The end of a row then gets the same digits as the rest of it.
    if (isVectorFunction(name))
      return extract(type, vectorFunction(name, type, packed(type, 'splat', a), this.frame), 0);
    const own = INSTRUCTIONS[name];
    return own ? op(`${type}.${own}`, ...operands) : this.imported(name, type, operands);
  }

  private imported(name: string, type: ScalarType, operands: readonly Code[]): Code {
    const doubles = operands.map((operand) => this.converted(type, 'f64', operand));
    return this.converted('f64', type, call(this.frame.module.imported(name), ...doubles));
  }

  private lookUp({ table, length, key }: Lookup): Code {
    const type = typeOf(key) as ElementType;
    return this.frame.holding((hold) => {
      const given = hold(type, this.value(key));
      const at = hold('i32', op(`i32.from_${type}`, given));
      const isWhole = op(`${type}.eq`, op(`${type}.from_i32`, at), given);
      const entry = this.value(element(table, this.frame.alias('index', op('i64.from_i32', at))));
      const isHit = op('i32.and', isWhole, op('i32.lt_u', at, i32(length)));
      return choose(isHit, this.converted(table.type, type, entry), constant(type, NaN), type);
    });
  }
}
