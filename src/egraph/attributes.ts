// Numbers the attributes of one e-graph, so that the core sees only integers.

import { InputError } from '../errors.js';
import { spellNumber } from '../syntax/numerals.js';
import type { Attribute } from '../term.js';

/** Deeper than any real attribute, and shallow enough to catch a cycle before the stack ends. */
const DEEPEST = 256;

export class Attributes {
  /** By number, the first value that was seen. Number 0 is "no attribute". */
  readonly values: (Attribute | undefined)[] = [undefined];
  private readonly primitives = new Map<Attribute, number>();
  private readonly identities = new WeakMap<object, number>();
  private readonly structures = new Map<string, number>();

  intern(value: Attribute | undefined): number {
    if (value === undefined) return 0;
    if (typeof value !== 'object' || value === null) {
      // A Map takes -0 for 0, but 1 / x tells them apart.
      if (Object.is(value, -0)) return this.number(this.structures, '-0', value);
      if (typeof value === 'function' || typeof value === 'symbol') throw notPlain(value);
      return this.number(this.primitives, value, value);
    }
    let number = this.identities.get(value);
    if (number === undefined) {
      number = this.number(this.structures, spell(value, 0), value);
      this.identities.set(value, number);
    }
    return number;
  }

  private number<Key>(table: Map<Key, number>, key: Key, value: Attribute): number {
    let number = table.get(key);
    if (number === undefined) table.set(key, (number = this.values.push(value) - 1));
    return number;
  }
}

/** A text that two values share exactly if they have the same structure. */
function spell(value: unknown, depth: number): string {
  if (typeof value === 'number') return spellNumber(value);
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'boolean' || value === null || value === undefined) return `${value}`;
  if (depth > DEEPEST)
    throw new InputError('an attribute contains itself, or is nested too deeply');
  if (Array.isArray(value)) {
    let text = '[';
    for (const element of value) text += `${spell(element, depth + 1)},`;
    return `${text}]`;
  }
  if (!isPlainObject(value)) throw notPlain(value);
  let text = '{';
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) text += `${key.length}:${key}${spell(value[key], depth + 1)},`;
  }
  return `${text}}`;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  const prototype: unknown = Object.getPrototypeOf(value);
  // Not a comparison with Object.prototype, of which each realm has its own.
  return typeof value === 'object' && (prototype === null || !Object.getPrototypeOf(prototype));
}

function notPlain(value: object | symbol): InputError {
  const kind = value.constructor.name;
  return new InputError(`an attribute must be plain data, but this one holds a ${kind}`);
}
