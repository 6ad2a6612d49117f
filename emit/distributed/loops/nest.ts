// Element-wise work and sums as a tiled loop nest: parallel over tiles, and vectorized within one.
import { Value } from '../../loops/builder/values.js';
import { type ArrayView, code } from '../../loops/index.js';
import type { Extreme } from '../formula.js';
import { product } from '../layout.js';
import { fold, identityOf, Lanes } from './folds.js';
import { type Spare, withPrivateSums } from './private-sums.js';
import {
  type Dimension,
  isSummed,
  merged,
  tileCount,
  type Tiled,
  type Tiling,
  tiling,
} from './tiling.js';

/** `target (+)= value(operands)` at every point of the dimensions. A sum's target is a whole array. */
export interface Nest {
  readonly dimensions: readonly Dimension[];
  /** The arrays from the origin on. */
  readonly target: ArrayView;
  readonly operands: readonly ArrayView[];
  readonly accumulate: boolean;
  /** Takes the place of the sum. */
  readonly extreme?: Extreme;
  value(operands: readonly Value[]): Value;
}

/** Fewer loads and stores than this take less time than waking the threads. */
const PARALLEL_ACCESSES = 2 ** 17;
/** With this many tiles, threads get about equal shares. */
const ENOUGH_TILES = 32;

const volume = (dimensions: readonly Dimension[]): number =>
  product(dimensions.map(({ extent }) => extent));

export function nestLoops(nest: Nest, spare: Spare): void {
  const { target, accumulate, extreme } = nest;
  const dimensions = merged(nest.dimensions);
  const kept = dimensions.filter((dimension) => !isSummed(dimension));
  const clear = (): void => {
    if (!accumulate && volume(kept) > 0)
      nestLoops(filling(target, kept, identityOf(extreme)), spare);
  };
  if (volume(dimensions) === 0) return clear();

  const isLarge = volume(dimensions) * (1 + nest.operands.length) >= PARALLEL_ACCESSES;
  const shape = tiling(dimensions, isLarge && !extreme);
  const isShared = isLarge && !spare.isAlone;
  const keptTiles = product(shape.outer.filter((d) => !isSummed(d)).map(tileCount));
  const [longest] = shape.outer.filter(isSummed).sort((a, b) => tileCount(b) - tileCount(a));
  if (isShared && keptTiles < ENOUGH_TILES && longest && tileCount(longest) > keptTiles) {
    const { tile, extent, limit } = longest;
    const add = (first: Value, last: Value, copy: ArrayView): void => {
      const share = {
        start: first.times(tile),
        end: last.times(tile).min(limit ?? extent),
        step: tile,
      };
      tileLoops({ ...nest, target: copy, accumulate: true }, shape, (d, name, all, body) =>
        code.for(name, d === longest ? share : all, body),
      );
    };
    const [length, units] = [volume(kept), tileCount(longest)];
    const actual = {
      length: kept.reduce((all, d) => all.times(d.limit ?? d.extent), code.value(1)),
      units: code
        .value(limit ?? extent)
        .plus(tile - 1)
        .over(tile),
    };
    if (withPrivateSums({ target, length, accumulate, extreme, units, actual, add }, spare)) return;
  }

  // An element is complete after one visit only if all summed loops are innermost.
  const order = [...shape.outer, ...shape.inner];
  const revisits = longest !== undefined || order.slice(0, firstOfInnerSum(order)).some(isSummed);
  if (revisits) clear();
  tileLoops({ ...nest, accumulate: accumulate || revisits }, shape, (dimension, ...loop) =>
    (isShared && !isSummed(dimension) ? code.parallel : code.for)(...loop),
  );
}

export const filling = (
  target: ArrayView,
  dimensions: readonly Dimension[],
  constant = 0,
): Nest => ({
  dimensions: dimensions.map((it) => ({ ...it, strides: [it.strides[0]] })),
  target,
  operands: [],
  accumulate: false,
  value: () => code.value(constant, target.type),
});

const firstOfInnerSum = (order: readonly Dimension[]): number =>
  order.findLastIndex((dimension) => !isSummed(dimension)) + 1;

