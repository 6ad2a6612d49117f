// A stencil as callers give it, and as the kernels take it.
import { SPARSE_LIMIT } from '../../emit/arrays/sparse.js';
import { InputError } from '../../src/errors.js';
import { checkWhole } from '../../src/whole.js';
import { STRIP } from './lower/sizes.js';
import { BOUNDARIES } from './lower/stencil.js';
import { ASYMMETRY, STENCIL_SURVEY } from './lower/survey.js';
import { checkDiagonal, type Matrix, NEEDS, type Operator } from './matrix.js';
import { findings, type SetUp } from './set-up.js';
import { roundUp } from './variant.js';

/** What lies outside the grid: zeros, the nearest point, the other side, or the reflection in the edge. */
export type StencilBoundary = 'zero' | 'clamp' | 'wrap' | 'mirror';

/** Lists nested as deep as the grid has axes. Each length is odd, and the middle is the point itself. */
export type StencilMask = ArrayLike<number> | readonly StencilMask[];

/**
 * The operator that gives each point of a grid a weighted sum of the points around it. A vector lists
 * the points with the last axis changing fastest.
 */
export type Stencil = {
  /** From 1 to 3 extents. */
  readonly shape: readonly number[];
  /** For all axes, or for each. */
  readonly boundary: StencilBoundary | readonly StencilBoundary[];
} & (
  | { readonly mask: StencilMask }
  | {
      /** Each has a whole number for each axis. */
      readonly offsets: readonly (readonly number[])[];
      readonly coefficients: ArrayLike<number>;
    }
);

interface Tap {
  readonly offset: readonly number[];
  readonly coefficient: number;
}

/** A checked stencil. No tap comes twice, has a zero, or reads only zeros. */
export interface Grid {
  readonly rows: number;
  readonly shape: readonly number[];
  readonly boundaries: readonly StencilBoundary[];
  readonly taps: readonly Tap[];
}

const AXES = 3;
const MOST_TAPS = 2 ** 16;
const MOST_OFFSET = 2 ** 30;

export const isStencil = (given: unknown): given is Stencil =>
  'shape' in Object(given) && !('rowStarts' in Object(given));

const isList = (given: unknown): given is ArrayLike<unknown> =>
  Array.isArray(given) || (ArrayBuffer.isView(given) && 'length' in given);

function finite(name: string, value: unknown): number {
  if (Number.isFinite(value)) return Number(value);
  throw new InputError(`${name} of the stencil is ${String(value)}, and no finite number`);
}

function tapsOfMask(mask: unknown, axes: number): Tap[] {
  const sides: number[] = [];
  function visit(part: unknown, place: readonly number[]): Tap[] {
    const [name, axis] = [`mask${place.map((at) => `[${at}]`).join('')}`, place.length];
    if (axis === axes)
      return [
        { offset: place.map((at, n) => at - (sides[n] >> 1)), coefficient: finite(name, part) },
      ];
    if (!isList(part))
      throw new InputError(
        `${name} of the stencil must be a list, since the grid has ${axes} axes`,
      );
    const { length } = part;
    if (length % 2 === 0 || length !== (sides[axis] ??= length)) {
      const wanted = sides[axis] ?? 'an odd number';
      throw new InputError(`${name} of the stencil has ${length} elements, but needs ${wanted}`);
    }
    return Array.from(part).flatMap((inner, at) => visit(inner, [...place, at]));
  }
  return visit(mask, []);
}

function tapsOfOffsets(offsets: unknown, coefficients: unknown, axes: number): Tap[] {
  if (!isList(offsets) || !isList(coefficients) || offsets.length !== coefficients.length)
    throw new InputError(
      'a stencil needs a mask, or lists of offsets and coefficients of one length',
    );
  return Array.from(offsets, (offset, n) => {
    if (!isList(offset) || offset.length !== axes)
      throw new InputError(
        `offsets[${n}] of the stencil must list a number for each of ${axes} axes`,
      );
    return {
      offset: Array.from(offset, (step, axis) =>
        checkWhole(`offsets[${n}][${axis}] of the stencil`, step, -MOST_OFFSET, MOST_OFFSET),
      ),
      coefficient: finite(`coefficients[${n}]`, coefficients[n]),
    };
  });
}

export function gridOf(stencil: Stencil): Grid {
  const { boundary, mask, offsets, coefficients } = stencil as Record<string, unknown>;
  if (!isList(stencil.shape) || stencil.shape.length < 1 || stencil.shape.length > AXES)
    throw new InputError(`the shape of a stencil must list 1 to ${AXES} extents`);
  const shape = Array.from(stencil.shape, (extent, axis) =>
    checkWhole(`shape[${axis}] of the stencil`, extent, 1),
  );
  const rows = shape.reduce((product, extent) => product * extent);
  checkWhole('the number of points of the stencil', rows, 1, SPARSE_LIMIT);
  const boundaries = isList(boundary) ? Array.from(boundary) : shape.map(() => boundary);
  const isBoundary = (it: unknown): it is StencilBoundary => BOUNDARIES.some((name) => name === it);
  if (boundaries.length !== shape.length || !boundaries.every(isBoundary))
    throw new InputError(
      `the boundary of a stencil must be one of ${BOUNDARIES.join(', ')}, or list one for each ` +
        `of its ${shape.length} axes, but is ${String(boundary)}`,
    );
  if (mask !== undefined && (offsets ?? coefficients) !== undefined)
    throw new InputError('a stencil takes a mask, or offsets and coefficients, but not both');
  const given =
    mask === undefined
      ? tapsOfOffsets(offsets, coefficients, shape.length)
      : tapsOfMask(mask, shape.length);
  const merged = new Map<string, Tap>();
  for (const { offset, coefficient } of given) {
    const sum = coefficient + (merged.get(offset.join())?.coefficient ?? 0);
    merged.set(offset.join(), { offset, coefficient: finite(`the sum at [${offset}]`, sum) });
  }
  const lands = (step: number, axis: number): boolean =>
    boundaries[axis] !== 'zero' || Math.abs(step) < shape[axis];
  const taps = [...merged.values()].filter((it) => it.coefficient !== 0 && it.offset.every(lands));
  checkWhole("the number of the stencil's offsets", taps.length, 0, MOST_TAPS);
  return { rows, shape, boundaries, taps };
}

