// Loads and stores, with their guards. A guard that every pass of a counted loop meets, on a subscript
// that is affine in the counter, is checked before the loop on the first and last pass instead.
import {
  assign,
  compare,
  convert,
  element,
  index,
  minus,
  plus,
  quotient,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { ArrayType, Comparison, Element, Expression } from '../../../emit/loops/program.js';
import { refuse, refuseKey, type Value } from '../../../emit/reader/index.js';
import {
  bitwise,
  type Bounds,
  ELEMENT_BOUNDS,
  f64,
  INT32,
  real,
  Scalar,
  scalar,
} from '../../../emit/reader/scalars.js';
import { allExpressions, allStatements, isLiteral, madeBy } from '../../../emit/tasks/inspect.js';
import type {
  Access,
  CountedLoop,
  Fail,
  TaskStatement,
  View,
} from '../../../emit/tasks/program.js';
import type { Body } from './body.js';
import type { StatementFlow } from './flow.js';
import { combine, expressionOf, type Linear } from './knowledge.js';
import type { Numbers } from './numbers.js';
import { asScalar, Indexed, mistake, settled, type Storage } from './values.js';

/** The bounds of an extent. */
export const EXTENT: Bounds = [1, INT32[1]];
export const EXTENT_OR_EMPTY: Bounds = [0, INT32[1]];

const AXES = [['length'], ['rows', 'columns']];

/** One side of the check of a subscript, which is made only if all of `given` hold. */
interface Guard {
  readonly given: readonly Comparison[];
  readonly side: 'low' | 'high';
  readonly subscript: Expression;
  readonly storage: Storage;
  readonly axis: number;
}

const comparisonOf = ({ side, subscript, storage, axis }: Guard): Comparison =>
  side === 'low'
    ? compare(0, '<=', subscript)
    : compare(subscript, '<', storage.shape[axis].expression);

const messageOf = ({ name, shape }: Storage, axis: number, at: Expression): Fail['message'] => [
  'the subscript ',
  at,
  ` is outside ${shape.length > 1 ? `axis ${axis} of ` : ''}${name}, whose extent is `,
  shape[axis].expression,
];

export function makeView(name: string, access: Access, rank: number, type: ArrayType): View {
  const axes = Array.from({ length: rank }, (_, axis) => axis);
  return {
    kind: 'view',
    name,
    access,
    elements: { kind: 'array', name, type, writable: access !== 'read' },
    shape: axes.map((axis) => variable(`${name}_${AXES[rank - 1]?.[axis] ?? `extent${axis}`}`)),
    start: axes.map((axis) => variable(`${name}_start${axis}`)),
    strides: axes.slice(0, -1).map((axis) => variable(`${name}_stride${axis}`)),
  };
}

export class Memory {
  private readonly guards = new Map<TaskStatement, readonly Guard[]>();
  /** Real subscripts as indices. One is in scope while the fact that came with it is known. */
  private readonly converted = new Map<Scalar, { readonly at: Scalar; readonly fact?: Linear }>();

  constructor(
    private readonly body: Body,
    private readonly numbers: Numbers,
    private readonly flow: StatementFlow,
  ) {}

  block(view: View, mayBeEmpty: boolean): Indexed {
    const { body } = this;
    const start = view.start.map((first) => body.fixed(first, [0, INT32[1]]));
    return new Indexed({
      name: view.name,
      access: view.access,
      elements: view.elements,
      shape: view.shape.map((extent) => body.fixed(extent, mayBeEmpty ? EXTENT_OR_EMPTY : EXTENT)),
      strides: [...view.strides.map((stride) => new Scalar(stride)), scalar(1)],
      bounds: ELEMENT_BOUNDS[view.elements.type],
      block: { view, start, isHandedOn: this.flow.cell(false, `${view.name}_handed_on`) },
    });
  }

  get(object: Indexed, key: Value): Value {
    const { storage, subscripts } = object;
    if (key === 'length') return settled(storage.shape[subscripts.length]);
    if (storage.block && subscripts.length === 0 && (key === 'shape' || key === 'start'))
      return key === 'shape' ? storage.shape : storage.block.start;
    this.checkKey(object, key);
    if (subscripts.length + 1 < storage.shape.length)
      return new Indexed(storage, [...subscripts, key]);
    this.checkAccess(storage, 'loads from', 'write');
    const loaded = this.element(storage, [...subscripts, key]);
    const value = new Scalar(convert(storage.bounds ? 'index' : 'f64', loaded), storage.bounds);
    return this.body.snapshot(`${storage.name}_value`, value, storage.access === 'constant');
  }

  set(object: Indexed, key: Value, value: Value): void {
    const { storage, subscripts } = object;
    if (storage.access === 'constant' || typeof key === 'string')
      refuse(`this change to ${object.description}`);
    this.checkKey(object, key);
    this.checkAccess(storage, 'stores to', 'read');
    if (subscripts.length + 1 < storage.shape.length)
      mistake(
        `${storage.name} has rank ${storage.shape.length}, so a store needs as many subscripts`,
      );
    const target = this.element(storage, [...subscripts, key]);
    this.body.emit(assign(target, '=', this.stored(storage.elements.type, scalar(value))));
  }

  /** What a typed array makes of a value. */
  stored(type: ArrayType, value: Scalar): Expression {
    if (type === 'f64' || type === 'f32') return convert(type, real(value));
    const whole = this.numbers.toInt32(value);
    const fits = type === 'i32' || (whole.bounds && whole.bounds[0] >= 0 && whole.bounds[1] < 256);
    return convert(type, (fits ? whole : bitwise('&', whole, scalar(255))).expression);
  }

  checkAccess({ name, access, block }: Storage, verb: string, barred: Access): void {
    if (access === barred || access === 'pass')
      mistake(
        `it ${verb} ${name}, which it takes with ${access === 'pass' ? 'passes' : `${access}s`}()`,
      );
    const isHandedOn = block && this.flow.read(block.isHandedOn, name);
    if (isHandedOn)
      this.body.require(
        [compare(asScalar(isHandedOn).expression, '==', 0)],
        [`it ${verb} ${name}, which it has handed on to an event`],
      );
  }

  /** Emits a counted loop, after those of its guards that can be hoisted. */
  emitLoop(loop: CountedLoop): void {
    if (this.body.revised) return this.body.emit(loop);
    const inner = allStatements(loop.body);
    const labels = new Set(inner.flatMap((it) => (it.kind === 'labelled' ? it.label : [])));
    // Some passes may then never run, and a user's own failure says more than a guard's.
    if (inner.some((it) => it.kind === 'fail' || (it.kind === 'leave' && !labels.has(it.label))))
      return this.body.emit(loop);
    const changing = new Set([loop.counter, ...inner.flatMap(madeBy)]);
    const hoisted: Guard[] = [];
    const body = loop.body.filter((statement) => {
      const moved = this.guards.get(statement)?.map((guard) => this.before(loop, guard, changing));
      if (!moved?.every((guard) => guard !== undefined)) return true;
      hoisted.push(...moved);
      return false;
    });
    for (const guard of hoisted)
      if (!hoisted.some((other) => this.isStricter(other, guard))) this.emitHoisted(guard);
    this.body.emit({ ...loop, body });
  }

  /** The guard for the pass that comes nearest to failing it. */
  private before(
    loop: CountedLoop,
    guard: Guard,
    changing: ReadonlySet<object>,
  ): Guard | undefined {
    const { knowledge } = this.body;
    const { counter, start, end, step } = loop;
    const isFixed = (expression: Expression): boolean =>
      !allExpressions(expression).some((part) => changing.has(part));
    const form = knowledge.linear(guard.subscript);
    const weight = [...form.terms].find(([atom]) => atom.expression === counter)?.[1] ?? 0;
    const rest = combine(form, -weight, knowledge.linear(counter));
    const given = guard.given.map(({ left, operator, right }) => {
      const [a, b] = [left, right].map((side) => expressionOf(knowledge.linear(side)));
      return compare(a, operator, b);
    });
    const others = [expressionOf(rest), guard.storage.shape[guard.axis].expression];
    if (![...others, ...given.flatMap(({ left, right }) => [left, right])].every(isFixed))
      return undefined;
    const last = isLiteral(step, 1)
      ? minus(end, 1)
      : plus(start, times(step, quotient(minus(minus(end, 1), start), step)));
    const pass = weight > 0 === (guard.side === 'high') ? last : start;
    const subscript = expressionOf(combine(rest, weight, knowledge.linear(pass)));
    return { ...guard, subscript, given: [compare(start, '<', end), ...given] };
  }

  private isStricter(a: Guard, b: Guard): boolean {
    if (a.storage !== b.storage || a.axis !== b.axis || a.side !== b.side) return false;
    if (a.given.length > 1) return false;
    const { knowledge } = this.body;
    const gap = combine(knowledge.linear(a.subscript), -1, knowledge.linear(b.subscript));
    return gap.terms.size === 0 && (a.side === 'high' ? gap.constant > 0 : gap.constant < 0);
  }

  private emitHoisted(hoisted: Guard): void {
    const { body } = this;
    const guard = { ...hoisted, given: hoisted.given.filter((it) => !body.knowledge.proves(it)) };
    const { facts } = body.knowledge;
    body.knowledge.assume(guard.given);
    const message = messageOf(guard.storage, guard.axis, guard.subscript);
    const [check] = body.nested(() => body.require([comparisonOf(guard)], message));
    if (guard.given.length > 0) body.knowledge.facts = facts;
    if (!check) return;
    const statement: TaskStatement =
      guard.given.length > 0
        ? { kind: 'if', when: guard.given, body: [check], otherwise: [] }
        : check;
    this.guards.set(statement, [guard]);
    body.emit(statement);
  }

  private checkKey(object: Indexed, key: Value): void {
    if (key instanceof Scalar && key.type !== 'number') refuseKey(object, 'a boolean');
    if (typeof key !== 'number' && !(key instanceof Scalar)) refuseKey(object, key);
  }

  private element(storage: Storage, subscripts: readonly Value[]): Element {
    const offset = subscripts.reduce<Expression>((sum, subscript, axis) => {
      const at = this.subscript(storage, axis, asScalar(subscript));
      return plus(sum, times(at.expression, storage.strides[axis].expression));
    }, index(0));
    return element(storage.elements, offset);
  }

  /** The subscript as an index, once it is known to lie within the axis. */
  subscript(storage: Storage, axis: number, given: Scalar): Scalar {
    const { body } = this;
    const earlier = this.converted.get(given);
    const at = earlier?.fact && body.knowledge.facts.includes(earlier.fact) ? earlier.at : given;
    const extent = storage.shape[axis];
    if (!at.bounds) {
      const held = body.hold(at, 'subscript');
      const x = held.expression;
      const inside = [compare(f64(0), '<=', x), compare(x, '<', real(extent))];
      const message = messageOf(storage, axis, x);
      const whole = this.numbers.converted(held, inside, [0, INT32[1]], message);
      if (x.kind === 'literal') return whole;
      body.knowledge.assume([compare(whole.expression, '<', extent.expression)]);
      this.converted.set(given, { at: whole, fact: body.knowledge.facts.at(-1) });
      return whole;
    }
    if (body.revised) return at;
    const open = (['low', 'high'] as const)
      .map((side): Guard => ({ given: [], side, subscript: at.expression, storage, axis }))
      .filter((guard) => !body.knowledge.proves(comparisonOf(guard)));
    const statement = body.require(open.map(comparisonOf), messageOf(storage, axis, at.expression));
    if (statement) this.guards.set(statement, open);
    return at;
  }
}
