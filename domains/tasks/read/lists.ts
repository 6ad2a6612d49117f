// Local arrays, and plain arrays that are indexed by data.
import type { ArrayType, ArrayVariable } from '../../../emit/loops/program.js';
import { describe, isList, refuse, type Value } from '../../../emit/reader/index.js';
import {
  type Bounds,
  ELEMENT_BOUNDS,
  hull,
  type Scalar,
  scalar,
} from '../../../emit/reader/scalars.js';
import type { TaskSemantics } from './reader.js';
import { asScalar, Indexed, mistake, settled, type Storage } from './values.js';

/** They lie on the stack of a worker. */
export const MOST_LOCAL_ELEMENTS = 16_384;
/** Each choice from a list that is no table is a test. */
const MOST_CHOICES = 64;

export const TYPED_ARRAYS: ReadonlyMap<string, ArrayType> = new Map([
  ['Float64Array', 'f64'],
  ['Float32Array', 'f32'],
  ['Int32Array', 'i32'],
  ['Uint8Array', 'u8'],
]);

/** Nothing, unless the value is a known number or a rectangular nest of them. */
function shapeOf(value: Value): number[] | undefined {
  if (typeof value === 'number') return [];
  if (!isList(value) || value.length === 0) return undefined;
  const [first, ...others] = value.map(shapeOf);
  const isRectangular = first && others.every((other) => other?.join() === first.join());
  return isRectangular ? [value.length, ...first] : undefined;
}

const flat = (value: Value): number[] => (isList(value) ? value.flatMap(flat) : [Number(value)]);

function storageOf(elements: ArrayVariable, shape: readonly number[], bounds?: Bounds): Storage {
  return {
    name: elements.name,
    access: elements.writable ? 'update' : 'constant',
    elements,
    shape: shape.map(scalar),
    strides: shape.map((_, axis) => scalar(shape.slice(axis + 1).reduce((a, b) => a * b, 1))),
    bounds,
  };
}

export class Lists {
  private readonly tables = new Map<readonly Value[], Indexed | undefined>();
  private localElements = 0;

  constructor(private readonly task: TaskSemantics) {}

  /** A list of known numbers, or of such lists, as a constant array. */
  table(list: readonly Value[], name: string): Indexed | undefined {
    if (this.tables.has(list)) return this.tables.get(list);
    const shape = shapeOf(list);
    if (!shape) return void this.tables.set(list, undefined);
    const values = flat(list);
    const isWhole = values.every((value) => Object.is(value, value | 0));
    const type = isWhole ? 'i32' : 'f64';
    const array: ArrayVariable = { kind: 'array', name, type, writable: false };
    this.task.body.tables.push({ kind: 'scratch', array, length: values.length, values });
    const bounds = values.map((value): Bounds => [value, value]).reduce(hull);
    const table = new Indexed(storageOf(array, shape, isWhole ? bounds : undefined));
    this.tables.set(list, table);
    return table;
  }

  get(list: readonly Value[], key: Scalar, name: string): Value {
    const { body, flow, numbers, memory } = this.task;
    const table = this.table(list, name);
    if (table) return memory.get(table, key);
    if (list.length > MOST_CHOICES)
      refuse(`an index from data into over ${MOST_CHOICES} values that are not all known numbers`);
    const array: ArrayVariable = { kind: 'array', name, type: 'f64', writable: false };
    const at = memory.subscript(storageOf(array, [list.length]), 0, body.hold(key, 'at'));
    const from = (place: number): Value => {
      if (place >= list.length - 1) return list[place];
      const [here, later] = [(): Value => list[place], (): Value => from(place + 1)];
      return flow.branch(flow.test(numbers.operate('===', [at, place])), here, later);
    };
    return from(0);
  }

  /** `new Float64Array(given)` and its like. */
  local(type: ArrayType, given: Value, name: string): Indexed {
    const length = isList(given) ? given.length : given;
    if (typeof length !== 'number')
      refuse(`${describe(given)} that is not known beforehand as the length of a local array`);
    if (!Number.isInteger(length) || length < 1)
      mistake(`the length of a local array must be a whole number from 1, not ${length}`);
    if ((this.localElements += length) > MOST_LOCAL_ELEMENTS)
      mistake(
        `local arrays may have ${MOST_LOCAL_ELEMENTS} elements in all; block() makes larger ones`,
      );
    const array: ArrayVariable = { kind: 'array', name, type, writable: true };
    this.task.body.emit({ kind: 'scratch', array, length });
    const local = new Indexed(storageOf(array, [length], ELEMENT_BOUNDS[type]));
    if (isList(given)) given.forEach((value, place) => this.task.memory.set(local, place, value));
    else this.fill(local, 0);
    return local;
  }

  fill(row: Indexed, value: Value): void {
    const { body, loops, memory } = this.task;
    const held = settled(body.hold(asScalar(value)));
    const extent = row.storage.shape[row.subscripts.length];
    loops.count('at', [scalar(0), extent, scalar(1)], (at) => memory.set(row, at, held));
  }
}
