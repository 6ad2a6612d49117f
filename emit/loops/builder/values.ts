// The values, variables and arrays that a body computes with. Each wraps a node of the form.
import * as build from '../build.js';
import { typeOf } from '../inspect.js';
import type {
  ArrayType,
  ArrayVariable,
  Assignment,
  Atomic,
  Binary,
  Comparison,
  Element,
  Expression,
  ScalarType,
} from '../program.js';
import { append, local, refuse } from './recording.js';

/** A number takes the type of what it meets, and alone is an `index`. */
export type Operand = Value | number;

/** A list holds if all of it does. A boolean is decided while the program is built. */
export type Condition = Comparison | boolean | readonly Condition[];

/** From `start`, or 0, up to below `end`. */
export interface Bounds {
  readonly start?: Operand;
  readonly end: Operand;
  readonly step?: number;
}

export function valueOf(given: Operand, type: ScalarType = 'index'): Value {
  if (given instanceof Value) return given;
  if (typeof given !== 'number')
    refuse(`a value or a number is needed, not ${'offset' in Object(given) ? 'an array' : given}`);
  if (type !== 'f64' && type !== 'f32' && !Number.isSafeInteger(given))
    refuse(`${given} is no ${type}; give the value the type 'f64' or 'f32'`);
  return new Value(build.literal(type, given), type);
}

/** The expression of an operand that must have this type. */
export function typed(given: Operand, type: ScalarType): Expression {
  const value = valueOf(given, type);
  if (value.type !== type)
    refuse(`an ${value.type} stands where an ${type} is needed; convert it with .to('${type}')`);
  return value.expression;
}

/** The comparisons that must all hold, or nothing if they never do. */
export function comparisonsOf(condition: Condition): Comparison[] | undefined {
  const parts = [condition as unknown].flat(Infinity).filter((part) => part !== true);
  if (parts.includes(false)) return undefined;
  if (!parts.every((part): part is Comparison => 'left' in Object(part)))
    refuse('a condition must be a comparison such as x.ne(0), a boolean, or a list of them');
  return parts;
}

/**
 * A number that the program computes: an `index`, an `f64` or an `f32`. It is a formula, which is
 * evaluated anew wherever it is used; `code.let` evaluates it once. Both sides of an operation have
 * one type. Arithmetic on indices that are known is done at once.
 */
export class Value {
  /** @internal */
  readonly expression: Expression;
  readonly type: ScalarType;

  /** @internal */
  constructor(expression: Expression, type = typeOf(expression)) {
    this.expression = expression;
    this.type = type;
  }

  /** The number, if it is known while the program is built. */
  get known(): number | undefined {
    return this.expression.kind === 'literal' ? this.expression.value : undefined;
  }

  plus(other: Operand): Value {
    return this.operate('+', other);
  }

  minus(other: Operand): Value {
    return this.operate('-', other);
  }

  times(other: Operand): Value {
    return this.operate('*', other);
  }

  /** The quotient. That of indices is truncated. */
  over(other: Operand): Value {
    return this.operate('/', other);
  }

  /** It has the sign of this value, as `%` does. */
  remainder(other: Operand): Value {
    return this.operate('%', other);
  }

  /** What it gives for a NaN is left to the target. `code.math('min', a, b)` is JavaScript's. */
  min(other: Operand): Value {
    return this.operate('min', other);
  }

  max(other: Operand): Value {
    return this.operate('max', other);
  }

  /** An operator by its sign. `&`, `|`, `^`, `<<` and `>>` take indices of 32 bits, as in JavaScript. */
  operate(operator: Binary['operator'], other: Operand): Value {
    const { expression, type } = this;
    const make = type === 'index' ? build.folded : build.binary;
    return new Value(make(operator, expression, typed(other, type)), type);
  }

  /** Converts it. To an `index` it truncates. */
  to(type: ScalarType): Value {
    if (type === this.type) return this;
    return new Value({ kind: 'convert', type, value: this.expression }, type);
  }

  lt(other: Operand): Comparison {
    return build.compare(this.expression, '<', typed(other, this.type));
  }

  le(other: Operand): Comparison {
    return build.compare(this.expression, '<=', typed(other, this.type));
  }

  gt(other: Operand): Comparison {
    return valueOf(other, this.type).lt(this);
  }

  ge(other: Operand): Comparison {
    return valueOf(other, this.type).le(this);
  }

  eq(other: Operand): Comparison {
    return build.compare(this.expression, '==', typed(other, this.type));
  }

  ne(other: Operand): Comparison {
    return build.compare(this.expression, '!=', typed(other, this.type));
  }

  /** @internal TypeScript lets `a < b` pass, which would silently be decided while building. */
  valueOf(): never {
    refuse("JavaScript's operators do not take values; use methods such as .lt and .plus");
  }
}

/** A value that can be changed: a variable, or an element of an array. */
export class Place extends Value {
  /** @internal */
  readonly target: Assignment['target'];

