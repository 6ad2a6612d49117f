// One pass on a GPU: a block for each tile. Its threads fill the arrays in shared memory one after
// another, each for the tile and its halo, and then compute the results. Neighbouring threads take
// neighbouring points of a row, so that loads and stores coalesce.
import { product } from '../../../emit/distributed/layout.js';
import { type ArrayView, type Cell, code, type Value } from '../../../emit/loops/index.js';
import { bind, keep, numbered } from '../lower/numbering.js';
import {
  addressOf,
  coordinate,
  displaced,
  isBetween,
  placeOf,
  type Point,
} from '../lower/points.js';
import { added, noReach, type Stage, widest } from '../lower/reach.js';
import type { PassMemory } from '../lower/rounds.js';
import { commit, resultsAt, type Write } from '../lower/stores.js';
import { Translator } from '../lower/translate.js';
import type { Pass } from '../schedule.js';
import { type Staging, stagingOf, withHalo } from './staging.js';

/** The values of a node on a tile and its halo, in C order. */
interface SharedTile {
  readonly array: ArrayView;
  readonly sides: readonly number[];
  readonly before: readonly number[];
}

const letterOf = (axis: number, rank: number): string => 'zyx'[3 - rank + axis];

export function lowerPass(pass: Pass, memory: PassMemory): void {
  const { shape } = memory.pipeline;
  const staging = stagingOf(pass, memory);
  const counts = shape.map((extent, axis) => Math.ceil(extent / staging.tile[axis]));
  code.parallel('tile', product(counts), (number) =>
    // No value leaves the tile, so that the host never reads a scalar or holds a mask.
    numbered(true, () => {
      const corner = staging.tile.map((side, axis) => {
        const start = placeOf(number, counts, axis).times(side);
        const name = `${letterOf(axis, shape.length)}0`;
        return coordinate(keep(bind(start, name)), 0, (counts[axis] - 1) * side);
      });
      const tile = new Tile(staging, memory);
      const inner = tile.interior(corner);
      code.if(
        pass.split && inner.map(({ low, high }, axis) => isBetween(corner[axis], low, high + 1)),
        () => tile.compute(inner),
        () => tile.compute(corner),
      );
    }),
  );
}

class Tile {
  private readonly shared = new Map<number, SharedTile>();

  constructor(
    private readonly staging: Staging,
    private readonly memory: PassMemory,
  ) {
    for (const { roots, halo } of staging.stages.slice(0, -1)) {
      const sides = withHalo(staging.tile, halo);
      for (const node of roots) {
        const name = `${memory.nameOf(node)}_tile`;
        const array = code.scratch(name, memory.pipeline.precision, product(sides));
        this.shared.set(node, { array, sides, before: halo.before });
      }
    }
  }

  /**
   * The tiles that meet no border. A whole block takes one side of the test, so no warp diverges.
   * Their corner has a narrower range, from which the tests for the border fall away.
   */
  interior(corner: Point): Point {
    const { tile, stages } = this.staging;
    const { shape } = this.memory.pipeline;
    const needs = stages.map(({ halo, margin }) => added(halo, margin));
    const boxes = this.memory.stores.flatMap(({ box }) => box ?? []);
    const { before, after } = [...needs, ...boxes].reduce(widest, noReach(shape.length));
    return corner.map((at, axis) => {
      const side = tile[axis];
      const low = Math.ceil(before[axis] / side) * side;
      const high = Math.floor((shape[axis] - after[axis]) / side - 1) * side;
      return low <= high ? { ...at, low, high } : at;
    });
  }

  compute(corner: Point): void {
    for (const stage of this.staging.stages) {
      const sides = withHalo(this.staging.tile, stage.halo);
      code.vector('point', product(sides), (n) => this.computePoint(stage, corner, sides, n));
    }
  }

  /** @param number Of the point, in the tile and the stage's halo. */
  private computePoint(stage: Stage, corner: Point, sides: number[], number: Value): void {
    const { memory, staging } = this;
    const { shape } = memory.pipeline;
    const { halo, roots, kept } = stage;
    const isLast = stage === staging.stages.at(-1);
    const places = sides.map((_, axis) =>
      bind(placeOf(number, sides, axis), `d${letterOf(axis, sides.length)}`),
    );
    const anywhere = corner.map(({ base, low, high }, axis) => {
      const at = bind(base.plus(places[axis]), letterOf(axis, shape.length));
      return displaced(coordinate(at, low, high + sides[axis] - 1), -halo.before[axis]);
    });
    const mayLeave = !isLast && staging.wraps;
    const point = anywhere.map((at, axis) =>
      mayLeave ? at : { ...at, low: Math.max(at.low, 0), high: Math.min(at.high, shape[axis] - 1) },
    );

    const inTile = (held: SharedTile, at: Point): Cell => {
      const local = at.map((given, axis) => {
        const isOwn = given.base.expression === point[axis].base.expression;
        const base = isOwn ? places[axis] : given.base.minus(corner[axis].base);
        return displaced({ ...given, base }, held.before[axis]);
      });
      return held.array.at(addressOf(local, held.sides));
    };
    code.if(mayLeave || anywhere.map((at, axis) => isBetween(at, 0, shape[axis])), () => {
      const translator = new Translator(memory, (node, at) => {
        const held = kept.has(node) ? this.shared.get(node) : undefined;
        return held && inTile(held, at);
      });
      if (isLast) return commit(resultsAt(translator, memory.stores, point));
      const filled = [...this.shared].filter(([node]) => roots.includes(node));
      commit(
        filled.map(([node, { array }]): Write => [array.at(number), translator.value(node, point)]),
      );
    });
  }
}
