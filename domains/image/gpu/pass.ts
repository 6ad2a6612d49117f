// One pass on a GPU: a block for each tile. Its threads fill the arrays in shared memory one after
// another, each for the tile and its halo, and then compute the results. Neighbouring threads take
// neighbouring points of a row, so that loads and stores coalesce.
import { product } from '../../../emit/distributed/layout.js';
import { code, type Value } from '../../../emit/loops/index.js';
import { bind, keep, numbered } from '../lower/numbering.js';
import {
  addressOf,
  coordinate,
  displaced,
  isBetween,
  letterOf,
  placeOf,
  type Point,
} from '../lower/points.js';
import { added, noReach, type Stage, widest } from '../lower/reach.js';
import { type Memory, type Store, Translator } from '../lower/translate.js';
import type { Pass } from '../schedule.js';
import { type Staging, stagingOf, withHalo } from './staging.js';

/** The values of a node on a tile and its halo, in C order. */
type SharedTile = Store & Pick<Stage, 'halo'>;

export function lowerGpuPass(pass: Pass, memory: Memory): void {
  const { shape, precision } = memory.pipeline;
  const staging = stagingOf(pass, memory);
  const { tile, stages } = staging;
  const counts = shape.map((extent, axis) => Math.ceil(extent / tile[axis]));
  code.parallel('tile', product(counts), (number) =>
    // No value leaves the tile, so that the host never reads a scalar or holds a mask.
    numbered(true, () => {
      const corner = tile.map((side, axis) => {
        const start = placeOf(number, counts, axis).times(side);
        const name = `${letterOf(axis, shape.length)}0`;
        return coordinate(keep(bind(start, name)), 0, (counts[axis] - 1) * side);
      });
      const shared = stages.slice(0, -1).flatMap(({ roots, halo }) =>
        roots.map((node) => {
          const name = `${memory.nameOf(node)}_tile`;
          return {
            node,
            halo,
            array: code.scratch(name, precision, product(withHalo(tile, halo))),
          };
        }),
      );
      const compute = (at: Point) => (): void =>
        stages.forEach((stage) => computeStage(memory, staging, shared, stage, at));
      const inner = interior(memory, staging, corner);
      const isInner = inner.map(({ low, high }, axis) => isBetween(corner[axis], low, high + 1));
      code.if(pass.split && isInner, compute(inner), compute(corner));
    }),
  );
}

/**
 * The tiles that meet no border. A whole block takes one side of the test, so no warp diverges.
 * Their corner has a narrower range, from which the tests for the border fall away.
 */
function interior({ pipeline, stores }: Memory, { tile, stages }: Staging, corner: Point): Point {
  const needs = stages.map(({ halo, margin }) => added(halo, margin));
  const boxes = stores.flatMap(({ box }) => box ?? []);
  const { before, after } = [...needs, ...boxes].reduce(widest, noReach(tile.length));
  return corner.map((at, axis) => {
    const side = tile[axis];
    const low = Math.ceil(before[axis] / side) * side;
    const high = Math.floor((pipeline.shape[axis] - after[axis]) / side - 1) * side;
    return low <= high ? { ...at, low, high } : at;
  });
}

function computeStage(
  memory: Memory,
  { tile, stages, wraps }: Staging,
  shared: readonly SharedTile[],
  stage: Stage,
  corner: Point,
): void {
  const { shape } = memory.pipeline;
  const { halo, roots, kept } = stage;
  const isLast = stage === stages.at(-1);
  const sides = withHalo(tile, halo);
  code.vector('point', product(sides), (number) => {
    const places = sides.map((_, axis) =>
      bind(placeOf(number, sides, axis), `d${letterOf(axis, sides.length)}`),
    );
    const anywhere = corner.map(({ base, low, high }, axis) => {
      const at = bind(base.plus(places[axis]), letterOf(axis, shape.length));
      return displaced(coordinate(at, low, high + sides[axis] - 1), -halo.before[axis]);
    });
    const mayLeave = !isLast && wraps;
    const point = anywhere.map((at, axis) =>
      mayLeave ? at : { ...at, low: Math.max(at.low, 0), high: Math.min(at.high, shape[axis] - 1) },
    );

    const fromShared = (node: number, at: Point): Value | undefined => {
      const held = kept.has(node) && shared.find((it) => it.node === node);
      if (!held) return undefined;
      const local = at.map((given, axis) => {
        const isOwn = given.base.expression === point[axis].base.expression;
        const base = isOwn ? places[axis] : given.base.minus(corner[axis].base);
        return displaced({ ...given, base }, held.halo.before[axis]);
      });
      return held.array.at(addressOf(local, withHalo(tile, held.halo)));
    };
    const filled = shared.filter(({ node }) => roots.includes(node));
    const stores = isLast ? memory.stores : filled.map((it) => ({ ...it, placeOf: () => number }));
    code.if(mayLeave || anywhere.map((at, axis) => isBetween(at, 0, shape[axis])), () =>
      new Translator(memory, fromShared).write(stores, [point]),
    );
  });
}
