// One pass on a processor: tiles in parallel, and in each a slide along the first axis, in which
// every image that is kept in rows runs just far enough ahead of those that read it.
import { assign, branch, convert, element, index, least, plus, quotient, remainder, times } from '../../../emit/loops/build.js';
import type { Expression, Statement } from '../../../emit/loops/program.js';
import type { Pass } from '../schedule.js';
import { Block } from './block.js';
import { addressOf, displaced, indexOf, isInBox, type Point } from './points.js';
import { narrowest, noReach, stagesOf, widest, type Stage } from './reach.js';
import { ringElement, ringShape, type Ring } from './rings.js';
import type { PassMemory } from './rounds.js';
import { bound, clipped, grown, isInSpan, rangeOf, within, type Span } from './spans.js';
import { sweepLine, sweepRows, type Sweep } from './sweep.js';
import type { Translator } from './translate.js';

const BYTES = { f64: 8, f32: 4, u8: 1 };
const LINE_BYTES = 64;
/** Rings of more bytes than this lie in the workspace: a thread's stack may have only 512 KiB. */
const STACK_BYTES = 2 ** 18;
/** The workspace has rings for at most this many threads. */
const MOST_WORKERS = 256;
/** Fewer operations than this take less time than waking the other threads. */
const PARALLEL_OPERATIONS = 2 ** 17;

const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);

/** @param isNative Whether the code is C++, where an `f32` is rounded after every operation. */
export function lowerPass(pass: Pass, memory: PassMemory, isNative: boolean): Statement[] {
  const root = new Block();
  new PassLowering(pass, memory).lower(root);
  return root.finish(isNative || memory.pipeline.precision === 'f64');
}

class PassLowering {
  private readonly stages: readonly Stage[];
  private readonly rank: number;
  /** Where the points start that some result needs, and how many there are. */
  private readonly corner: readonly number[];
  private readonly extents: readonly number[];
  private readonly tile: readonly number[];
  /** How far a tile slides at a time. */
  private readonly step: number;

  constructor(
    private readonly pass: Pass,
    private readonly memory: PassMemory,
  ) {
    const { shape } = memory.pipeline;
    this.rank = shape.length;
    this.stages = stagesOf(memory.nodes, pass, this.rank);
    const { before, after } = memory.stores.map(({ box }) => box ?? noReach(this.rank)).reduce(narrowest);
    this.corner = before;
    this.extents = shape.map((extent, axis) => Math.max(0, extent - before[axis] - after[axis]));
    this.tile = pass.tile.map((side, axis) => Math.min(side, this.extents[axis]));
    this.step = this.rank === 2 ? pass.jam : 1;
  }

  lower(root: Block): void {
    if (this.extents.includes(0)) return;
    const { precision } = this.memory.pipeline;
    const kept = this.stages.slice(0, -1);
    const shapes = kept.map((stage) => ringShape(stage, this.tile, this.step, LINE_BYTES / BYTES[precision]));
    const length = shapes.reduce((sum, shape) => sum + shape.length, 0);
    const counts = this.extents.map((extent, axis) => Math.ceil(extent / this.tile[axis]));
    const tiles = product(counts);
    const isParallel = tiles > 1 && product(this.extents) * this.operations() >= PARALLEL_OPERATIONS;
    const schedule = isParallel ? 'parallel' : 'serial';

    const lowerTile = (block: Block, tile: Expression, home: (ring: number) => Pick<Ring, 'array' | 'start'>): void => {
      const spans = counts.map((_, axis) => this.spanOf(block, tile, counts, axis));
      const corner = spans.map(({ start }) => start.value);
      const rings = new Map(kept.map(({ roots }, at) => [roots[0], { ...shapes[at], ...home(at), corner }]));
      this.slide(block, this.stages.map((stage) => this.sweepOf(block, stage, spans, rings)));
    };
    if (length * BYTES[precision] <= STACK_BYTES) {
      const onStack = (block: Block, tile: Expression): void =>
        lowerTile(block, tile, (at) => ({
          array: block.scratch(`${this.memory.nameOf(kept[at].roots[0])}_rows`, precision, shapes[at].length),
          start: index(0),
        }));
      return tiles === 1 ? onStack(root, index(0)) : root.loop('tile', { end: tiles, schedule }, onStack);
    }
    const most = isParallel ? Math.min(tiles, MOST_WORKERS) : 1;
    const array = this.memory.workspace(most * length);
    const workers = root.bind(most > 1 ? least({ kind: 'threads' }, most) : index(1), 'workers');
    root.loop('worker', { end: workers, schedule }, (block, worker) => {
      const [start, end] = [worker, plus(worker, 1)].map((at) => quotient(times(at, tiles), workers));
      block.loop('tile', { start, end }, (body, tile) =>
        lowerTile(body, tile, (at) => {
          const earlier = shapes.slice(0, at).reduce((sum, shape) => sum + shape.length, 0);
          const name = `${this.memory.nameOf(kept[at].roots[0])}_rows`;
          return { array, start: body.bind(plus(times(worker, length), earlier), name) };
        }),
      );
    });
  }

