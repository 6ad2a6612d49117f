// One pass on a processor: tiles in parallel, and in each a slide along the first axis, in which
// every image that is kept in rows runs just far enough ahead of those that read it.
import { freshName } from '../../../emit/loops/builder/recording.js';
import { type ArrayView, code, type Value } from '../../../emit/loops/index.js';
import { BYTES } from '../../../emit/loops/program.js';
import { product } from '../../../emit/distributed/layout.js';
import type { Node } from '../pipeline.js';
import type { Pass } from '../schedule.js';
import { bind, keep, numbered } from './numbering.js';
import { displaced, indexOf, placeOf } from './points.js';
import { LINE_BYTES } from './prefetch.js';
import { narrowest, noReach, stagesOf, type Stage } from './reach.js';
import { ringShape, type Ring, type RingShape } from './rings.js';
import type { PassMemory } from './rounds.js';
import { bound, clipped, grown, isInSpan, rangeOf, within, type Span } from './spans.js';
import { sweepOf } from './stage.js';
import { sweepLine, sweepRows, type Sweep } from './sweep.js';

/** Rings of more bytes than this lie in the workspace, and are not allocated for each tile. */
const SCRATCH_BYTES = 2 ** 18;
/** The workspace has rings for at most this many threads. */
const MOST_WORKERS = 256;
/** Fewer operations than this take less time than waking the other threads. */
const PARALLEL_OPERATIONS = 2 ** 17;

/** @param isNative Whether the code is C++, which has vectors and rounds an `f32` after every operation. */
export function lowerPass(pass: Pass, memory: PassMemory, isNative: boolean): void {
  // The parameters keep their names.
  for (const { array } of memory.stores) freshName(array.array.name);
  const joins = isNative || memory.pipeline.precision === 'f64';
  numbered(joins, () => new PassLowering(pass, memory, isNative).lower());
}

/** Takes the workspace that `lowerPass` would, and makes no code. */
export function reserveRings(pass: Pass, memory: PassMemory): void {
  if (pass.rows.length > 0) new PassLowering(pass, memory, true).workspace();
}

type RingHome = (node: number, shape: RingShape) => Pick<Ring, 'array' | 'start'>;

class PassLowering {
  private readonly stages: readonly Stage[];
  private readonly rings: ReadonlyMap<number, RingShape>;
  private readonly rank: number;
  /** Where the points start that some result needs, and how many there are. */
  private readonly corner: readonly number[];
  private readonly extents: readonly number[];
  private readonly tile: readonly number[];
  /** Of tiles, along each axis. */
  private readonly counts: readonly number[];
  /** How far a tile slides at a time. */
  private readonly step: number;

  constructor(
    private readonly pass: Pass,
    private readonly memory: PassMemory,
    private readonly isNative: boolean,
  ) {
    const { shape, precision } = memory.pipeline;
    this.rank = shape.length;
    const { before, after } = memory.stores
      .map(({ box }) => box ?? noReach(this.rank))
      .reduce(narrowest);
    this.corner = before;
    this.extents = shape.map((extent, axis) => Math.max(0, extent - before[axis] - after[axis]));
    this.tile = pass.tile.map((side, axis) => Math.min(side, this.extents[axis]));
    this.counts = this.extents.map((extent, axis) => Math.ceil(extent / this.tile[axis]));
    this.step = this.rank === 2 ? pass.jam : 1;
    const { stages, demands } = stagesOf(memory.nodes, pass, this.rank);
    const line = LINE_BYTES / BYTES[precision];
    this.stages = stages;
    this.rings = new Map(
      [...demands]
        .reverse()
        .map(([node, demand]) => [node, ringShape(demand, this.tile, this.step, line)]),
    );
  }

  /** Of the rings of all nodes below `end`. */
  private lengthOf(end = Infinity): number {
    return [...this.rings].reduce((sum, [node, ring]) => sum + (node < end ? ring.length : 0), 0);
  }

  private isParallel(): boolean {
    const operations = this.usedNodes().reduce(
      (sum, node) => sum + (node.op === 'conv' ? node.mask.weights.length : 1),
      0,
    );
    return product(this.counts) > 1 && product(this.extents) * operations >= PARALLEL_OPERATIONS;
  }

