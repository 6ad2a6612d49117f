// What all kernels share: the sizes of a call, the vectors, and the loops over parts and lanes.
import type { ArrayView, Bounds, Operand, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { LANES, roundUp } from '../variant.js';

/** The sizes of a call. They are data, so that no matrix needs a compile of its own. */
export const SIZES = [
  ...(['parts', 'isAlone', 'rows', 'stride', 'length', 'mask', 'slot', 'isPermuted'] as const),
  // Of a round, and of steps
  ...(['depth', 'dotted', 'shells', 'placeStride', 'outputs', 'preconditioner', 'degree'] as const),
  // Of a stencil
  ...(['taps', 'extent0', 'extent1', 'extent2', 'boundary0', 'boundary1', 'boundary2'] as const),
  ...(['reach0', 'reach1', 'reachLeft', 'reachRight'] as const),
  // Of the set-up
  ...(['entries', 'wantsScales', 'side', 'isOrdered', 'isListed', 'isWritten'] as const),
  ...(['kind', 'height', 'width', 'isNarrow', 'slices', 'blocks', 'granule', 'granules'] as const),
  ...(['members', 'blockSize'] as const),
] as const;

export type SizeName = (typeof SIZES)[number];

export const size = code.input('sizes', 'i32').scalars(SIZES);

export const indices = (name: string): ArrayView => code.input(name, 'i32');

/** The rows that are summed at once, in registers. A slot has room for a strip at either end. */
export const STRIP = 32;

/** Vector number s starts at `MARGIN + s * stride`. A tile may reach into the zeros around it. */
export const MARGIN = STRIP;
export const vectors = code.array('vectors', 'f64');

/** Whole cache lines, and an odd number of them, so that vectors do not fight over the same sets. */
export const strideFor = (length: number): number => roundUp(length + LANES + 2 * MARGIN, 512) + 72;

export const startOf = (slot: Operand): Value => size.stride.times(slot).plus(MARGIN);

/** Each thread takes one part of the rows. */
export const part = code.variable('part');

/** What each part finds, on a cache line of its own. */
export const TOTALS = 8;
export const totals = code.array('totals', 'f64').rows(TOTALS);

/** A single part does without the threads, which cost more than a small matrix does. */
export const forEachPart = (work: (part: Operand) => void): void =>
  code.if(
    [size.parts.gt(1), size.isAlone.eq(0)],
    () => code.parallel('part', size.parts, work),
    () => code.for('part', size.parts, work),
  );

/** Makes a kernel of the work of one part, and calls it for each. */
export const inParts = (name: string, body: () => void): void =>
  forEachPart(code.kernel(name, [part], body));

/** This part's share of the numbers below an end. */
export const shareOf = (end: Operand): { start: Value; end: Value } =>
  code.share(end, part, size.parts);

export const inLanes = (name: string, bounds: Bounds, body: (counter: Value) => void): void =>
  code.vector(name, { ...bounds, lanes: LANES }, body);

export const inStrip = (body: (lane: Value) => void): void => inLanes('lane', { end: STRIP }, body);

export const clear = (cleared: ArrayView, end: Operand): void =>
  inLanes('at', { end }, (at) => cleared.at(at).set(0));

export const count = (length: number): number[] => Array.from({ length }, (_, n) => n);

/** Runs the case whose number a value has. */
export const choose = (value: Value, cases: readonly (() => void)[]): void =>
  cases.forEach((body, number) => code.if(value.eq(number), body));

/** Rows are taken a chunk at a time, whose sums stay in the first cache. It holds whole slices. */
export const CHUNK = 384;
/** The first block of each part: a cache block, or else a chunk. */
export const partStarts = indices('partStarts');

export const forChunks = (body: (start: Value, end: Value) => void): void =>
  code.for('chunk', partStarts.span(part), (chunk) => {
    const start = code.let('start', chunk.times(CHUNK));
    body(start, code.let('end', start.plus(CHUNK).min(size.length)));
  });
