// The value of `test ? a : b`, where either side may have emitted statements of its own.
import { assign, declare, literal, select, variable } from '../../../emit/loops/build.js';
import type { Expression, Variable } from '../../../emit/loops/program.js';
import { Callable, isList, Opaque, type Value } from '../../../emit/reader/index.js';
import { choose, conditionOf, isNumeric, real, Scalar } from '../../../emit/reader/scalars.js';
import { allExpressions, madeBy, typeOf } from '../../../emit/tasks/inspect.js';
import type { TaskStatement } from '../../../emit/tasks/program.js';
import type { Body } from './body.js';
import { substitute } from './tidy.js';
import { asScalar, Either, HeldEvent, Indexed, mapParts } from './values.js';

type Arm = TaskStatement[];

const declaredIn = (arm: Arm): Set<object> => new Set(arm.flatMap(madeBy));

/** Emits what must stand before the `if`, and adds to its arms, which the caller then emits. */
export class Join {
  constructor(
    private readonly body: Body,
    private readonly test: Scalar,
    private readonly arms: readonly [Arm, Arm],
  ) {}

  /** As one expression, if the arms only compute the two numbers. They are then left empty. */
  selection(a: Value, b: Value): Scalar | undefined {
    if (!isNumeric(a) || !isNumeric(b) || Object.is(a, b)) return undefined;
    const sides = [asScalar(a), asScalar(b)];
    const [yes, no] = sides.map((side, which) => this.inlined(side, this.arms[which]));
    if (!yes || !no) return undefined;
    const held = this.body.snapshot('choice', choose(this.test, yes, no)).expression as Variable;
    for (const arm of this.arms) arm.length = 0;
    return this.body.standFor(held, choose(this.test, sides[0], sides[1]));
  }

  values(a: Value, b: Value): Value {
    if (Object.is(a, b)) return a;
    if (isNumeric(a) && isNumeric(b)) return this.numbers(asScalar(a), asScalar(b));
    if (isList(a) && isList(b) && a.length === b.length)
      return a.map((part, place) => this.values(part, b[place]));
    if (a instanceof Map && b instanceof Map && a.size === b.size)
      if ([...a.keys()].every((key) => b.has(key)))
        return new Map([...a].map(([key, part]) => [key, this.values(part, b.get(key))]));
    return new Either(this.test, this.lifted(a, this.arms[0]), this.lifted(b, this.arms[1]));
  }

  private inlined({ expression, bounds, type }: Scalar, arm: Arm): Scalar | undefined {
    let result = expression;
    for (const it of arm.toReversed()) {
      if (it.kind !== 'let') return undefined;
      const uses = allExpressions(result).filter((part) => part === it.variable).length;
      if (uses > 1 && it.value.kind !== 'variable') return undefined;
      result = substitute(result, (name) => (name === it.variable ? it.value : undefined));
    }
    return new Scalar(result, bounds, type);
  }

  private numbers(a: Scalar, b: Scalar): Scalar {
    const chosen = choose(this.test, a, b);
    if (!this.isLocal(a, this.arms[0]) && !this.isLocal(b, this.arms[1]))
      return this.body.hold(chosen, 'choice');
    const [yes, no] = [a, b].map((side) => (chosen.bounds ? side.expression : real(side)));
    const held = this.outside(yes, this.arms[0]);
    this.arms[1].push(assign(held, '=', no));
    const meaning = select(conditionOf(this.test.expression), yes, no);
    return this.body.standFor(held, new Scalar(meaning, chosen.bounds, chosen.type));
  }

  /** A variable before the `if`, to which an arm gives this value. */
  private outside(value: Expression, arm: Arm): Variable {
    const held = variable('choice', typeOf(value));
    this.body.emit(declare(held, literal(held.type, 0)));
    arm.push(assign(held, '=', value));
    return held;
  }

  private isLocal({ expression }: Scalar, arm: Arm): boolean {
    const declared = declaredIn(arm);
    return allExpressions(expression).some((part) => declared.has(part));
  }

  /** The value as it is known after its arm. */
  private lifted(value: Value, arm: Arm): Value {
    if (arm.length === 0) return value;
    if (value instanceof Scalar && this.isLocal(value, arm)) {
      const held = this.outside(value.expression, arm);
      return this.body.fixed(held, value.bounds, this.body.isSize(value.expression), value.type);
    }
    if (value instanceof Callable) return new Opaque('a function that data chooses');
    const made =
      value instanceof Indexed ? value.storage.elements : value instanceof HeldEvent && value.event;
    if (made && declaredIn(arm).has(made))
      return new Opaque('a block, array or event beyond the branch that made it');
    return mapParts(value, (part) => this.lifted(part, arm));
  }
}
