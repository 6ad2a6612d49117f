// The seconds of one iteration: the instructions of each step on one block, the bytes that do not fit
// a cache, and the blocks of the task that has the most.
import { match } from 'ts-pattern';
import { BYTES } from '../../emit/loops/program.js';
import type { Machine } from '../../emit/machine.js';
import { momentLayout, slabOf, triangle } from './layout.js';
import {
  type Densities,
  type Moments,
  type Problem,
  roundUp,
  tasksOf,
  type Variant,
} from './variant.js';

/** What surrounds a step, and so decides its price. */
export type Setting = Pick<Variant, 'block' | 'fused' | 'spread'>;

/** Instructions for each component and vector of events, most of them in `exp`. */
const NORMALIZING = 30;
/** Straight code on registers runs more instructions at once than an element-wise loop does. */
const STRAIGHT = 0.6;
/** Instructions to start and end a loop, and to call a step. */
const [LOOP, CALL] = [10, 40];
/** What a step may keep on a thread's stack. */
const STACK_BYTES = 2 ** 20;
/** What the private sums of all tasks may take, if there are several copies. */
const SUMS_BYTES = 2 ** 28;
/** The share of its time that a task may lose to other processes, while the rest wait for it. */
const STRAGGLING = 0.1;

export class CostModel {
  readonly lanes: number;
  readonly registers: number;
  /** One instruction on a whole vector, or on one element where there are none. */
  private readonly instruction: number;
  private readonly bytes: number;
  private readonly isFull: boolean;

  constructor(
    readonly problem: Problem,
    readonly machine: Machine,
  ) {
    const { device, vectorBytes, operation, scalar } = machine;
    this.registers = device === 'gpu' ? 64 : vectorBytes === 64 ? 32 : 16;
    this.instruction = vectorBytes > 0 ? (operation * vectorBytes) / 8 : 2.5 * scalar;
    this.bytes = BYTES[problem.type];
    this.lanes = Math.max(1, vectorBytes / (device === 'gpu' ? 8 : this.bytes));
    this.isFull = problem.covariance === 'full';
  }

  blocksOf({ block }: Pick<Setting, 'block'>): number {
    return Math.ceil(this.problem.events / block);
  }

  /** All but the densities and the moments: loading blocks, normalizing, and starting threads. */
  steps(setting: Setting): number {
    const { block, fused } = setting;
    const { dimensions, components } = this.problem;
    const { instruction } = this;
    const { memory, fork, caches, cores, device } = this.machine;
    const moving = (elements: number): number => (elements * memory * this.bytes) / 8;
    const transposing = block * dimensions * instruction * (device === 'gpu' ? 2 / this.lanes : 2);
    const loading = transposing + moving(block * dimensions) + 4 * CALL * instruction;
    const roots = block * components;
    const slab = slabOf(this.problem, setting);
    const spills = roots * this.bytes * (fused ? 1 : slab / cores) > caches.own / 2;
    const normalizing =
      components * (NORMALIZING * this.vectors(block) + 3 * LOOP) * instruction +
      (spills ? moving(3 * roots) : 0);
    const turns = this.turns(setting);
    if (fused) return turns * (loading + normalizing) + 3 * fork;
    const rounds = Math.ceil(this.blocksOf(setting) / slab);
    return (
      2 * turns * loading + rounds * Math.ceil(slab / cores) * normalizing + (2 + 3 * rounds) * fork
    );
  }

  densities(setting: Setting, densities: Densities): number {
    const { block, spread } = setting;
    const { dimensions, components } = this.problem;
    const { instruction, registers } = this;
    const { device } = this.machine;
    const vectors = this.vectors(block);
    const products = this.isFull ? triangle(dimensions) : dimensions;
    const one = match(densities)
      .with({ kind: 'loops' }, () => {
        const work = 4 * products + LOOP * (this.isFull ? dimensions : 1);
        return work * (device === 'gpu' ? vectors : block) * instruction;
      })
      .with({ kind: 'unrolled' }, ({ rows }) => {
        const panels = Math.ceil(dimensions / rows);
        const centring = this.isFull
          ? panels * dimensions - rows * triangle(panels - 1)
          : dimensions;
        // A triangle's sums live in registers, and so do a diagonal's parameters.
        const live = this.isFull ? rows + 3 : 3 * rows;
        const spilling = Math.max(1, live / registers);
        const work = (products + centring + dimensions) * spilling + 6 * panels;
        return (
          (STRAIGHT * work * vectors + 2 * (products + dimensions) + LOOP * panels) * instruction
        );
      })
      .with({ kind: 'gemm' }, ({ rows }) => {
        const sweeps = 5 * dimensions * vectors + 2 * dimensions * LOOP;
        return this.products(setting, dimensions, rows) + sweeps * instruction;
      })
      .exhaustive();
    const rows = densities.kind === 'gemm' ? 2 * dimensions + densities.rows : dimensions;
    const groups = spread.components * spread.cells;
    return this.total(setting, densities, Math.ceil(components / groups), one, rows * block);
  }

