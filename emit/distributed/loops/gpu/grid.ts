// Element-wise work and reductions as loops for a GPU, where a parallel nest without vector loops has a
// thread for each pass, and any other a block.
import {
  type ArrayView,
  code,
  type Condition,
  type Place,
  type Value,
} from '../../../loops/index.js';
import { BYTES } from '../../../loops/program.js';
import type { Extreme } from '../../formula.js';
import { product } from '../../layout.js';
import { fold, identityOf } from '../folds.js';
import { factorsOf, filling, type Nest } from '../nest.js';
import { type Dimension, isSummed, merged } from '../tiling.js';
import { blocking } from './blocking.js';

/** An index for each dimension. */
type Point = readonly Value[];

interface Steps {
  readonly start?: Value;
  readonly end: number;
  readonly step?: number;
}

/** Work at each point of some dimensions, whose strides need only say what lies near what. */
export interface Work {
  readonly dimensions: readonly Dimension[];
  readonly type: ArrayView['type'];
  /** Takes the place of the sum. */
  readonly extreme?: Extreme;
  /** Leaves out some points. It needs that every operand has every dimension. */
  includes?(at: Point): Condition;
  readonly operands: readonly ((at: Point) => Value)[];
  value(operands: readonly Value[], at: Point): Value;
  store(at: Point, value: Value): void;
}

/** How many of a block's partial results one thread joins between two barriers. */
const FAN_IN = 8;
/** The elements that are read or written together, at most. */
const SECTOR = 8;

const offsetOf = (at: Point, strides: readonly number[]): Value =>
  [...strides.keys()]
    .sort((a, b) => strides[b] - strides[a])
    .reduce((sum, n) => sum.plus(at[n].times(strides[n])), code.value(0));

/** The strides of an array that has only some dimensions, the last of them fastest. */
const packed = (sides: readonly number[], some: readonly number[]): number[] =>
  sides.map((_, n) =>
    some.includes(n) ? product(some.slice(some.indexOf(n) + 1).map((it) => sides[it])) : 0,
  );

export function nestOnGrid(nest: Nest): void {
  const { target, accumulate, extreme, value } = nest;
  const dimensions = merged(nest.dimensions);
  if (dimensions.some(({ extent }) => extent === 0)) {
    const kept = dimensions.filter((it) => !isSummed(it));
    if (!accumulate && kept.every(({ extent }) => extent > 0))
      nestOnGrid(filling(target, kept, identityOf(extreme)));
    return;
  }
  const [cell, ...operands] = [target, ...nest.operands].map((origin, array) => {
    const strides = dimensions.map((it) => it.strides[array]);
    return (at: Point) => origin.at(offsetOf(at, strides));
  });
  const store: Work['store'] = (at, result) =>
    accumulate ? fold(cell(at), result, extreme) : cell(at).set(result);
  gridLoops({ dimensions, type: target.type, extreme, operands, value, store });
}

