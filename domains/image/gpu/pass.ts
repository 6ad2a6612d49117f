// One pass on a GPU: a block for each tile. Its threads fill the arrays in shared memory one after
// another, each for the tile and its halo, and then compute the results. Neighbouring threads take
// neighbouring points of a row, so that loads and stores coalesce.
import {
  assign,
  branch,
  convert,
  element,
  index,
  loops,
  minus,
  plus,
  quotient,
  remainder,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type { ArrayVariable, Element, Expression, Statement } from '../../../emit/loops/program.js';
import { Block } from '../lower/block.js';
import {
  addressOf,
  allOf,
  type Condition,
  coordinate,
  type Coordinate,
  displaced,
  isBetween,
  isInBox,
  type Point,
} from '../lower/points.js';
import { noReach, type Stage, widest } from '../lower/reach.js';
import type { PassMemory } from '../lower/rounds.js';
import { Translator } from '../lower/translate.js';
import type { Pass } from '../schedule.js';
import { type Staging, stagingOf, volume, withHalo } from './staging.js';

/** The values of a node on a tile and its halo, in C order. */
interface SharedTile {
  readonly array: ArrayVariable;
  readonly sides: readonly number[];
  readonly before: readonly number[];
}

/** The place along one axis of the point that has this number in C order. */
function placeOf(number: Expression, sides: readonly number[], axis: number): Expression {
  if (sides[axis] === 1) return index(0);
  const run = quotient(number, volume(sides.slice(axis + 1)));
  return volume(sides.slice(0, axis)) > 1 ? remainder(run, sides[axis]) : run;
}

const letterOf = (axis: number, rank: number): string => 'zyx'[3 - rank + axis];

export function lowerPass(pass: Pass, memory: PassMemory): Statement[] {
  const { shape } = memory.pipeline;
  const staging = stagingOf(pass, memory);
  const counts = shape.map((extent, axis) => Math.ceil(extent / staging.tile[axis]));
  // The outermost block is the tile's, so that the host never reads a scalar or holds a mask.
  const [root, number] = [new Block(), variable('tile')];
  const corner = staging.tile.map((side, axis) => {
    const name = `${letterOf(axis, shape.length)}0`;
    const start = root.keep(root.bind(times(placeOf(number, counts, axis), side), name));
    return coordinate(start, 0, (counts[axis] - 1) * side);
  });
  const tile = new Tile(root, staging, memory);
  const inner = pass.split ? tile.interior(corner) : { corner, when: undefined };
  root.branch(
    inner.when,
    (block) => tile.compute(block, inner.corner),
    (block) => tile.compute(block, corner),
  );
  return loops([{ counter: number, end: volume(counts), schedule: 'parallel' }], root.finish());
}

class Tile {
  private readonly shared = new Map<number, SharedTile>();

  constructor(
    root: Block,
    private readonly staging: Staging,
    private readonly memory: PassMemory,
  ) {
    for (const { roots, halo } of staging.stages.slice(0, -1)) {
      const sides = withHalo(staging.tile, halo);
      for (const node of roots) {
        const name = `${memory.nameOf(node)}_tile`;
        const array = root.scratch(name, memory.pipeline.precision, volume(sides));
        this.shared.set(node, { array, sides, before: halo.before });
      }
    }
  }

  /**
   * The tiles that meet no border. A whole block takes one side of the test, so no warp diverges.
   * Their corner has a narrower range, from which the tests for the border fall away.
   */
  interior(corner: Point): { corner: Point; when: Condition } {
    const { tile, stages } = this.staging;
    const { shape } = this.memory.pipeline;
    const needs = stages.map(({ halo, margin }) => ({
      before: halo.before.map((own, axis) => own + margin.before[axis]),
      after: halo.after.map((own, axis) => own + margin.after[axis]),
    }));
    const boxes = this.memory.stores.flatMap(({ box }) => box ?? []);
    const { before, after } = [...needs, ...boxes].reduce(widest, noReach(shape.length));
    const narrowed = corner.map((at, axis) => {
      const side = tile[axis];
      const low = Math.ceil(before[axis] / side) * side;
      const high = Math.floor((shape[axis] - after[axis]) / side - 1) * side;
      return low <= high ? { ...at, low, high } : at;
    });
    const tests = narrowed.map(({ low, high }, axis) => isBetween(corner[axis], low, high + 1));
    return { corner: narrowed, when: allOf(tests) };
  }

  compute(block: Block, corner: Point): void {
    for (const stage of this.staging.stages) {
      const sides = withHalo(this.staging.tile, stage.halo);
      block.loop('point', { end: volume(sides), schedule: 'vector' }, (body, number) => {
        const places = sides.map((_, axis) =>
          body.bind(placeOf(number, sides, axis), `d${letterOf(axis, sides.length)}`),
        );
        this.computePoint(body, stage, corner, places, number);
      });
    }
  }

  /** @param places Of the point, from the corner of the stage's halo. */
  private computePoint(
    outer: Block,
    stage: Stage,
    corner: Point,
    places: readonly Expression[],
    number: Expression,
  ): void {
    const { memory, staging } = this;
    const { shape } = memory.pipeline;
    const { halo, roots, kept } = stage;
    const isLast = stage === staging.stages.at(-1);
    const anywhere = corner.map(({ base, low, high }, axis) => {
      const at = outer.bind(plus(base, places[axis]), letterOf(axis, shape.length));
      const last = high + withHalo(staging.tile, halo)[axis] - 1;
      return displaced(coordinate(at, low, last), -halo.before[axis]);
    });
    const mayLeave = !isLast && staging.wraps;
    const when = mayLeave ? [] : allOf(anywhere.map((at, axis) => isBetween(at, 0, shape[axis])));
    const point = anywhere.map((at, axis) =>
      mayLeave ? at : { ...at, low: Math.max(at.low, 0), high: Math.min(at.high, shape[axis] - 1) },
    );

    const inTile = (block: Block, { array, sides, before }: SharedTile, at: Point): Element => {
      const local = at.map((given, axis): Coordinate => {
        const base =
          given.base === point[axis].base ? places[axis] : minus(given.base, corner[axis].base);
        return displaced({ ...given, base }, before[axis]);
      });
      return element(array, addressOf(block, local, sides));
    };
    outer.branch(when, (block) => {
      const translator = new Translator(memory, block, (node, at, within) => {
        const held = kept.has(node) ? this.shared.get(node) : undefined;
        return held && inTile(within, held, at);
      });
      // All loads come before the first store, which may overwrite what an output held.
      const stores = isLast
        ? this.results(translator, point)
        : roots.flatMap((node) => {
            const { array } = this.shared.get(node) ?? {};
            return array ? assign(element(array, number), '=', translator.value(node, point)) : [];
          });
      block.push(...stores);
    });
  }

  private results(translator: Translator, point: Point): Statement[] {
    const { shape } = this.memory.pipeline;
    return this.memory.stores.flatMap(({ node, array, box }) => {
      const when = box ? isInBox(point, shape, box) : [];
      if (!when) return [];
      const value = convert(array.type, translator.value(node, point));
      const target = element(array, addressOf(translator.block, point, shape));
      return branch(when, [assign(target, '=', value)]);
    });
  }
}
