// The things besides numbers that a task's function holds.
import { index } from '../../../emit/loops/build.js';
import type { ArrayVariable, Expression } from '../../../emit/loops/program.js';
import {
  describe,
  isList,
  OutsideSubset,
  Symbolic,
  type Value,
} from '../../../emit/reader/index.js';
import { Scalar, scalar } from '../../../emit/reader/scalars.js';
import type {
  Access,
  EventFamily,
  EventVariable,
  TaskArray,
  TileOf,
  View,
} from '../../../emit/tasks/program.js';
import type { Slot } from './flow.js';

/** Code that is within the subset, but wrong. Its message is a whole sentence. */
export class Mistake extends OutsideSubset {}

export function mistake(message: string): never {
  throw new Mistake(message);
}

/** An index where the value is whole, so -0 becomes 0. */
export function asScalar(value: Value): Scalar {
  if (typeof value !== 'number' || !Number.isSafeInteger(value)) return scalar(value);
  return new Scalar(index(value + 0), [value + 0, value + 0]);
}

export const indices = (at: readonly Value[]): Expression[] =>
  at.map((it) => asScalar(it).expression);

/** What is known goes back to the reader as a plain value. */
export function settled(value: Scalar): Scalar | number | boolean {
  const { expression, type } = value;
  if (expression.kind !== 'literal') return value;
  return type === 'boolean' ? expression.value !== 0 : expression.value;
}

/** A symbol that holds values. */
export abstract class Composite extends Symbolic {
  abstract map(change: (part: Value) => Value): Value;
}

/** Changes the parts of a list, an object or a composite. It stays itself if they all do. */
export function mapParts(value: Value, change: (part: Value, key?: string) => Value): Value {
  let changed = false;
  const visit = (part: Value, key?: string): Value => {
    const result = change(part, key);
    changed ||= !Object.is(result, part);
    return result;
  };
  const result = isList(value)
    ? value.map((part, place) => visit(part, String(place)))
    : value instanceof Map
      ? new Map([...value].map(([key, part]) => [key, visit(part, key)]))
      : value instanceof Composite
        ? value.map((part) => visit(part))
        : value;
  return changed ? result : value;
}

/** One of two things that are not both numbers. What is done with it is done in an `if`. */
export class Either extends Composite {
  constructor(
    readonly test: Value,
    readonly yes: Value,
    readonly no: Value,
  ) {
    super('a value whose kind depends on data');
  }

  map(change: (part: Value) => Value): Value {
    return new Either(change(this.test), change(this.yes), change(this.no));
  }
}

/** The elements of a block, a local array or a constant table. */
export interface Storage {
  readonly name: string;
  readonly access: Access | 'constant';
  readonly elements: ArrayVariable;
  readonly shape: readonly Scalar[];
  /** The last is 1. */
  readonly strides: readonly Scalar[];
  /** Of the elements, if they are whole. */
  readonly bounds?: readonly [number, number];
  readonly block?: {
    readonly view: View;
    readonly start: readonly Scalar[];
    /** Whether the task has satisfied an event with it. */
    readonly isHandedOn: Slot;
  };
}

/** A storage with fewer subscripts than its rank. They are checked when an element is reached. */
export class Indexed extends Composite {
  constructor(
    readonly storage: Storage,
    readonly subscripts: readonly Value[] = [],
  ) {
    const whole = `the ${storage.block ? 'block' : 'array'} ${storage.name}`;
    super(subscripts.length === 0 ? whole : `a row of ${whole}`);
  }

  map(change: (part: Value) => Value): Value {
    return new Indexed(this.storage, this.subscripts.map(change));
  }
}

/** The block that a value is, unless it is only a row of one. */
export const blockIn = (value: Value): Storage['block'] =>
  value instanceof Indexed && value.subscripts.length === 0 ? value.storage.block : undefined;

/** An array of the graph, or with `at` one of its tiles. */
export class Tiled extends Composite {
  constructor(
    readonly array: TaskArray,
    readonly at?: readonly Value[],
  ) {
    super(`${at ? 'a tile of ' : ''}the array ${array.name}`);
  }

  map(change: (part: Value) => Value): Value {
    return new Tiled(this.array, this.at?.map(change));
  }
}

/** An array that is never cut is its own tile. */
export const tileIn = ({ array, at }: Tiled): TileOf | undefined =>
  at || array.axes.every(({ kind }) => kind === 'whole')
    ? { kind: 'tile-of', array, at: indices(at ?? []) }
    : undefined;

/** A family of events, or with `at` one of them. */
export class Family extends Composite {
  constructor(
    readonly family: EventFamily,
    readonly at?: readonly Value[],
  ) {
    super(at ? 'an event' : `the family of events ${family.name}`);
  }

  map(change: (part: Value) => Value): Value {
    return new Family(this.family, this.at?.map(change));
  }
}

/** A template with numbers from data in it, which only `fail` takes. */
export class Text extends Symbolic {
  constructor(readonly parts: readonly Value[]) {
    super('a text');
  }
}

/** The parts in a row, as a string if all are known. */
export const joined = (parts: readonly Value[]): Value =>
  parts.every((part) => typeof part !== 'object') ? parts.map(String).join('') : new Text(parts);

export class HeldEvent extends Symbolic {
  /** @param isOutput Whether `create` gave it. */
  constructor(
    readonly event: EventVariable,
    readonly isOutput = false,
  ) {
    super('an event');
  }
}

/** An object in which a wrong name is a mistake, and not `undefined`. */
export class Members extends Symbolic {
  /** @param noun What a member is called. */
  constructor(
    description: string,
    private readonly noun: string,
    readonly members: ReadonlyMap<string, Value>,
  ) {
    super(description);
  }

  get(name: string): Value {
    if (this.members.has(name)) return this.members.get(name);
    const known = [...this.members.keys()].join(', ');
    return mistake(`there is no ${this.noun} ${name}${known && `, only ${known}`}`);
  }
}

/** An object that may be left out, and that has no keys but `names`. */
export function optionsOf(
  value: Value,
  callee: string,
  noun: string,
  names: readonly string[],
): ReadonlyMap<string, Value> {
  if (value === undefined) return new Map();
  if (value instanceof Members) return optionsOf(new Map(value.members), callee, noun, names);
  if (!(value instanceof Map))
    mistake(`${callee} takes an object of ${noun}s, not ${describe(value)}`);
  const unknown = [...value.keys()].find((key) => !names.includes(key));
  if (unknown === undefined) return value;
  return mistake(
    `${callee} has no ${noun} ${unknown}${names.length > 0 ? `, only ${names.join(', ')}` : ''}`,
  );
}
