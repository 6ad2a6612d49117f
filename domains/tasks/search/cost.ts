// The seconds of a phase: its tasks are dealt to the workers in the order of their creation, each as
// soon as its blocks allow. So work, overhead, movement and lost parallelism are all in one figure.
import type { Machine } from '../../../emit/machine.js';
import { BYTES } from '../../../emit/loops/program.js';
import { lengthOf } from '../../../emit/arrays/checks.js';
import { cutOf, type Layout } from '../../../emit/tasks/layout.js';
import type { TaskProgram, View } from '../../../emit/tasks/program.js';
import type { Piece, Walk } from '../estimate/walk.js';
import type { Part, Pass, Sample } from './survey.js';

/** Processes with so many cores each. */
export type Cluster = Machine & { readonly processes: number };

/** The speed of each routine of a BLAS, as a share of that of a large product. */
const EFFICIENCY = { gemm: 1, syrk: 0.95, trsm: 0.85, potrf: 0.8 };

export interface Price {
  readonly seconds: number;
  readonly tasks: number;
  /** What the workers spend in all, in seconds. */
  readonly work: number;
  readonly overhead: number;
  readonly movement: number;
}

interface Touch {
  /** The place of the array, or -1 for a block that a task made. */
  readonly array: number;
  /** Absent for a whole array. */
  readonly at?: readonly number[];
  /** Tells tiles apart. */
  readonly tile: number;
  readonly writes: boolean;
  readonly bytes: number;
}

interface Priced {
  readonly work: number;
  readonly touches: readonly Touch[];
  readonly within?: Pass;
  readonly after?: readonly number[];
}

/** Up to so many accesses for each element are taken to lie close together, as in a stencil. */
const NEAR_REUSE = 4;
/** The cost of a byte from a shared cache, as a share of that from memory. */
const SHARED_CACHE = 0.4;
/** Equal tasks never take equal times, so a phase ends this share of its longest task later. */
const JITTER = 0.15;
/** Starting a counted loop, in operations. */
const LOOP_START = 8;
/** The share of an overhead that the creator pays alone, before any worker can start. */
const CREATION = 0.8;

/** The prices of one phase with one tiling. */
export class PhasePrices {
  private readonly parts: readonly Priced[];
  private readonly tiles: readonly (readonly number[])[];
  private readonly perByte: number;

  constructor(
    private readonly program: TaskProgram,
    layout: Pick<Layout, 'extents' | 'tiles'>,
    private readonly machine: Cluster,
    readonly sample: Sample,
  ) {
    const cuts = program.arrays.map(({ axes }) => axes.map((it) => cutOf(it, program, layout)));
    this.tiles = cuts.map((axes) => axes.map(({ tiles }) => tiles));
    const bytes = program.arrays.reduce(
      (sum, { type }, n) => sum + BYTES[type] * lengthOf(cuts[n].map(({ extent }) => extent)),
      0,
    );
    this.perByte = (machine.memory / 8) * (bytes > machine.caches.shared ? 1 : SHARED_CACHE);
    const made = new Map<Piece, number>();
    this.parts = sample.parts.map((part) => this.priced(part, made));
  }

  private priced({ kind, given, walk, within, after }: Part, made: Map<Piece, number>): Priced {
    const touches: Touch[] = [];
    let [footprint, rows] = [0, 0];
    kind.parameters.forEach((view, n) => {
      if (view.kind !== 'view' || view.access === 'pass') return;
      const piece = given[n] as Piece;
      const [used, length] = [accessesOf(walk, view), lengthOf(piece.shape)];
      const bytes = Math.min(used, length) * BYTES[view.elements.type];
      const array = piece.array ? this.program.arrays.indexOf(piece.array) : -1;
      if (array < 0 && !made.has(piece)) made.set(piece, -1 - made.size);
      const tile = made.get(piece) ?? this.blockOf(array, piece.at);
      touches.push({ array, at: piece.at, tile, writes: view.access !== 'read', bytes });
      footprint += bytes;
      if (piece.array && used > 0) rows += Math.min(used, runsOf(piece));
    });
    const { flop, scalar, packing, call, jump, vectorBytes } = this.machine;
    const ownCache = this.machine.caches.own;
    let own = -walk.blasAccesses;
    for (const { loads, stores } of walk.accesses.values()) own += loads + stores;
    let [work, flops] = [0, walk.flops];
    for (const [routine, count] of walk.blas) {
      work += (count * flop) / (vectorBytes > 0 ? EFFICIENCY[routine] : 1);
      flops -= count;
    }
    if (walk.blasCalls > 0) work += walk.blasCalls * call + (footprint / 8) * packing;
    // A user's loops seldom run in vectors.
    work += (flops + own + LOOP_START * walk.loops + walk.surcharge) * scalar + rows * jump;
    // Tiles that are gone over many times, and do not fit the cache, come from further away each time.
    const repeated = 8 * own - NEAR_REUSE * footprint;
    if (repeated > 0 && footprint > ownCache)
      work += repeated * (1 - ownCache / footprint) * SHARED_CACHE * this.perByte;
    return { work, touches, within, after };
  }