export function gridLoops(work: Work): void {
  const { dimensions, type, extreme } = work;
  const { order, tiles, parts, isShort, stages } = blocking(dimensions, BYTES[type]);
  const extents = dimensions.map(({ extent }) => extent);
  const summed = order.filter((n) => isSummed(dimensions[n]));
  const kept = order.filter((n) => !summed.includes(n));
  /** By dimension, the threads that lie side by side along it. */
  const widths = tiles.map((tile, n) => (isShort && summed.includes(n) ? 1 : tile));
  const [ways, partCount] = [widths, parts].map((sides) => product(summed.map((n) => sides[n])));

  /** By dimension: the first point of the block's tile, the place within it, and their sum. */
  const [origin, lane, at] = [0, 1, 2].map(() => dimensions.map(() => code.value(0)));
  const letter = (n: number): string => 'ijklmnpqrs'[order.indexOf(n)] ?? 'i';

  /** A loop along each of some dimensions, but for those with a single pass. */
  function along(
    [n, ...others]: readonly number[],
    loop: typeof code.for,
    [counters, suffix]: [Value[], string],
    bounds: (n: number) => Steps,
    body: () => void,
  ): void {
    if (n === undefined) return body();
    const { start = code.value(0), end, step = 1 } = bounds(n);
    const pass = (counter: Value): void => {
      counters[n] = counter;
      along(others, loop, [counters, suffix], bounds, body);
    };
    if (start.known === 0 && step >= end) pass(start);
    else loop(letter(n) + suffix, { start, end, step }, pass);
  }

  /** Even one pass is a launch of its own. */
  function launch(passes: number, nest: () => void): void {
    if (passes > 1) nest();
    else code.parallel('only', 1, nest);
  }

  /** @param sides By dimension, the steps in which it was reached. */
  const isInside = (some: readonly number[], sides: readonly number[]): Condition => [
    some.map((n) => {
      const { extent, limit } = dimensions[n];
      return (!limit && extent % sides[n] === 0) || at[n].lt(limit ?? extent);
    }),
    work.includes?.(at) ?? true,
  ];

  /** The block's threads take the points of its tile along some dimensions. */
  const inLanes = (some: readonly number[], sides: readonly number[], body: () => void): void =>
    along(
      some,
      code.vector,
      [lane, ''],
      (n) => ({ end: sides[n] }),
      () => {
        for (const n of some) at[n] = origin[n].plus(lane[n]);
        body();
      },
    );

  const shared = new Map<number, ArrayView>();
  function stage(): void {
    for (const [array, layout] of stages) {
      const [own, tile] = [layout.order, code.scratch('tile', type, layout.length)];
      shared.set(array, tile);
      inLanes(own, tiles, () =>
        code.if(isInside(own, tiles), () =>
          tile.at(offsetOf(lane, layout.strides)).set(work.operands[array - 1](at)),
        ),
      );
    }
  }

  function term(): Value {
    const place = lane.map((it, n) => (isShort && summed.includes(n) ? at[n] : it));
    const operands = work.operands.map((load, n) => {
      const [tile, layout] = [shared.get(n + 1), stages.get(n + 1)];
      return tile && layout ? tile.at(offsetOf(place, layout.strides)) : load(at);
    });
    return work.value(operands, at);
  }

  function addTerm(sum: Place): void {
    const value = term();
    const factors = extreme ? [] : factorsOf(value);
    if (factors.length > 0) sum.set(code.math('multiplyAdd', ...factors, sum));
    else fold(sum, value, extreme);
  }

  const fresh = (): Place => code.let(extreme ? 'best' : 'sum', identityOf(extreme), type);
  const turns = (first: (n: number) => Value) => (n: number) => ({
    start: first(n),
    end: extents[n],
    step: widths[n] * parts[n],
  });

  /** All the terms that fall to one thread. */
  function total(): Value {
    if (summed.length === 0) return term();
    const sum = fresh();
    const first = (n: number): Value => (isShort ? code.value(0) : origin[n].plus(lane[n]));
    along(summed, code.for, [at, '1'], turns(first), () => addTerm(sum));
    return sum;
  }

  const outputs = product(kept.map((n) => extents[n]));
  if (stages.size === 0 && ways * partCount === 1) {
    const ones = tiles.map(() => 1);
    return launch(outputs, () =>
      along(
        kept,
        code.parallel,
        [at, ''],
        (n) => ({ end: extents[n] }),
        () => code.if(isInside(kept, ones), () => work.store(at, total())),
      ),
    );
  }

  const byTarget = kept.toSorted((a, b) => dimensions[b].strides[0] - dimensions[a].strides[0]);
  const count = product(kept.map((n) => tiles[n]));
  // Of the parts' results. Those of one block lie together, unless they are too few to fill sectors.
  const [elementStride, partStride] = count < SECTOR ? [partCount, 1] : [1, outputs];
  const strides = [...packed(extents, byTarget).map((it) => it * elementStride), partStride];
  const partial = partCount > 1 && code.scratch('partial', type, outputs * partCount);

  /** Each thread's result goes to shared memory, where they are joined in a fixed order. */
  function joined(store: (result: Value) => void): void {
    const cells = code.scratch('cells', type, count * (ways | 1)).rows(ways | 1);
    const row = (): Value => offsetOf(lane, packed(tiles, kept));
    const own = (): Place => cells.at(row(), offsetOf(lane, packed(tiles, summed)));
    inLanes(order, tiles, () => {
      if (stages.size > 0) own().set(identityOf(extreme));
      else code.if(isInside(kept, tiles), () => own().set(total()));
    });
    if (stages.size > 0) {
      const first = [...origin];
      along(
        summed,
        code.for,
        [origin, '1'],
        turns((n) => first[n]),
        () => {
          stage();
          inLanes(order, tiles, () => code.if(isInside(order, tiles), () => addTerm(own())));
        },
      );
    }
    function join(start: Value | number, end: number, step: number): Value {
      const sum = fresh();
      code.for('cell', { start, end, step }, (cell) => fold(sum, cells.at(row(), cell), extreme));
      return sum;
    }
    let width = ways;
    while (width > FAN_IN) {
      const [end, step] = [width, (width = Math.ceil(width / FAN_IN))];
      inLanes(kept, tiles, () =>
        code.vector('lane', step, (first) =>
          code.if(isInside(kept, tiles), () => cells.at(row(), first).set(join(first, end, step))),
        ),
      );
    }
    inLanes(byTarget, tiles, () => code.if(isInside(kept, tiles), () => store(join(0, width, 1))));
  }

  const part = dimensions.map(() => code.value(0));
  function block(): void {
    for (const n of summed) origin[n] = part[n].times(tiles[n]);
    if (partial) {
      const place = (): Value => offsetOf([...at, offsetOf(part, packed(parts, summed))], strides);
      joined((result) => partial.at(place()).set(result));
    } else if (!isShort) joined((result) => work.store(at, result));
    else {
      stage();
      inLanes(kept, tiles, () => code.if(isInside(kept, tiles), () => work.store(at, total())));
    }
  }
  const overTiles = (n: number): Steps => ({ end: extents[n], step: tiles[n] });
  launch(partCount * product(kept.map((n) => Math.ceil(extents[n] / tiles[n]))), () =>
    along(
      summed,
      code.parallel,
      [part, '_part'],
      (n) => ({ end: parts[n] }),
      () => along(kept, code.parallel, [origin, '0'], overTiles, block),
    ),
  );
  if (!partial) return;

  // A second launch joins the parts. The dimensions keep their positions, which `store` goes by.
  gridLoops({
    dimensions: [...dimensions, { extent: partCount, strides: [0] }].map((it, n) => ({
      extent: summed.includes(n) ? 1 : it.extent,
      strides: [it.strides[0], strides[n]],
    })),
    type,
    extreme,
    operands: [(point) => partial.at(offsetOf(point, strides))],
    value: ([value]) => value,
    store: work.store,
  });
}
