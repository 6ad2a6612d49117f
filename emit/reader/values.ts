// What the reader computes with. It runs a function once, on known values where it has them and
// on a domain's symbols where it has not, and the domain records what that run does.
import { InputError, type Place } from '../../src/errors.js';
import type { Control } from './flow.js';

/** A construct that cannot be specialized. The reader adds the place, within the function's text. */
export class OutsideSubset extends Error {
  place?: Place;

  constructor(readonly construct: string) {
    super(construct);
  }

  /** @param name That of the function. */
  warning(name: string, consequence: string): string {
    const cause = `cannot specialize ${this.construct}, so ${consequence}`;
    if (!this.place) return `${name}: ${cause}`;
    return new InputError(cause, { ...this.place, file: name }).message;
  }
}

export function refuse(construct: string): never {
  throw new OutsideSubset(construct);
}

/** What `action` gives, or else why it was refused. */
export function attempted<Result>(action: () => Result): Result | OutsideSubset {
  try {
    return action();
  } catch (error) {
    if (error instanceof OutsideSubset) return error;
    throw error;
  }
}

/** A value that only its domain understands. */
export abstract class Symbolic {
  /** For messages, as in "a grid". A field that all subclasses define here slows reading by a tenth. */
  declare readonly description: string;

  constructor(description: string) {
    this.description = description;
  }
}

/** What a function may hold, and pass on, but not use. */
export class Opaque extends Symbolic {}

/** A function of the text that is read, or a built-in one. */
export class Callable {
  constructor(readonly call: (values: readonly Value[]) => Value) {}
}

/** Stands in a variable that has no one value. Only to read it is outside the subset. */
export class Unreadable {
  constructor(readonly reason: string) {}
}

/** Arrays and objects cannot be changed. An object is a map of its own properties. */
export type Value =
  | undefined
  | null
  | boolean
  | number
  | string
  | readonly Value[]
  | Map<string, Value>
  | Callable
  | Symbolic;

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);

export const isAbsent = (value: Value): value is null | undefined =>
  value === undefined || value === null;

/** A function that outlived its pass of a loop would need that pass's own copy of the counter. */
export const storable = (value: Value): Value =>
  value instanceof Callable ? refuse('a function that is assigned or stored') : value;

export function describe(value: Value): string {
  if (value instanceof Symbolic) return value.description;
  if (value instanceof Callable) return 'a function';
  if (value instanceof Map) return 'an object';
  if (isList(value)) return 'an array';
  return isAbsent(value) ? String(value) : `a ${typeof value}`;
}

export const refuseKey = (object: Value, key: Value): never =>
  refuse(`${typeof key === 'string' ? key : describe(key)} as a key of ${describe(object)}`);

/** The meaning of symbols. Any method may refuse, and the reader refuses what has no method. */
export interface Semantics {
  /** Such as `new Flow(this)`, in whose cells the domain keeps what it tracks of memory. */
  readonly flow: Control;
  /**
   * Applies one of `OPERATORS` to operands of which at least one is a symbol. `??` and default
   * values ask it whether a symbol is `== null` and `=== undefined`.
   */
  operate(operator: string, operands: readonly Value[]): Value;
  /** What a symbol is, where that must be known. `role` says what it is used as. */
  constant(value: Symbolic, role: string): number | boolean;
  get(object: Symbolic, key: Value): Value;
  set(object: Symbolic, key: Value, value: Value): void;
  call?(object: Symbolic, method: string, values: readonly Value[]): Value;
  /** A `for...of` loop. `body` runs the loop's body on an element that stands for them all. */
  iterate?(object: Symbolic, body: (element: Value) => void): void;
}