  /** @internal */
  constructor(target: Assignment['target']) {
    const type = target.kind === 'variable' ? target.type : target.array.type;
    const isWhole = target.kind === 'element' && (type === 'i32' || type === 'u8');
    super(
      isWhole ? { kind: 'convert', type: 'index', value: target } : target,
      isWhole ? 'index' : type,
    );
    this.target = target;
  }

  /** A variable takes only its own type. An element converts what it is given. */
  set(value: Operand): void {
    append(build.assign(this.target, '=', this.stored(value)));
  }

  add(value: Operand): void {
    if (this.expression !== this.target) this.set(this.plus(value));
    else append(build.assign(this.target, '+=', this.stored(value)));
  }

  override to(type: ScalarType): Value {
    if (this.target.kind === 'variable' || type === this.type) return super.to(type);
    return new Value(this.target, this.target.array.type).to(type);
  }

  private stored(value: Operand): Expression {
    if (this.target.kind === 'variable') return typed(value, this.type);
    return valueOf(value, this.type).to(this.target.array.type).expression;
  }
}

/** An element of an array. One of `i32` or `u8` is read as an `index`. */
export class Cell extends Place {
  /** @internal */
  declare readonly target: Element;

  /**
   * Changes it in one step, so that the passes of a parallel loop may share it, and gives what it
   * held before. `swap-if` stores `value` if the element equals `expected`.
   */
  atomic(operator: Atomic['operator'], value: Operand, expected?: Operand): Value {
    const { target, type } = this;
    const old = local('old', type);
    const guard = expected === undefined ? {} : { expected: typed(expected, type) };
    append({ kind: 'atomic', operator, target, value: typed(value, type), ...guard, old });
    return new Value(old, type);
  }

  /** A hint that `count` elements from this one on will soon be read. They need not exist. */
  prefetch(count: Operand = 1): void {
    append({ kind: 'prefetch', from: this.target, count: typed(count, 'index') });
  }
}

/** Known steps are added up, so that `a.from(n.plus(1)).at(2)` is `a[n + 3]`. */
const displaced = (start: Expression, by: Expression): Expression =>
  by.kind === 'literal' &&
  start.kind === 'binary' &&
  start.operator === '+' &&
  start.right.kind === 'literal'
    ? build.plus(start.left, start.right.value + by.value)
    : build.plus(start, by);

/** The elements that hold the variables of `ArrayView.scalars`. */
export const homes = new WeakMap<object, { place: Place; cell: Cell; position: number }>();

/** An array from some element on, which may be cut into rows. Nothing checks its bounds. */
export class ArrayView {
  /** @internal */
  readonly array: ArrayVariable;
  /** @internal */
  readonly offset: Expression;
  /** @internal */
  readonly stride?: Operand;

  /** @internal */
  constructor(array: ArrayVariable, offset = build.index(0), stride?: Operand) {
    this.array = array;
    this.offset = offset;
    this.stride = stride;
  }

  /** Of its elements. */
  get type(): ArrayType {
    return this.array.type;
  }

  /** `at(n)` is an element. After `rows`, so is `at(row, column)`. */
  at(position: Operand, column?: Operand): Cell {
    return new Cell(build.element(this.array, this.indexOf(position, column)));
  }

  /** The array from `at(position, column)` on. */
  from(position: Operand, column?: Operand): ArrayView {
    return new ArrayView(this.array, this.indexOf(position, column), this.stride);
  }

  /** The same elements, with `stride` of them from one row to the next. */
  rows(stride: Operand): ArrayView {
    return new ArrayView(this.array, this.offset, stride);
  }

  /** The same elements, with their start computed here, once, in a variable of this name. */
  held(name: string): ArrayView {
    const start = local(name);
    append(build.declare(start, this.offset));
    return new ArrayView(this.array, start, this.stride);
  }

  /** From `at(n)` up to below `at(n + 1)`, for an array that tells where lists start. */
  span(n: Operand): { start: Value; end: Value } {
    return { start: this.at(n), end: this.at(valueOf(n).plus(1)) };
  }

  /**
   * Variables for the first elements, so that sizes can be data. An entry loads those that it uses
   * as it starts, and stores those that it changes as it ends.
   */
  scalars<const Name extends string>(
    names: readonly Name[],
    type: ScalarType = 'index',
  ): Record<Name, Place> {
    const places = names.map((name, n) => {
      const place = new Place(build.variable(name, type));
      homes.set(place.target, {
        place,
        cell: this.at(n),
        position: (new Value(this.offset).known ?? 0) + n,
      });
      return [name, place];
    });
    return Object.fromEntries(places) as Record<Name, Place>;
  }

  private indexOf(position: Operand, column?: Operand): Expression {
    const { array, offset, stride } = this;
    if (column === undefined) return displaced(offset, typed(position, 'index'));
    if (stride === undefined) refuse(`${array.name} has no rows; give it some with .rows(stride)`);
    const row = build.times(typed(position, 'index'), typed(stride, 'index'));
    return displaced(displaced(offset, row), typed(column, 'index'));
  }
}