  moments(setting: Setting, moments: Moments): number {
    const { block, spread } = setting;
    const { dimensions, components } = this.problem;
    const { instruction, registers } = this;
    const { memory, cores, caches, device } = this.machine;
    const { length, tile } = momentLayout(this.problem, moments);
    const vectors = this.vectors(block);
    const side = dimensions + 1;
    const weighting = this.isFull ? side * (3 * vectors + LOOP) * instruction : 0;
    /** The share of so many pieces of the cells that the busiest task has. */
    const share = (pieces: number): number => Math.ceil(pieces / spread.cells) / pieces;
    const summing = match(moments)
      .with({ kind: 'cells' }, () => {
        const [cells, work] = this.isFull ? [length, 3] : [side, 6];
        const inFlight = this.isFull ? cells : cells * Math.ceil(components / spread.components);
        const passes = device === 'gpu' ? (this.vectors(inFlight) * cells) / inFlight : cells;
        return passes * (work * block + LOOP) * instruction * share(Math.ceil(cells / 32));
      })
      .with({ kind: 'tiles' }, ({ side: span, lanes }) => {
        const panels = Math.ceil(side / span);
        const [tiles, live, work] = this.isFull
          ? [
              triangle(panels),
              span * span + span + 1,
              triangle(panels - 1) * (span * span + span) + panels * (triangle(span) + span / 2),
            ]
          : [panels, 3 * span + 3, 4 * side + panels];
        const folding = tiles * (LOOP + tile * (2 + Math.log2(lanes)));
        const spilling = Math.max(1, (live / registers) ** 2);
        return (
          STRAIGHT * ((work * spilling + tiles) * vectors + folding) * instruction * share(tiles)
        );
      })
      .with({ kind: 'gemm' }, ({ rows }) => {
        const adding = side * (LOOP + 3 * this.vectors((side + rows) / 2)) * instruction;
        return (this.products(setting, side, rows) + adding) * share(Math.ceil(side / rows));
      })
      .exhaustive();
    const own = Math.ceil(components / spread.components);
    const copies = spread.events * components * length;
    if (spread.events > 1 && 8 * copies > SUMS_BYTES) return Infinity;
    const streaming = 8 * own * length > caches.own ? (2 * length * memory) / spread.cells : 0;
    const kept =
      (this.isFull ? 2 : 1) * side * block + (moments.kind === 'gemm' ? moments.rows * side : 0);
    return (
      this.total(setting, moments, own, weighting + summing + streaming, kept) +
      (2 * copies * memory) / cores
    );
  }

  private vectors(count: number): number {
    return Math.ceil(count / this.lanes);
  }

  /** The blocks of the worker that has the most. */
  private turns(setting: Setting): number {
    const { cores } = this.machine;
    const rounds = Math.ceil(tasksOf(setting.spread) / cores);
    const blocks = Math.ceil(this.blocksOf(setting) / setting.spread.events);
    return (rounds + (cores > 1 ? STRAGGLING : 0)) * blocks;
  }

  /** The products of a block with a triangle of this side, in panels of rows. */
  private products({ block }: Setting, side: number, rows: number): number {
    const { flop, packing, call, device, cores } = this.machine;
    let seconds = 0;
    for (let top = 0; top < side; top += rows) {
      const height = Math.min(rows, side - top);
      const width = top + height;
      const packed = block * (width + height) + width * height;
      const work = 2 * block * width * roundUp(height, 4) * flop + packed * packing;
      // On a GPU the host launches each product, and the loops before and after it.
      seconds += (work * this.bytes) / 8 + (device === 'gpu' ? 3 * call * cores : call);
    }
    return seconds;
  }

  /**
   * @param one The seconds of one block and one component.
   * @param kept The elements that the step goes over again for each component.
   */
  private total(
    setting: Setting,
    step: Densities | Moments,
    components: number,
    one: number,
    kept: number,
  ): number {
    const { device, caches, cores } = this.machine;
    const bytes = kept * this.bytes;
    if (device === 'gpu' && step.kind === 'gemm') {
      // Each product fills the device, and takes the loops around it to the host.
      if (setting.fused) return Infinity;
      return (this.blocksOf(setting) * this.problem.components * one) / cores;
    }
    if (device === 'cpu' && bytes > STACK_BYTES) return Infinity;
    // What outgrows the nearest cache is slower with each doubling.
    const distance =
      bytes > caches.own / 2 ? 2 : 1 + 0.15 * Math.max(0, Math.log2(bytes / caches.near));
    return this.turns(setting) * components * one * (step.kind === 'gemm' ? 1 : distance);
  }
}