  /** The array of the rings of at `most` so many threads, unless they are small enough to be a tile's own. */
  workspace(): { array: ArrayView; most: number } | undefined {
    const { memory } = this;
    if (
      this.extents.includes(0) ||
      this.lengthOf() * BYTES[memory.pipeline.precision] <= SCRATCH_BYTES
    )
      return undefined;
    const most = this.isParallel() ? Math.min(product(this.counts), MOST_WORKERS) : 1;
    return { array: memory.workspace(most * this.lengthOf()), most };
  }

  lower(): void {
    if (this.extents.includes(0)) return;
    const { memory } = this;
    const { precision } = memory.pipeline;
    const tiles = product(this.counts);
    const loop = this.isParallel() ? code.parallel : code.for;
    const nameOf = (node: number): string => `${memory.nameOf(node)}_rows`;
    const workspace = this.workspace();
    if (!workspace) {
      const inScratch = (tile: Value): void =>
        this.lowerTile(tile, (node, { length }) => ({
          array: code.scratch(nameOf(node), precision, length),
          start: code.value(0),
        }));
      return tiles === 1 ? inScratch(code.value(0)) : loop('tile', tiles, inScratch);
    }
    const { array, most } = workspace;
    const workers = most > 1 ? bind(code.threads.min(most), 'workers') : 1;
    loop('worker', workers, (worker) => {
      const home: RingHome = (node) => {
        const start = worker.times(this.lengthOf()).plus(this.lengthOf(node));
        return { array, start: bind(start, nameOf(node)) };
      };
      code.for('tile', code.share(tiles, worker, workers), (tile) => this.lowerTile(tile, home));
    });
  }

  /** Without the sources, whatever they were made by. */
  private usedNodes(): Node[] {
    const used = this.stages.flatMap(({ reaches }) => [...reaches.keys()]);
    return used
      .filter((id) => !this.pass.sources.includes(id) || this.memory.nodes[id].op === 'input')
      .map((id) => this.memory.nodes[id]);
  }

  private lowerTile(number: Value, home: RingHome): void {
    const { pass, memory, isNative } = this;
    const spans = this.counts.map((_, axis) => this.spanOf(number, axis));
    const corner = spans.map(({ start }) => start.value);
    const rings = new Map(
      [...this.rings].map(([node, shape]) => [node, { ...shape, ...home(node, shape), corner }]),
    );
    const wraps = this.usedNodes().some((node) => 'boundary' in node && node.boundary === 'wrap');
    const tile = { pass, memory, isNative, wraps, spans, rings };
    this.slide(this.stages.map((stage) => sweepOf(tile, stage)));
  }

  private spanOf(tile: Value, axis: number): Span {
    const { counts } = this;
    const [first, side] = [this.corner[axis], this.tile[axis]];
    const last = first + (counts[axis] - 1) * side;
    const name = `${'zyx'.at(axis - this.rank)}0`;
    const start = keep(bind(placeOf(tile, counts, axis).times(side).plus(first), name));
    const whole = {
      start: bound(start, first, last),
      end: bound(start.plus(side), first + side, last + side),
    };
    return clipped(whole, first, first + this.extents[axis]);
  }

  private slide(sweeps: readonly Sweep[]): void {
    if (this.rank === 1) return sweeps.forEach((sweep) => sweepLine(sweep));
    const { step, stages } = this;
    const own = sweeps[sweeps.length - 1].spans[0];
    const ahead = Math.max(...stages.map(({ halo }) => halo.before[0] + halo.after[0]));
    const whole = grown(own, Math.ceil(ahead / step) * step, 0);
    code.for(this.rank === 2 ? 'y' : 'z', { ...rangeOf(whole), step }, (counter) => {
      sweeps.forEach((sweep, at) => {
        const newest = displaced(within(whole, counter), stages[at].halo.after[0]);
        if (this.rank === 2) return sweepRows(sweep, [], newest, ahead === 0);
        const [planes, rows] = sweep.spans;
        code.if(ahead === 0 || isInSpan(newest, planes, 1), () => {
          const z = within(planes, bind(indexOf(newest), 'z'));
          code.for('y', { ...rangeOf(rows), step: sweep.jam }, (y) =>
            sweepRows(sweep, [z], within(rows, y), true),
          );
        });
      });
    });
  }
}
