// The arrays that stencil functions loop over. A point is its index into `data`, so a function
// that uses these methods is ordinary JavaScript, with or without `specialize`.
import { lengthOf } from '../../../emit/arrays/checks.js';
import { type ArrayOperand, convertedTo, shapedOf } from '../../../emit/arrays/operands.js';
import type { KernelData } from '../../../emit/kernel.js';
import { InputError } from '../../../src/errors.js';
import { checkWhole } from '../../../src/whole.js';
import type { PixelType } from '../pipeline.js';

/** Offsets from a point, each with one whole number for every axis. */
export type Neighborhood = readonly (readonly number[])[];

export interface GridOptions<Data extends KernelData> {
  /** The values in C order, which are not copied. The default is a `Float64Array` of zeros. */
  readonly data?: Data;
  /** How many layers at each face are border, not interior. The default is 0. */
  readonly ghost?: number;
}

export function pixelTypeOf(data: unknown): PixelType | undefined {
  if (data instanceof Float64Array) return 'f64';
  if (data instanceof Float32Array) return 'f32';
  return data instanceof Uint8Array || data instanceof Uint8ClampedArray ? 'u8' : undefined;
}

export class Grid<Data extends KernelData = KernelData> {
  readonly shape: readonly number[];
  /** How far apart in `data` two neighbours along each axis are. */
  readonly strides: readonly number[];
  readonly data: Data;
  readonly ghost: number;
  readonly #stars = new Map<number, number[]>();
  readonly #windows = new Map<number, number[]>();

  constructor(shape: readonly number[], { data, ghost = 0 }: GridOptions<Data> = {}) {
    const isExtent = (extent: number): boolean => Number.isSafeInteger(extent) && extent >= 1;
    if (!Array.isArray(shape) || ![1, 2, 3].includes(shape.length) || ![...shape].every(isExtent))
      throw new InputError(`a grid has 1 to 3 whole extents of at least 1, not [${String(shape)}]`);
    checkWhole('the ghost depth', ghost, 0);
    const size = lengthOf(shape);
    if (size >= 2 ** 31) throw new InputError(`a grid has under 2^31 points, not ${size}`);
    if (data !== undefined && !pixelTypeOf(data))
      throw new InputError(
        'the data of a grid is a Float64Array, Float32Array, Uint8Array or Uint8ClampedArray',
      );
    if (data && data.length !== size)
      throw new InputError(`a grid of ${shape.join('x')} has ${size} values, not ${data.length}`);
    this.shape = Object.freeze([...shape]);
    this.strides = Object.freeze(shape.map((_, d) => lengthOf(shape.slice(d + 1))));
    this.data = data ?? (new Float64Array(size) as Data);
    this.ghost = ghost;
    // Compiled code is chosen by these fields and assumes these methods.
    if (new.target === Grid) Object.freeze(this);
  }

  /** Floats and bytes in C order are shared. Nested lists and other integers are copied as doubles. */
  static from(array: ArrayOperand<KernelData>, { ghost }: { readonly ghost?: number } = {}): Grid {
    const name = 'the array of a grid';
    const { shape, data = null } = shapedOf(array, name, Float64Array);
    const values = pixelTypeOf(data) ? data : convertedTo(Float64Array, data, name);
    return new Grid(shape as number[], { data: values as KernelData, ghost });
  }

  /** All points, in ascending order like those of the next two methods. */
  points(): Iterable<number> {
    return this.interiorPoints(0);
  }

  /** The points that lie `depth` or more steps from every face. */
  interiorPoints(depth = this.ghost): Iterable<number> {
    checkWhole('the depth', depth, 0);
    return { [Symbol.iterator]: () => interior(this.shape, depth) };
  }

  /** The points that are not interior. */
  borderPoints(depth = this.ghost): Iterable<number> {
    checkWhole('the depth', depth, 0);
    return { [Symbol.iterator]: () => border(this.shape, depth) };
  }

  /** The point that lies `i`, `j` and `k` steps from `x` along the axes. */
  neighbor(x: number, i: number, j = 0, k = 0): number {
    const { strides } = this;
    return x + i * strides[0] + j * (strides[1] ?? 0) + k * (strides[2] ?? 0);
  }

  /**
   * For a distance, the points that many steps before and after `x` along each axis in turn, or
   * just `x` for 0. For a neighbourhood, the points at its offsets.
   */
  neighbors(x: number, which: number | Neighborhood = 1): number[] {
    if (typeof which !== 'number') return which.map(([i, j, k]) => this.neighbor(x, i, j, k));
    let steps = this.#stars.get(which);
    if (!steps) {
      checkWhole('the distance', which, 0);
      steps = which === 0 ? [0] : this.strides.flatMap((step) => [-which * step, which * step]);
      this.#stars.set(which, steps);
    }
    return steps.map((step) => x + step);
  }

  /** The points at most `radius` steps from `x` along every axis, in C order and with `x`. */
  window(x: number, radius: number): number[] {
    let steps = this.#windows.get(radius);
    if (!steps) {
      checkWhole('the radius', radius, 0);
      const line = Array.from({ length: 2 * radius + 1 }, (_, index) => index - radius);
      steps = [0];
      for (const stride of this.strides)
        steps = steps.flatMap((start) => line.map((offset) => start + offset * stride));
      this.#windows.set(radius, steps);
    }
    return steps.map((step) => x + step);
  }

  coordinate(x: number, axis: number): number {
    return Math.floor(x / this.strides[axis]) % this.shape[axis];
  }

  /** A whole number, so it can index a table. */
  squaredDistance(x: number, y: number): number {
    let sum = 0;
    for (let axis = 0; axis < this.shape.length; axis++) {
      const difference = this.coordinate(x, axis) - this.coordinate(y, axis);
      sum += difference * difference;
    }
    return sum;
  }

  distance(x: number, y: number): number {
    return Math.sqrt(this.squaredDistance(x, y));
  }
}

/** The first point of each row of the interior, whose rows have `shape.at(-1) - 2 * depth` points. */
function interiorRows(shape: readonly number[], depth: number): number[] {
  if (shape.some((extent) => extent <= 2 * depth)) return [];
  let rows = [0];
  for (const extent of shape.slice(0, -1)) {
    const outer = rows;
    rows = [];
    for (const row of outer)
      for (let i = depth; i < extent - depth; i++) rows.push(row * extent + i);
  }
  return rows.map((row) => row * shape[shape.length - 1] + depth);
}

function* interior(shape: readonly number[], depth: number): Generator<number> {
  const length = shape[shape.length - 1] - 2 * depth;
  for (const start of interiorRows(shape, depth))
    for (let x = start; x < start + length; x++) yield x;
}

function* border(shape: readonly number[], depth: number): Generator<number> {
  const length = shape[shape.length - 1] - 2 * depth;
  let x = 0;
  for (const start of [...interiorRows(shape, depth), lengthOf(shape)]) {
    while (x < start) yield x++;
    x += length;
  }
}