  /** Roughly, for each point. */
  private operations(): number {
    const { nodes } = this.memory;
    const used = this.stages.flatMap(({ reaches }) => [...reaches.keys()].map((id) => nodes[id]));
    return used.reduce((sum, node) => sum + (node.op === 'conv' ? node.mask.weights.length : 1), 0);
  }

  private spanOf(block: Block, tile: Expression, counts: readonly number[], axis: number): Span {
    const [first, side] = [this.corner[axis], this.tile[axis]];
    const last = first + (counts[axis] - 1) * side;
    const run = quotient(tile, product(counts.slice(axis + 1)));
    const place = product(counts.slice(0, axis)) > 1 ? remainder(run, counts[axis]) : run;
    const start = block.keep(block.bind(plus(times(place, side), first), `${'zyx'.at(axis - this.rank)}0`));
    const whole = { start: bound(start, first, last), end: bound(plus(start, side), first + side, last + side) };
    return clipped(block, whole, first, first + this.extents[axis]);
  }

  private sweepOf(block: Block, stage: Stage, tile: readonly Span[], rings: ReadonlyMap<number, Ring>): Sweep {
    const { memory, pass } = this;
    const { nodes, stores } = memory;
    const { shape, precision } = memory.pipeline;
    const { roots, kept, halo, reaches } = stage;
    const ring = stage === this.stages.at(-1) ? undefined : rings.get(roots[0]);
    // What wraps around is kept under the index that it has before it does.
    const wraps = this.wraps();
    const spans = tile.map((span, axis) => {
      const wide = grown(span, halo.before[axis], halo.after[axis]);
      return wraps ? clipped(block, wide, -Infinity, Infinity) : clipped(block, wide, 0, shape[axis]);
    });
    const isLoaded = (node: number): boolean => kept.has(node) || memory.image(node) !== undefined;
    const written = (translator: Translator, point: Point): Statement[] => {
      const { block: body } = translator;
      if (ring) return [assign(ringElement(body, ring, point), '=', translator.value(roots[0], point))];
      return stores.flatMap(({ node, array, box }) => {
        const when = box ? isInBox(point, shape, box) : [];
        if (!when) return [];
        const value = convert(array.type, translator.value(node, point));
        return branch(when, [assign(element(array, addressOf(body, point, shape)), '=', value)]);
      });
    };
    const arrays = [...[...reaches.keys()].flatMap((id) => (kept.has(id) ? [] : (memory.image(id) ?? []))), ...(ring ? [] : stores.map(({ array }) => array))];
    return {
      memory,
      spans,
      margin: (ring ? [] : stores).reduce((most, { box }) => widest(most, box ?? most), stage.margin),
      split: pass.split,
      jam: pass.jam,
      lanes: LINE_BYTES / Math.min(BYTES[precision], ...arrays.map(({ type }) => BYTES[type])),
      convolves: [...reaches.keys()].some((id) => nodes[id].op === 'conv' && !isLoaded(id)),
      isLoaded,
      override(node, point, body) {
        const held = kept.has(node) ? rings.get(node) : undefined;
        return held && ringElement(body, held, point);
      },
      // All loads come before the first store, which might overlap them for all that a compiler knows.
      compute: (translator, points) => translator.block.push(...points.flatMap((point) => written(translator, point))),
    };
  }

  private wraps(): boolean {
    const { nodes } = this.memory;
    const entered = new Set(this.pass.results);
    for (const id of entered) {
      const node = nodes[id];
      if (this.pass.sources.includes(id)) continue;
      if (node.op === 'shift' || node.op === 'conv') return node.boundary === 'wrap';
      for (const operand of node.operands) entered.add(operand);
    }
    return false;
  }

  private slide(block: Block, sweeps: readonly Sweep[]): void {
    if (this.rank === 1) return sweeps.forEach((sweep) => sweepLine(block, sweep));
    const { step, stages } = this;
    const own = sweeps[sweeps.length - 1].spans[0];
    const ahead = Math.max(...stages.map(({ halo }) => halo.before[0] + halo.after[0]));
    const whole = grown(own, Math.ceil(ahead / step) * step, 0);
    block.loop(this.rank === 2 ? 'y' : 'z', { ...rangeOf(whole), step }, (body, counter) => {
      sweeps.forEach((sweep, at) => {
        const newest = displaced(within(whole, counter), stages[at].halo.after[0]);
        if (this.rank === 2) return sweepRows(body, sweep, [], newest, ahead === 0);
        const [planes, rows] = sweep.spans;
        body.branch(ahead === 0 ? [] : isInSpan(newest, planes, 1), (plane) => {
          const z = within(planes, plane.bind(indexOf(newest), 'z'));
          plane.loop('y', { ...rangeOf(rows), step: sweep.jam }, (inner, y) => sweepRows(inner, sweep, [z], within(rows, y), true));
        });
      });
    });
  }
}