/** @param overTiles Makes the loop over one dimension's tiles. */
function tileLoops(
  { target, operands, accumulate, extreme, value }: Nest,
  { outer, inner, unrolled }: Tiling,
  overTiles: (dimension: Tiled, ...loop: Parameters<typeof code.for>) => void,
): void {
  const all = [...new Set([...outer, ...inner])];
  const order = [...outer, ...inner];
  const counters = new Map<Tiled, Value>();
  let lanes: Lanes | undefined;
  /** The loops of `order` from `depth` up to below `stop`, around a body. */
  function loops(depth: number, stop: number, body: () => void): void {
    if (depth === stop) return body();
    const dimension = order[depth];
    const { extent, limit, tile } = dimension;
    const [name, end] = ['ijklmnpqrs'[all.indexOf(dimension)] ?? 'i', limit ?? extent];
    const pass = (counter: Value): void => {
      counters.set(dimension, counter);
      loops(depth + 1, stop, body);
    };
    if (depth < outer.length)
      return overTiles(dimension, tile > 1 ? `${name}0` : name, { end, step: tile }, pass);
    const start = counters.get(dimension);
    const next = extent % tile === 0 && !limit ? start?.plus(tile) : start?.plus(tile).min(end);
    if (lanes && depth === order.length - 1) {
      const length = extent % tile === 0 && !limit ? tile : undefined;
      return lanes.loop(start ?? code.value(0), code.value(next ?? end), length, pass);
    }
    (depth === order.length - 1 ? code.vector : code.for)(name, { start, end: next ?? end }, pass);
  }

  const arraysAt = (shifts: readonly number[]): ArrayView[] =>
    [target, ...operands].map((origin, n) =>
      [...counters]
        .sort(([a], [b]) => b.strides[n] - a.strides[n])
        .reduce(
          (at, [{ strides, steps = strides }, counter]) => at.from(counter.times(steps[n])),
          origin,
        )
        .from(shifts[n]),
    );
  const still = [target, ...operands].map(() => 0);
  const points = shiftsOf(
    unrolled.filter((dimension) => !isSummed(dimension)),
    still,
  );
  // A constant factor is taken off the terms, and applied once.
  let scale: Value | undefined;
  function totalAt(point: readonly number[]): Value {
    const terms = shiftsOf(unrolled.filter(isSummed), point).map((shifts) => {
      const [, ...read] = arraysAt(shifts).map((array) => array.at(0));
      const term = value(read);
      const [left, right] = factorsOf(term);
      if (left?.known === undefined || extreme) return term;
      scale = left;
      return right;
    });
    return terms.reduce((a, b) => a.plus(b));
  }

  const cut = outer.length + firstOfInnerSum(inner);
  loops(0, cut, () => {
    const cells = points.map((point) => arraysAt(point)[0].at(0));
    let results: Value[];
    if (cut < order.length && extreme) {
      const own = (lanes = new Lanes(extreme, target.type, order[order.length - 1].tile));
      loops(cut, order.length, () => own.take(totalAt(points[0])));
      results = [own.result()];
    } else if (cut < order.length) {
      const sums = (results = points.map(() => code.let('sum', 0, target.type)));
      loops(cut, order.length, () =>
        points.map(totalAt).forEach((total, n) => {
          const factors = factorsOf(total);
          if (factors.length > 0) sums[n].set(code.math('multiplyAdd', ...factors, sums[n]));
          else sums[n].add(total);
        }),
      );
    } else if (points.length === 1) results = [totalAt(points[0])];
    // All loads come before the first store, which a compiler must assume to change them.
    else results = points.map((point) => code.let('sum', totalAt(point)));
    results.forEach((sum, n) => {
      const scaled = scale?.times(sum) ?? sum;
      if (accumulate) fold(cells[n], scaled, extreme);
      else cells[n].set(scaled);
    });
  });
}

/** How far each array is from `origin` at each point of some dimensions. */
const shiftsOf = (
  dimensions: readonly Dimension[],
  origin: readonly number[],
): (readonly number[])[] =>
  dimensions.reduce(
    (points, { extent, strides }) =>
      points.flatMap((point) =>
        Array.from({ length: extent }, (_, n) =>
          point.map((shift, array) => shift + n * strides[array]),
        ),
      ),
    [origin],
  );

/** The two sides of a product, or none. */
export const factorsOf = ({ expression: it, type }: Value): Value[] =>
  it.kind === 'binary' && it.operator === '*'
    ? [it.left, it.right].map((side) => new Value(side, type))
    : [];
