// What all kernels share: the sizes of a call, the vectors, and the loops over parts and lanes.
import type { ArrayView, Bounds, LoopKernel, Operand, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { LANES } from '../variant.js';

/** The sizes of a call. They are data, so that no matrix needs a compile of its own. */
export const SIZES = [
  'parts',
  'stride',
  'length',
  'depth',
  'dotted',
  'shells',
  'placeStride',
  'outputs',
  'slot',
] as const;

export type SizeName = (typeof SIZES)[number];

export const sizes = code.input('sizes', 'i32');
export const size = sizes.scalars(SIZES);

/** Vector number s starts at `MARGIN + s * stride`. A tile may reach into the zeros around it. */
export const MARGIN = 8;
export const vectors = code.array('vectors', 'f64');

export const startOf = (slot: Value): Value => slot.times(size.stride).plus(MARGIN);

/** Each thread takes one part of the rows. */
export const part = code.variable('part');

/** A single part does without the threads, which cost more than a small matrix does. */
export const forEachPart = (kernel: LoopKernel): void =>
  code.if(
    size.parts.eq(1),
    () => kernel(0),
    () => code.parallel('part', size.parts, kernel),
  );

export const inLanes = (name: string, bounds: Bounds, body: (counter: Value) => void): void =>
  code.vector(name, { ...bounds, lanes: LANES }, body);

export const clear = (cleared: ArrayView, end: Operand): void =>
  inLanes('at', { end }, (at) => cleared.at(at).set(0));

export const count = (length: number): number[] => Array.from({ length }, (_, n) => n);
