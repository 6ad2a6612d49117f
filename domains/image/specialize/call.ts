// Takes the arguments of a call apart: into the numbers and arrays that compiled code is given, and
// a signature of all else, which is what that code was compiled for.
import type { Value } from '../../../emit/reader/index.js';
import type { KernelData } from '../../../emit/specializer/kernel.js';
import { Grid, pixelTypeOf } from './grid.js';
import { GridSymbol, Opaque, Quantity, Storage } from './symbols.js';
import type { Rounding, Terms } from './terms.js';

/** Plain arrays and objects are looked into in every call, so they must be small. */
const MOST_PARTS = 4096;
const MOST_DEPTH = 8;

type Shaped =
  | { readonly kind: 'known'; readonly value: undefined | null | boolean | string }
  | { readonly kind: 'number'; readonly number: number }
  | { readonly kind: 'array'; readonly array: number; readonly object: number }
  | { readonly kind: 'grid'; readonly array: number; readonly object: number }
  | { readonly kind: 'list'; readonly parts: readonly Shaped[]; readonly object: number }
  | {
      readonly kind: 'record';
      readonly parts: readonly [string, Shaped][];
      readonly object: number;
    }
  | { readonly kind: 'opaque'; readonly description: string; readonly object: number };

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
  /** A list, since to build and hash a text would cost more than the rest of a call. */
  readonly signature: unknown[] = [];
  private readonly shapes: readonly Shaped[];
  private parts = 0;

  constructor(values: readonly unknown[]) {
    this.shapes = values.map((value) => this.take(value, 0));
  }

  has(signature: readonly unknown[]): boolean {
    const own = this.signature;
    return own.length === signature.length && own.every((part, at) => part === signature[at]);
  }

  private take(value: unknown, depth: number): Shaped {
    if (typeof value === 'number') {
      this.signature.push('number');
      return { kind: 'number', number: this.numbers.push(value) - 1 };
    }
    if (
      value === undefined ||
      value === null ||
      typeof value === 'boolean' ||
      typeof value === 'string'
    ) {
      this.signature.push('known', value);
      return { kind: 'known', value };
    }
    const object = this.objects.push(value) - 1;
    const opaque = (description: string): Shaped => {
      this.signature.push('opaque', description);
      return { kind: 'opaque', description, object };
    };
    if (typeof value !== 'object') return opaque(`a ${typeof value} that is an argument`);
    if (pixelTypeOf(value))
      return { kind: 'array', array: this.takeArray(value as KernelData), object };
    const prototype: unknown = Object.getPrototypeOf(value);
    if (value instanceof Grid) {
      if (prototype !== Grid.prototype) return opaque('an instance of a subclass of Grid');
      const { shape, ghost } = value;
      this.signature.push('grid', ghost, shape[0], shape[1], shape[2]);
      this.objects.push(value.data);
      return { kind: 'grid', array: this.takeArray(value.data as KernelData), object };
    }
    if (ArrayBuffer.isView(value)) return opaque('a typed array of neither floats nor bytes');
    if (prototype !== Array.prototype && prototype !== Object.prototype && prototype !== null)
      return opaque('an instance of a class');
    const keys = Array.isArray(value) ? undefined : Object.getOwnPropertyNames(value);
    const { length } = keys ?? (value as unknown[]);
    if (depth >= MOST_DEPTH || this.parts + length > MOST_PARTS)
      return opaque('a large plain array or object');
    this.parts += length;
    if (keys) {
      if (!hasOnlyData(value)) return opaque('an object with a getter');
      this.signature.push('record', length, ...keys);
      const part = (key: string): [string, Shaped] => [
        key,
        this.take(Reflect.get(value, key), depth + 1),
      ];
      return { kind: 'record', parts: keys.map(part), object };
    }
    const list = value as unknown[];
    for (let at = 0; at < length; at++) if (!(at in list)) return opaque('an array with holes');
    this.signature.push('list', length);
    return { kind: 'list', parts: list.map((part) => this.take(part, depth + 1)), object };
  }

  private takeArray(data: KernelData): number {
    let array = this.arrays.indexOf(data);
    if (array < 0) array = this.arrays.push(data) - 1;
    this.signature.push('array', array, data[Symbol.toStringTag], data.length);
    return array;
  }

  /** The arguments as the reader takes them. */
  symbols(terms: Terms, names: readonly (string | undefined)[]): Symbols {
    const storages: Storage[] = [];
    const numberNames: string[] = [];
    const origins = new Map<Value, number>();
    const from = <Made extends Value>(object: number, made: Made): Made => {
      origins.set(made, object);
      return made;
    };
    const storage = (array: number, name: string): Storage => {
      const data = this.arrays[array];
      const type = pixelTypeOf(data) ?? 'f64';
      return (storages[array] ??= new Storage(array, name, type, roundingOf(data), data.length));
    };
    const symbol = (shaped: Shaped, name: string): Value => {
      switch (shaped.kind) {
        case 'known':
          return shaped.value;
        case 'number':
          numberNames[shaped.number] = name;
          return new Quantity(terms.make({ op: 'argument', number: shaped.number }));
        case 'array':
          return from(shaped.object, storage(shaped.array, name));
        case 'grid': {
          const grid = this.objects[shaped.object] as Grid;
          const data = from(shaped.object + 1, storage(shaped.array, name));
          data.shape ??= grid.shape;
          return from(shaped.object, new GridSymbol(grid, data));
        }
        case 'list':
          return from(
            shaped.object,
            shaped.parts.map((part, at) => symbol(part, `${name}[${at}]`)),
          );
        case 'record': {
          const parts = shaped.parts.map(([key, part]) => [key, symbol(part, key)] as const);
          return from(shaped.object, new Map(parts));
        }
        case 'opaque':
          return from(shaped.object, new Opaque(shaped.description));
      }
    };
    const values = this.shapes.map((shaped, at) => symbol(shaped, names[at] ?? `argument${at}`));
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
