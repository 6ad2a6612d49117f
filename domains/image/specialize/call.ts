// Takes the arguments of a call apart: into the numbers and arrays that compiled code is given, and
// a signature of all else, which is what that code was compiled for.
import { Opaque, type Value } from '../../../emit/reader/index.js';
import type { KernelData } from '../../../emit/kernel.js';
import { Grid, pixelTypeOf } from './grid.js';
import { GridSymbol, Quantity, Storage } from './symbols.js';
import type { Rounding, Terms } from './terms.js';

/** Plain arrays and objects are looked into in every call, so they must be small. */
const MOST_PARTS = 4096;
const MOST_DEPTH = 8;

const isClamped = (data: KernelData): boolean => data[Symbol.toStringTag] === 'Uint8ClampedArray';

function roundingOf(data: KernelData): Rounding | undefined {
  const type = pixelTypeOf(data);
  if (type === 'u8') return isClamped(data) ? 'clamped' : 'wrapped';
  return type === 'f32' ? type : undefined;
}

/** A getter could give another value each time that the function reads it. */
function hasOnlyData(object: object): boolean {
  return Object.getOwnPropertyNames(object).every(
    (key) => 'value' in (Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor),
  );
}

export class Call {
  readonly numbers: number[] = [];
  /** Each only once, however often it was passed. */
  readonly arrays: KernelData[] = [];
  /** All that the function could return as it is. */
  readonly objects: unknown[] = [];
  /**
   * For each value its kind, what that kind must agree in, and then its parts. It is a list, since
   * to build and hash a text would cost more than the rest of a call.
   */
  readonly signature: unknown[] = [];
  private parts = 0;

  constructor(values: readonly unknown[]) {
    for (const value of values) this.take(value, 0);
  }

  has(signature: readonly unknown[]): boolean {
    const own = this.signature;
    return own.length === signature.length && own.every((part, at) => part === signature[at]);
  }

  private take(value: unknown, depth: number): void {
    const type = typeof value;
    if (type === 'number') {
      this.signature.push('number');
      this.numbers.push(value as number);
    } else if (value === undefined || value === null || type === 'boolean' || type === 'string')
      this.signature.push('known', value);
    else {
      this.objects.push(value);
      const opaque = type === 'object' ? this.open(value, depth) : `a ${type} that is an argument`;
      if (opaque) this.signature.push('opaque', opaque);
    }
  }

  /** Takes an object apart, or else says what it is. */
  private open(value: object, depth: number): string | undefined {
    if (pixelTypeOf(value)) {
      const data = value as KernelData;
      let array = this.arrays.indexOf(data);
      if (array < 0) array = this.arrays.push(data) - 1;
      return void this.signature.push('array', array, data[Symbol.toStringTag], data.length);
    }
    const prototype: unknown = Object.getPrototypeOf(value);
    if (value instanceof Grid) {
      if (prototype !== Grid.prototype) return 'an instance of a subclass of Grid';
      const { shape, ghost } = value;
      this.signature.push('grid', ghost, shape[0], shape[1], shape[2]);
      return void this.take(value.data, depth);
    }
    if (ArrayBuffer.isView(value)) return 'a typed array of neither floats nor bytes';
    if (prototype !== Array.prototype && prototype !== Object.prototype && prototype !== null)
      return 'an instance of a class';
    const keys = Array.isArray(value) ? undefined : Object.getOwnPropertyNames(value);
    const { length } = keys ?? (value as unknown[]);
    if (depth >= MOST_DEPTH || this.parts + length > MOST_PARTS)
      return 'a large plain array or object';
    this.parts += length;
    if (keys) {
      if (!hasOnlyData(value)) return 'an object with a getter';
      this.signature.push('record', length, ...keys);
      for (const key of keys) this.take(Reflect.get(value, key), depth + 1);
    } else {
      for (let at = 0; at < length; at++) if (!(at in value)) return 'an array with holes';
      this.signature.push('list', length);
      for (let at = 0; at < length; at++) this.take((value as unknown[])[at], depth + 1);
    }
  }

  /** The arguments as the reader takes them. They are made from the signature. */
  symbols(terms: Terms, names: readonly (string | undefined)[]): Symbols {
    const storages: Storage[] = [];
    const numberNames: string[] = [];
    const origins = new Map<Value, number>();
    let [read, objects] = [0, 0];
    const next = <Part>(count = 1): Part[] => this.signature.slice(read, (read += count)) as Part[];
    const symbol = (name: string): Value => {
      const [kind] = next<string>();
      if (kind === 'known') return next<Value>()[0];
      if (kind === 'number')
        return new Quantity(terms.make({ op: 'argument', number: numberNames.push(name) - 1 }));
      const object = objects++;
      const made = opened(kind, name, this.objects[object]);
      origins.set(made, object);
      return made;
    };
    const opened = (kind: string, name: string, object: unknown): Value => {
      if (kind === 'opaque') return new Opaque(next<string>()[0]);
      if (kind === 'array') {
        const [[array], data] = [next<number>(3), object as KernelData];
        const type = pixelTypeOf(data) ?? 'f64';
        return (storages[array] ??= new Storage(array, name, type, roundingOf(data), data.length));
      }
      if (kind === 'grid') {
        next(4);
        const data = symbol(name) as Storage;
        data.shape ??= (object as Grid).shape;
        return new GridSymbol(object as Grid, data);
      }
      const [length] = next<number>();
      if (kind === 'list') return Array.from({ length }, (_, at) => symbol(`${name}[${at}]`));
      return new Map(next<string>(length).map((key) => [key, symbol(key)]));
    };
    const values: Value[] = [];
    while (read < this.signature.length)
      values.push(symbol(names[values.length] ?? `argument${values.length}`));
    return { values, storages, numberNames, origins };
  }
}

export interface Symbols {
  readonly values: readonly Value[];
  readonly storages: readonly Storage[];
  readonly numberNames: readonly string[];
  /** Where each is among the call's objects. */
  readonly origins: ReadonlyMap<Value, number>;
}