  /** A number for the block that holds a tile. With no `sizes`, each tile is a block. */
  private blockOf(array: number, at?: readonly number[], sizes?: readonly number[]): number {
    let place = 0;
    at?.forEach((index, axis) => {
      place = place * this.tiles[array][axis] + Math.floor(index / (sizes?.[axis] ?? 1));
    });
    return (at ? place + 1 : 0) * this.tiles.length + array;
  }

  /** The parts of each task. */
  private fuse(fusion: Layout['fusion']): Priced[][] {
    const tasks: Priced[][] = [];
    let [run, group] = [-1, -1];
    for (const part of this.parts) {
      let fused: Pass | undefined;
      for (let it = part.within; it; it = it.outer) if (fusion[it.fusible] > 0) fused = it;
      const next = fused ? Math.floor(fused.pass / fusion[fused.fusible]) : -1;
      if (fused?.run === run && next === group) tasks[tasks.length - 1].push(part);
      else tasks.push([part]);
      [run, group] = [fused?.run ?? -1, next];
    }
    return tasks;
  }

  price({ blocks, fusion }: Pick<Layout, 'blocks' | 'fusion'>): Price {
    const { machine } = this;
    const { overheads } = machine;
    const schedule = new Schedule(machine.cores * machine.processes);
    const tasks = this.fuse(fusion);
    const remote = 1 - 1 / machine.processes;
    const sent = new Set<number>();
    let [work, overhead, movement, longest] = [0, 0, 0, 0];
    for (const parts of tasks) {
      const held = new Map<number, boolean>();
      const touchedAt = new Map<number, number>();
      let [busy, moved, streamed, wholes] = [0, 0, 0, 0];
      for (const part of parts) {
        busy += part.work;
        for (const { array, at, tile, writes, bytes } of part.touches) {
          const block = at ? this.blockOf(array, at, blocks[array]) : tile;
          held.set(block, writes || held.get(block) === true);
          if (array >= 0 && !at)
            wholes += lengthOf(this.tiles[array].map((n, k) => Math.ceil(n / blocks[array][k])));
          // What an earlier part of this task has touched may still lie in the cache.
          const isNear = streamed - (touchedAt.get(tile) ?? -Infinity) <= machine.caches.own;
          if (!isNear) moved += bytes * this.perByte;
          touchedAt.set(tile, isNear ? streamed : (streamed += bytes));
          // A task runs where it writes, and a process keeps what it has been sent.
          if (writes) sent.delete(tile);
          else if (remote > 0 && !sent.has(tile)) {
            moved += remote * (machine.latency + overheads.task + (bytes / 8) * machine.send);
            sent.add(tile);
          }
        }
      }
      const own =
        overheads.task + (held.size + wholes) * overheads.block + parts.length * overheads.part;
      const seconds = busy + moved + (1 - CREATION) * own;
      schedule.add(held, seconds, parts[0].after);
      longest = Math.max(longest, seconds);
      work += busy;
      movement += moved;
      overhead += own;
    }
    const jitter = schedule.workers > 1 && tasks.length > 1 ? JITTER * longest : 0;
    const { scale } = this.sample;
    return {
      seconds: scale * (schedule.end + jitter + CREATION * overhead),
      tasks: scale * tasks.length,
      work: scale * work,
      overhead: scale * overhead,
      movement: scale * movement,
    };
  }
}

function accessesOf(walk: Walk, view: View): number {
  const { loads = 0, stores = 0 } = walk.accesses.get(view.elements) ?? {};
  return loads + stores;
}

/** The runs of adjacent elements in a tile: one for each index before its last cut axis. */
function runsOf({ array, shape }: Piece): number {
  const last = array?.axes.map(({ kind }) => kind !== 'whole').lastIndexOf(true) ?? 0;
  return lengthOf(shape.slice(0, Math.max(0, last)));
}

/** A list schedule that never looks ahead. */
class Schedule {
  end = 0;
  private readonly free: Float64Array;
  /** When the last writer of each block ends, and when all its users so far do. */
  private readonly written = new Map<number, number>();
  private readonly used = new Map<number, number>();
  private readonly ends: number[] = [];

  constructor(readonly workers: number) {
    this.free = new Float64Array(workers);
  }

  /**
   * @param blocks Whether the task writes each.
   * @param after The places of earlier tasks that it waits for besides.
   */
  add(blocks: ReadonlyMap<number, boolean>, seconds: number, after: readonly number[] = []): void {
    const { free, ends } = this;
    let ready = 0;
    for (const earlier of after) ready = Math.max(ready, ends[earlier]);
    for (const [block, writes] of blocks)
      ready = Math.max(ready, (writes ? this.used : this.written).get(block) ?? 0);
    // Of the workers that are free in time, the last to be so leaves the least gap.
    let best = 0;
    for (let worker = 1; worker < free.length; worker++) {
      const [time, other] = [free[worker], free[best]];
      if (other > ready ? time < other : time > other && time <= ready) best = worker;
    }
    const end = (free[best] = Math.max(ready, free[best]) + seconds);
    for (const [block, writes] of blocks) {
      if (writes) this.written.set(block, end);
      this.used.set(block, Math.max(end, this.used.get(block) ?? 0));
    }
    ends.push(end);
    this.end = Math.max(this.end, end);
  }
}
