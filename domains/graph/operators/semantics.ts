// The meaning of vertices, for the reader. A field is a cell, so assignments under tests merge.
import { variable } from '../../../emit/loops/build.js';
import type { Variable } from '../../../emit/loops/program.js';
import {
  type Cell,
  type Choices,
  describe,
  Flow,
  isAbsent,
  refuse,
  refuseKey,
  type Semantics,
  Symbolic,
  Unreadable,
  type Value,
} from '../../../emit/reader/index.js';
import {
  bitwise,
  type Bounds,
  choose,
  isNumeric,
  numberOf,
  operate,
  Scalar,
  scalar,
  test,
  toInt32,
} from '../../../emit/reader/scalars.js';
import type { FieldType } from '../program.js';

/** Stands for what lowering will supply: `subject` itself, or one of its properties. */
export interface Placeholder extends Variable {
  readonly subject: string;
  readonly property?: string;
}

export function placeholder(subject: string, property?: string, bounds?: Bounds): Scalar {
  const name = property === undefined ? subject : `${subject}_${property}`;
  const stand: Placeholder = { ...variable(name, bounds ? 'index' : 'f64'), subject, property };
  return new Scalar(stand, bounds);
}

/** A vertex, or the context of a step. */
export class Properties extends Symbolic {
  /** @param writable The types of those that may be assigned to. */
  constructor(
    description: string,
    readonly values: ReadonlyMap<string, Scalar>,
    readonly writable?: ReadonlyMap<string, FieldType>,
  ) {
    super(description);
  }
}

/** What a function gives if only some of its paths return a value. */
export class Optional extends Symbolic {
  constructor(
    readonly present: Scalar,
    readonly value: Scalar,
  ) {
    super('a value that may be undefined');
  }
}

/** More would take the compiler seconds, and the passes over expressions too deep a stack. */
const MOST_OPERATIONS = 400;

export class VertexSemantics implements Semantics, Choices {
  readonly flow: Flow = new Flow(this);
  /** The fields that some path assigns to. */
  readonly written = new Map<string, Cell>();
  private operations = 0;

  operate(operator: string, operands: readonly Value[]): Value {
    this.count();
    return operate(operator, operands);
  }

  test(value: Symbolic): boolean | Scalar {
    if (!(value instanceof Optional)) return value instanceof Scalar ? test(value) : true;
    return test(choose(value.present, scalar(test(value.value)), scalar(false)));
  }

  choose(condition: Symbolic, a: Value, b: Value): Value | Unreadable {
    this.count();
    const truth = condition as Scalar;
    if (isNumeric(a) && isNumeric(b)) return choose(truth, scalar(a), scalar(b));
    if (![a, b].every((side) => isNumeric(side) || isAbsent(side) || side instanceof Optional))
      return new Unreadable(`which may be ${describe(a)} or ${describe(b)}`);
    if (isAbsent(a) && isAbsent(b)) return new Unreadable('which may be null or undefined');
    const [x, y] = [optional(a), optional(b)];
    const value = isAbsent(a) ? y.value : isAbsent(b) ? x.value : choose(truth, x.value, y.value);
    return new Optional(choose(truth, x.present, y.present), value);
  }

  constant(_: Symbolic, role: string): never {
    return refuse(`a value from the graph or a parameter as ${role}`);
  }

  get(object: Symbolic, key: Value): Value {
    if (!(object instanceof Properties) || typeof key !== 'string') return refuseKey(object, key);
    const cell = object.writable && this.written.get(key);
    if (cell) return this.flow.read(cell, key);
    return object.values.get(key) ?? refuse(`${key}, which ${object.description} does not have`);
  }

  set(object: Symbolic, key: Value, value: Value): void {
    const type =
      object instanceof Properties && typeof key === 'string' && object.writable?.get(key);
    if (!type) return refuse(`this change to ${object.description}`);
    const cell = this.written.get(key) ?? this.flow.cell(this.get(object, key));
    this.written.set(key, cell);
    this.flow.write(cell, stored(scalar(value), type));
  }

  private count(): void {
    if (++this.operations > MOST_OPERATIONS)
      refuse(`over ${MOST_OPERATIONS} operations in a function`);
  }
}

export const optional = (value: Value): Optional =>
  value instanceof Optional
    ? value
    : new Optional(scalar(!isAbsent(value)), scalar(isAbsent(value) ? 0 : value));

/** What a typed array makes of a value. */
function stored(value: Scalar, type: FieldType): Scalar {
  if (type === 'f64') return numberOf(value);
  return type === 'i32' ? toInt32(value) : bitwise('&', scalar(255), value);
}
