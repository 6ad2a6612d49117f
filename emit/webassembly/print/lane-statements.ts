// Declarations and assignments of a vector loop, for several passes at once.
import { assign, binary } from '../../loops/build.js';
import { isReal, typeOf } from '../../loops/inspect.js';
import type {
  Assignment,
  Element,
  ElementType,
  Expression,
  Let,
  Variable,
} from '../../loops/program.js';
import { rounderOf } from './functions.js';
import {
  access,
  type Code,
  extract,
  filled,
  fused,
  get,
  op,
  packed,
  set,
  SHAPES,
  shuffle,
} from './instructions.js';
import { type Lanes, upTo } from './lanes.js';
import type { Scalars } from './scalars.js';

export const storedBy = ({ target, operator, value }: Assignment): Expression =>
  operator === '=' ? value : binary('+', target, value);

export function scalarAssignment(it: Assignment, scalars: Scalars): Code {
  const [{ target }, value] = [it, scalars.value(storedBy(it))];
  return target.kind === 'variable'
    ? set(scalars.frame.slotOf(target), value)
    : access(`${target.array.type}.store`, scalars.address(target), value);
}

export class LaneStatements {
  constructor(
    private readonly lanes: Lanes,
    private readonly scalars: Scalars,
  ) {}

  /** Nothing, if the variable has a stride, and so needs only its first lane. */
  declaration({ variable, value }: Let): Code | undefined {
    if (this.lanes.strides.of(variable) !== undefined) return undefined;
    this.lanes.declare(variable);
    return this.assignment(assign(variable, '=', value));
  }

  assignment(it: Assignment): Code {
    const { lanes, scalars } = this;
    const { target, value } = it;
    const type = typeOf(target);
    if (type === 'f32' || type === 'f64')
      return lanes.sharing(value, () =>
        lanes.registersOf(type).map((n) => this.put(target, type, n, this.result(it, type, n))),
      );
    if (type === 'u8' && lanes.isContiguous(target) && value.kind === 'convert')
      if (isReal(typeOf(value.value))) return this.putBytes(target, value.value);
    return upTo(lanes.count).map((lane) => {
      const own = lanes.lane(target, lane) as Assignment['target'];
      return scalarAssignment({ ...it, target: own, value: lanes.lane(value, lane) }, scalars);
    });
  }

  /** Runs code in which each lane adds to its own part of these variables from outside the loop. */
  summing(sums: readonly Variable[], make: () => Code): Code {
    const { lanes, scalars } = this;
    const parts = sums.filter(({ type }) => isReal(type));
    const before = parts.map((sum) => {
      lanes.declare(sum);
      return lanes.registers.get(sum)?.map((it) => set(it, filled(sum.type as ElementType, -0)));
    });
    const after = parts.map((sum) =>
      scalars.frame.holding((hold) => {
        const type = sum.type as ElementType;
        const registers = lanes.registersOf(type).map((n) => lanes.register(sum, n));
        const vector = hold(
          'v128',
          registers.reduce((a, b) => packed(type, 'add', a, b)),
        );
        const each = upTo(SHAPES[type].width).map((lane) => extract(type, vector, lane));
        const total = each.reduce((a, b) => op(`${type}.add`, a, b));
        const slot = scalars.frame.slotOf(sum);
        return set(slot, op(`${type}.add`, get(slot), total));
      }),
    );
    return [before.map((code) => code ?? []), make(), after];
  }

  /** Only an accumulation is fused, so that all other arithmetic is rounded as JavaScript's is. */
  private result(it: Assignment, type: ElementType, n: number): Code {
    const { target, operator, value } = it;
    const isRelaxed = operator === '+=' && this.scalars.frame.module.isRelaxed;
    const operands =
      isRelaxed && value.kind === 'binary' && value.operator === '*'
        ? [value.left, value.right, target]
        : operator === '=' && value.kind === 'math' && value.name === 'multiplyAdd'
          ? value.operands
          : [];
    if (operands[2] !== target) return this.lanes.register(storedBy(it), n);
    const [a, b, c] = operands.map((operand) => this.lanes.register(operand, n));
    return fused(type, a, b, c);
  }

  private put(target: Assignment['target'], type: ElementType, n: number, value: Code): Code {
    const { lanes } = this;
    const { width } = SHAPES[type];
    if (target.kind === 'variable') return set(lanes.registers.get(target)?.[n] ?? NaN, value);
    if (lanes.isContiguous(target))
      return access('v128.store', lanes.address(target, n * width), value);
    return this.scalars.frame.holding((hold) => {
      const [vector, name] = [hold('v128', value), `v128.store${type.slice(1)}_lane`];
      return upTo(width).map((lane) => [
        access(name, lanes.address(target, n * width + lane), vector),
        lane,
      ]);
    });
  }

  private putBytes(target: Element, value: Expression): Code {
    const { lanes } = this;
    const type = typeOf(value) as ElementType;
    const { width } = SHAPES[type];
    const lowest = upTo(width).map((lane) => (16 * lane) / width);
    return lanes.registersOf(type).map((n) =>
      this.scalars.frame.holding((hold) => {
        // In this order of the operands, a NaN gives 0.
        const positive = packed(type, 'pmax', filled(type, 0), lanes.register(value, n));
        const clamped = packed(type, 'pmin', positive, filled(type, 255));
        const rounded = hold('v128', packed(type, 'add', clamped, filled(type, rounderOf(type))));
        const bytes = shuffle(rounded, rounded, lowest);
        return [access(`v128.store${8 * width}_lane`, lanes.address(target, n * width), bytes), 0];
      }),
    );
  }
}