/** Refuses a stencil whose matrix is not symmetric on a grid of any size. */
function checkSymmetric({ shape, boundaries, taps }: Grid): void {
  const byOffset = new Map(taps.map(({ offset, coefficient }) => [offset.join(), coefficient]));
  const allowed = ASYMMETRY * Math.abs(byOffset.get(shape.map(() => 0).join()) ?? 0);
  const refuse = (cause: string): never => {
    throw new InputError(`conjugate gradients need a symmetric operator, but ${cause}`);
  };
  for (const { offset, coefficient } of taps) {
    function compare(other: readonly number[], why = ''): void {
      const found = byOffset.get(other.join()) ?? 0;
      if (Math.abs(found - coefficient) > allowed)
        refuse(`the stencil has ${coefficient} at [${offset}] and ${found} at [${other}]${why}`);
    }
    compare(offset.map((step) => -step));
    boundaries.forEach((boundary, axis) => {
      const reach = Math.abs(offset[axis]);
      if (boundary === 'zero' || boundary === 'wrap' || reach === 0 || shape[axis] === 1) return;
      if (boundary === 'mirror' || reach > 1)
        refuse(`the boundary ${boundary} of axis ${axis} gives none with the offset [${offset}]`);
      compare(offset.with(axis, -offset[axis]), `, which the boundary clamp of axis ${axis} swaps`);
    });
  }
}

/** In taps of a point in a strip: for starting a line, and for a tap of a point near its end. */
const [LINE_WORK, EDGE_WORK] = [150, 15];

/** With three axes, of which those of one point come first. */
function forKernels({ shape, boundaries, taps }: Grid): NonNullable<Operator['stencil']> {
  const axes = [...shape.keys()].filter((axis) => shape[axis] > 1);
  const padded = (list: readonly number[], filler: number): number[] => [
    ...new Array<number>(AXES - axes.length).fill(filler),
    ...axes.map((axis) => list[axis]),
  ];
  const [extent0, extent1, extent2] = padded(shape, 1);
  const modes = boundaries.map((name) => BOUNDARIES.indexOf(name));
  const [boundary0, boundary1, boundary2] = padded(modes, 0);
  const offsets = taps.map(({ offset }) => padded(offset, 0));
  const reach = (axis: number, ...signs: number[]): number =>
    offsets.reduce(
      (most, offset) => Math.max(most, ...signs.map((sign) => sign * offset[axis])),
      0,
    );
  const edge = Math.min(extent2, reach(2, -1) + reach(2, 1));
  const ofLine = LINE_WORK + taps.length * (roundUp(extent2 - edge, STRIP) + EDGE_WORK * edge);
  return {
    work: ofLine / extent2,
    sizes: {
      ...{ extent0, extent1, extent2, boundary0, boundary1, boundary2 },
      ...{ reach0: reach(0, -1, 1), reach1: reach(1, -1, 1) },
      ...{ reachLeft: reach(2, -1), reachRight: reach(2, 1), taps: taps.length },
    },
    arrays: {
      offsets: Int32Array.from(offsets.flat()),
      coefficients: Float64Array.from(taps, ({ coefficient }) => coefficient),
    },
  };
}

export async function surveyStencil(grid: Grid, needs: number, setUp: SetUp): Promise<Operator> {
  if (needs >= NEEDS.symmetric) checkSymmetric(grid);
  const [kernels, stencil] = [await setUp.load(STENCIL_SURVEY), forKernels(grid)];
  const { rows, taps } = grid;
  const entries = rows * taps.length;
  const sizes = { ...stencil.sizes, rows, parts: setUp.partsFor(entries) };
  let assembled: Matrix | undefined;
  function assemble(): Matrix {
    if (entries > SPARSE_LIMIT)
      throw new InputError(`the stencil has ${entries} entries, which is too many to assemble`);
    const [rowStarts, columnIndices] = [rows + 1, entries].map((it) =>
      kernels.zeros(Int32Array, it),
    );
    const values = kernels.zeros(Float64Array, entries);
    const arrays = { ...stencil.arrays, rowStarts, columnIndices, entryValues: values };
    kernels.runSync('assemble', [sizes], [arrays]);
    return { rows, rowStarts, columnIndices, values };
  }
  // Taps that meet at a boundary are added up, which f32 could round.
  const isNarrow =
    grid.boundaries.every((boundary) => boundary === 'zero') &&
    taps.every(({ coefficient }) => Math.fround(coefficient) === coefficient);
  const operator = { rows, entries, isNarrow, stencil, matrix: () => (assembled ??= assemble()) };
  if (needs < NEEDS.symmetric) return operator;
  const scales = needs >= NEEDS.scales ? kernels.zeros(Float64Array, rows) : undefined;
  const wanted = { ...sizes, wantsScales: +!!scales };
  const found = await findings(kernels, 'survey', wanted, { ...stencil.arrays, scales });
  checkDiagonal(found, 'the stencil');
  return { ...operator, scales, bound: Math.max(...found.map(([, , bound]) => bound)) };
}
