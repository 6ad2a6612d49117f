// Element-wise work and sums as a tiled loop nest: parallel over tiles, and vectorized within one.
import {
  accumulate as addTo,
  assign,
  binary,
  declare,
  element,
  least,
  literal,
  loops,
  plus,
  type Range,
  times,
  variable,
} from '../../loops/build.js';
import type { Element, Expression, Statement, Variable } from '../../loops/program.js';
import { product } from '../layout.js';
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
  /** The elements at the origin. */
  readonly target: Element;
  readonly operands: readonly Element[];
  readonly accumulate: boolean;
  value(operands: readonly Element[]): Expression;
}

/** Fewer loads and stores than this take less time than waking the threads. */
const PARALLEL_ACCESSES = 2 ** 17;
/** With this many tiles, threads get about equal shares. */
const ENOUGH_TILES = 32;

const volume = (dimensions: readonly Dimension[]): number =>
  product(dimensions.map(({ extent }) => extent));

export function nestLoops(nest: Nest, spare: Spare): Statement[] {
  const { target, accumulate } = nest;
  const dimensions = merged(nest.dimensions);
  const kept = dimensions.filter((dimension) => !isSummed(dimension));
  const cleared = (): Statement[] =>
    accumulate
      ? []
      : zeroLoops(
          target,
          kept.map((d) => ({ ...d, strides: [d.strides[0]] })),
          spare,
        );
  if (volume(dimensions) === 0) return volume(kept) > 0 ? cleared() : [];

  const isLarge = volume(dimensions) * (1 + nest.operands.length) >= PARALLEL_ACCESSES;
  const shape = tiling(dimensions, isLarge);
  const keptTiles = product(shape.outer.filter((d) => !isSummed(d)).map(tileCount));
  const [longest] = shape.outer.filter(isSummed).sort((a, b) => tileCount(b) - tileCount(a));
  if (isLarge && keptTiles < ENOUGH_TILES && longest && tileCount(longest) > keptTiles) {
    const add = (first: Expression, last: Expression, copy: Element): Statement[] =>
      tileLoops({ ...nest, target: copy, accumulate: true }, shape, (dimension) =>
        dimension === longest
          ? {
              start: times(first, longest.tile),
              end: least(times(last, longest.tile), longest.extent),
            }
          : {},
      );
    const [length, units] = [volume(kept), tileCount(longest)];
    const shared = withPrivateSums({ target: target.array, length, accumulate, units, add }, spare);
    if (shared) return shared;
  }

  // An element is complete after one visit only if all summed loops are innermost.
  const order = [...shape.outer, ...shape.inner];
  const revisits = longest !== undefined || order.slice(0, firstOfInnerSum(order)).some(isSummed);
  return [
    ...(revisits ? cleared() : []),
    ...tileLoops({ ...nest, accumulate: accumulate || revisits }, shape, (dimension) =>
      isLarge && !isSummed(dimension) ? { schedule: 'parallel' } : {},
    ),
  ];
}

export const zeroLoops = (
  target: Element,
  dimensions: readonly Dimension[],
  spare: Spare,
): Statement[] =>
  nestLoops(
    {
      dimensions,
      target,
      operands: [],
      accumulate: false,
      value: () => literal(target.array.type, 0),
    },
    spare,
  );

const firstOfInnerSum = (order: readonly Dimension[]): number =>
  order.findLastIndex((dimension) => !isSummed(dimension)) + 1;

/** @param adjust Changes the loop over one dimension's tiles. */
function tileLoops(
  { target, operands, accumulate, value }: Nest,
  { outer, inner, unrolled }: Tiling,
  adjust: (dimension: Tiled) => Partial<Range>,
): Statement[] {
  const all = [...new Set([...outer, ...inner])];
  const letter = (dimension: Tiled): string => 'ijklmnpqrs'[all.indexOf(dimension)] ?? 'i';
  const end = ({ limit, extent }: Tiled): Expression | number => limit ?? extent;
  const counters = new Map<Tiled, Variable>();
  const tileRanges = outer.map((dimension): Range => {
    const counter = variable(letter(dimension) + (dimension.tile > 1 ? '0' : ''));
    counters.set(dimension, counter);
    return { counter, end: end(dimension), step: dimension.tile, ...adjust(dimension) };
  });
  const pointRanges = inner.map((dimension): Range => {
    const { extent, limit, tile } = dimension;
    const [start, counter] = [counters.get(dimension), variable(letter(dimension))];
    counters.set(dimension, counter);
    const schedule = dimension === inner.at(-1) ? 'vector' : 'serial';
    if (!start) return { counter, end: end(dimension), schedule };
    const next = plus(start, tile);
    const isWhole = extent % tile === 0 && !limit;
    return { counter, start, end: isWhole ? next : least(next, end(dimension)), schedule };
  });

  const elementsAt = (shifts: readonly number[]): Element[] =>
    [target, ...operands].map((origin, array) => {
      const terms = [...counters].sort(([a], [b]) => b.strides[array] - a.strides[array]);
      const at = terms.map(([{ strides }, counter]) => times(strides[array], counter));
      return element(origin.array, [...at, shifts[array]].reduce(plus, origin.index));
    });
  const still = [target, ...operands].map(() => 0);
  const results = shiftsOf(
    unrolled.filter((dimension) => !isSummed(dimension)),
    still,
  ).map((shifts) => {
    const terms = shiftsOf(unrolled.filter(isSummed), shifts).map((all) =>
      factored(value(elementsAt(all).slice(1))),
    );
    const sum = variable('sum', target.array.type);
    const total = terms.map(({ rest }) => rest).reduce((a, b) => binary('+', a, b));
    const { scale } = terms[0];
    const store = (result: Expression): Statement =>
      assign(
        elementsAt(shifts)[0],
        accumulate ? '+=' : '=',
        scale ? binary('*', scale, result) : result,
      );
    return { sum, total, store };
  });

  const cut = firstOfInnerSum(inner);
  const around = (body: Statement[]): Statement[] =>
    loops([...tileRanges, ...pointRanges.slice(0, cut)], body);
  const stores = results.map(({ sum, store }) => store(sum));
  if (cut < inner.length) {
    return around([
      ...results.map(({ sum }) => declare(sum, literal(sum.type, 0))),
      ...loops(
        pointRanges.slice(cut),
        results.map(({ sum, total }) => addTo(sum, total)),
      ),
      ...stores,
    ]);
  }
  if (results.length === 1) return around([results[0].store(results[0].total)]);
  // All loads come before the first store, which a compiler must assume to change them.
  return around([...results.map(({ sum, total }) => declare(sum, total)), ...stores]);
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

/** Takes off a constant factor, which a sum then applies once. */
const factored = (term: Expression): { scale?: Expression; rest: Expression } =>
  term.kind === 'binary' && term.operator === '*' && term.left.kind === 'literal'
    ? { scale: term.left, rest: term.right }
    : { rest: term };
