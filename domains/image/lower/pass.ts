// One pass on a processor: tiles in parallel, and in each a slide along the first axis, in which
// every image that is kept in rows runs just far enough ahead of those that read it.
import { freshName } from '../../../emit/loops/builder/recording.js';
import { code, type Value } from '../../../emit/loops/index.js';
import { BYTES } from '../../../emit/loops/program.js';
import { product } from '../../../emit/distributed/layout.js';
import type { Pass } from '../schedule.js';
import { bind, keep, numbered } from './numbering.js';
import { displaced, indexOf, letterOf, placeOf, type Point } from './points.js';
import { narrowest, noReach, stagesOf } from './reach.js';
import { placeInRing, ringFor } from './rings.js';
import { bound, clipped, grown, isInSpan, rangeOf, within, type Span } from './spans.js';
import { LINE_BYTES, type Sweep, sweepOf } from './stage.js';
import { sweepLine, sweepRows } from './sweep.js';
import type { Memory } from './translate.js';

/** Rings of more bytes than this lie in the workspace, and are not allocated for each tile. */
const SCRATCH_BYTES = 2 ** 18;
/** The workspace has rings for at most this many threads. */
const MOST_WORKERS = 256;
/** Fewer operations than this take less time than waking the other threads. */
const PARALLEL_OPERATIONS = 2 ** 17;

/** @param isNative Whether the code is C++, which has vectors and rounds an `f32` after every operation. */
export function lowerPass(pass: Pass, memory: Memory, isNative: boolean): void {
  // The parameters keep their names.
  for (const { array } of memory.stores) freshName(array.array.name);
  const joins = isNative || memory.pipeline.precision === 'f64';
  numbered(joins, planPass(pass, memory, isNative));
}

/** Takes the workspace that `lowerPass` would, and makes no code. */
export function reserveRings(pass: Pass, memory: Memory): void {
  if (pass.rows.length > 0) planPass(pass, memory, true);
}

/** Takes the workspace that a pass needs, and gives the body that makes its code. */
function planPass(pass: Pass, memory: Memory, isNative: boolean): () => void {
  const { nodes, pipeline } = memory;
  const { shape, precision } = pipeline;
  const rank = shape.length;
  // Only the points that some result needs are cut into tiles.
  const { before, after } = memory.stores.map(({ box }) => box ?? noReach(rank)).reduce(narrowest);
  const extents = shape.map((extent, axis) => extent - before[axis] - after[axis]);
  if (extents.some((extent) => extent <= 0)) return () => {};
  const sides = pass.tile.map((side, axis) => Math.min(side, extents[axis]));
  const counts = extents.map((extent, axis) => Math.ceil(extent / sides[axis]));
  const tiles = product(counts);

  const { stages, demands } = stagesOf(nodes, pass, rank);
  const step = rank === 2 ? pass.jam : 1;
  let ringsLength = 0;
  const rings = [...demands].reverse().map(([node, demand]) => {
    const ring = ringFor(demand, sides, step, LINE_BYTES / BYTES[precision]);
    const offset = ringsLength;
    ringsLength += ring.length;
    return { node, ring, offset };
  });

  // Without the sources, whatever they were made by.
  const used = stages
    .flatMap(({ reaches }) => [...reaches.keys()])
    .filter((id) => !pass.sources.includes(id) || nodes[id].op === 'input')
    .map((id) => nodes[id]);
  const wraps = used.some((node) => 'boundary' in node && node.boundary === 'wrap');
  const work = used.reduce((sum, it) => sum + (it.op === 'conv' ? it.mask.weights.length : 1), 0);
  const isParallel = tiles > 1 && product(extents) * work >= PARALLEL_OPERATIONS;
  const mostWorkers = isParallel ? Math.min(tiles, MOST_WORKERS) : 1;
  const isLarge = ringsLength * BYTES[precision] > SCRATCH_BYTES;
  const workspace = isLarge ? memory.workspace(mostWorkers * ringsLength) : undefined;

  function spanOf(tile: Value, axis: number): Span {
    const [first, side] = [before[axis], sides[axis]];
    const last = first + (counts[axis] - 1) * side;
    const name = `${letterOf(axis, rank)}0`;
    const start = keep(bind(placeOf(tile, counts, axis).times(side).plus(first), name));
    const end = bound(start.plus(side), first + side, last + side);
    return clipped({ start: bound(start, first, last), end }, first, first + extents[axis]);
  }

  /** @param worker Whose part of the workspace it uses, if there is one. */
  function lowerTile(number: Value, worker?: Value): void {
    const spans = counts.map((_, axis) => spanOf(number, axis));
    const corner = spans.map(({ start }) => start.value);
    const kept = rings.map(({ node, ring, offset }) => {
      const name = `${memory.nameOf(node)}_rows`;
      const array = workspace ?? code.scratch(name, precision, ring.length);
      const start = worker ? bind(worker.times(ringsLength).plus(offset), name) : code.value(0);
      return { node, array, placeOf: (point: Point) => placeInRing(ring, start, corner, point) };
    });
    const sweeps = stages.map((it) => sweepOf({ pass, memory, isNative, wraps, spans, kept }, it));
    if (rank === 1) sweeps.forEach(sweepLine);
    else slide(sweeps, rank, step);
  }

  return () => {
    const loop = isParallel ? code.parallel : code.for;
    if (!workspace) return tiles === 1 ? lowerTile(code.value(0)) : loop('tile', tiles, lowerTile);
    const workers = isParallel ? bind(code.threads.min(mostWorkers), 'workers') : 1;
    loop('worker', workers, (worker) =>
      code.for('tile', code.share(tiles, worker, workers), (tile) => lowerTile(tile, worker)),
    );
  };
}

/** @param step How far the tile slides at a time. */
function slide(sweeps: readonly Sweep[], rank: number, step: number): void {
  const own = sweeps[sweeps.length - 1].spans[0];
  const ahead = Math.max(...sweeps.map(({ halo }) => halo.before[0] + halo.after[0]));
  const whole = grown(own, Math.ceil(ahead / step) * step, 0);
  code.for(letterOf(0, rank), { ...rangeOf(whole), step }, (counter) =>
    sweeps.forEach((sweep) => {
      const newest = displaced(within(whole, counter), sweep.halo.after[0]);
      if (rank === 2) return sweepRows(sweep, [], newest, ahead === 0);
      const [planes, rows] = sweep.spans;
      code.if(ahead === 0 || isInSpan(newest, planes, 1), () => {
        const z = within(planes, bind(indexOf(newest), 'z'));
        code.for('y', { ...rangeOf(rows), step: sweep.pass.jam }, (y) =>
          sweepRows(sweep, [z], within(rows, y), true),
        );
      });
    }),
  );
}
