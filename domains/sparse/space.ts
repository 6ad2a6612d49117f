// A laid-out matrix with numbered *slots* for vectors, and the calls of its kernels. It owns every
// index that they read, which is what keeps them within their arrays.
import type { CompiledLoops } from '../../driver/forms/loops.js';
import { Turns } from '../../driver/turns.js';
import { NEVER, pauser } from '../../emit/host.js';
import { placedOnce, zerosFor } from '../../emit/loops/arrays.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { type Layout, layOut } from './layout/index.js';
import type { Allocate } from './layout/tiles.js';
import { GRAM_SIDE } from './lower/gram.js';
import { MARGIN, type SizeName, SIZES } from './lower/sizes.js';
import { STRIP, VECTOR_ENTRIES } from './lower/vectors.js';
import { checkLength } from './matrix.js';
import { MOST_DEPTH } from './rules.js';
import type { Structure } from './structure.js';
import { LANES, roundUp, type SparseVariant } from './variant.js';

/** v(j) = scales[j-1] (A - center) v(j-1) - dampings[j-1] v(j-2) */
export interface Recurrence {
  readonly center: number;
  readonly scales: readonly number[];
  readonly dampings: readonly number[];
}

export type Term = readonly [weight: number, slot: number];

/** A slot, and the sum that it is to hold. Unless there is only one term, some weight is not 0. */
export type Combination = readonly [into: number, ...terms: Term[]];

const ONES = new Array<number>(MOST_DEPTH).fill(1);
export const MONOMIALS: Recurrence = { center: 0, scales: ONES, dampings: ONES.map(() => 0) };

const MOST_OUTPUTS = MOST_DEPTH + 3;
/**
 * Up to so many rows and entries, a kernel runs on the calling thread. Each other thread would start
 * its own team of workers, which spin for a while at the cost of the next team.
 */
const MOST_BRIEF = 2 ** 26;
/** A large allocation starts 16 bytes into a page. Skipping these keeps vector loads in one line. */
const SKIPPED_BYTES = 48;

const allocator =
  (loops: CompiledLoops): Allocate =>
  (type, length) => {
    const skipped = SKIPPED_BYTES / type.BYTES_PER_ELEMENT;
    const data = zerosFor(loops, type, length + skipped, 'Use a smaller matrix');
    return data.subarray(skipped) as typeof data;
  };

/** Whole cache lines, and an odd number of them, so that vectors do not fight over the same sets. */
const strideFor = (length: number): number => roundUp(length + 2 * MARGIN, 512) + 72;

export class Space {
  readonly rows: number;
  /** The products with the matrix since `exclusively` began. */
  products = 0;
  private readonly arrays;
  private readonly isBrief: boolean;
  private readonly sizes = new Int32Array(SIZES.length);
  private signal = NEVER;
  private pause = pauser();
  private readonly turns = new Turns();

  static async create(
    structure: Structure,
    variant: SparseVariant,
    slots: number,
    loops: CompiledLoops,
    signal?: AbortSignal,
  ): Promise<Space> {
    const { order, tile } = variant;
    const [ordered, tiles] = [structure.inOrder(order), structure.tiles(order, tile)];
    const layout = await layOut(ordered, variant, tiles, allocator(loops), pauser(signal));
    return new Space(variant, layout, slots, loops);
  }

  private constructor(
    readonly variant: SparseVariant,
    private readonly layout: Layout,
    readonly slots: number,
    private readonly loops: CompiledLoops,
  ) {
    const { threads: parts, depth } = variant;
    const { length, mostPlaces, ...lists } = layout;
    const [stride, placeStride] = [strideFor(roundUp(length, STRIP)), strideFor(mostPlaces)];
    if (stride >= 2 ** 31) throw new InputError('the matrix has too many rows');
    const allocate = allocator(loops);
    const mostTerms = MOST_OUTPUTS * (2 * MOST_DEPTH + 3);
    this.rows = layout.positions.length;
    this.isBrief = this.rows + layout.sliceStarts[layout.sliceStarts.length - 1] < MOST_BRIEF;
    this.resize({ parts, stride, placeStride, shells: depth });
    this.arrays = {
      ...lists,
      sizes: this.sizes,
      vectors: allocate(Float64Array, MARGIN + slots * stride),
      copies: allocate(Float64Array, mostPlaces && MARGIN + parts * (depth + 1) * placeStride),
      levelSlots: new Int32Array(depth + 1),
      dottedSlots: new Int32Array(2 * depth + 1),
      recurrence: new Float64Array(2 * depth + 1),
      grams: allocate(Float64Array, parts * GRAM_SIDE ** 2 * LANES),
      outputSlots: new Int32Array(MOST_OUTPUTS),
      termStarts: new Int32Array(MOST_OUTPUTS + 1),
      termSlots: new Int32Array(mostTerms),
      weights: new Float64Array(mostTerms),
      totals: new Float64Array(parts),
    };
  }

  get target(): CpuTarget {
    return this.loops.target as CpuTarget;
  }

  /** Calls share the slots, and so take turns. */
  exclusively<Result>(
    signal: AbortSignal | undefined,
    work: () => Promise<Result>,
  ): Promise<Result> {
    return this.turns.take(async () => {
      [this.signal, this.pause, this.products] = [signal ?? NEVER, pauser(signal), 0];
      try {
        return await work();
      } catch (error) {
        // Fill multiplies whatever lies beside a vector by zero, so no NaN may stay behind.
        this.arrays.vectors.fill(0);
        this.arrays.copies.fill(0);
        throw error;
      }
    }, signal);
  }

  /** @returns Whether all that was written is finite. */
  load(slot: number, vector: Float64Array, weight = 1): Promise<boolean> {
    return this.exchange('load', slot, vector, weight);
  }

  /** @returns Whether all that was written is finite. */
  store(slot: number, vector: Float64Array, weight = 1): Promise<boolean> {
    return this.exchange('store', slot, vector, weight);
  }

  /**
   * From the vector in the first of `levels`, computes those in the others.
   * @returns The Gram matrix of the slots `dotted`, afterwards.
   */
  async powers(
    levels: readonly number[],
    { center, scales, dampings }: Recurrence = MONOMIALS,
    dotted: readonly number[] = [],
  ): Promise<number[][]> {
    const { levelSlots, dottedSlots, recurrence, grams } = this.arrays;
    const depth = levels.length - 1;
    levelSlots.set(levels);
    dottedSlots.set(dotted);
    recurrence[0] = center;
    for (let level = 0; level < depth; level++)
      recurrence.set([scales[level], dampings[level]], 2 * level + 1);
    this.resize({ depth, dotted: dotted.length });
    await this.call(0);
    this.products += depth;
    const dot = (i: number, j: number): number => {
      let sum = 0;
      for (let at = (i * GRAM_SIDE + j) * LANES; at < grams.length; at += GRAM_SIDE ** 2 * LANES)
        for (let lane = 0; lane < LANES; lane++) sum += grams[at + lane];
      return sum;
    };
    return dotted.map((_, i) => dotted.map((_, j) => dot(Math.max(i, j), Math.min(i, j))));
  }

  /**
   * All in one pass, and in order: a later one sees what an earlier one wrote.
   * @returns The squared norm of the last.
   */
  combine(...combinations: Combination[]): Promise<number> {
    const { outputSlots, termStarts, termSlots, weights } = this.arrays;
    let at = 0;
    for (const [output, [into, ...terms]] of combinations.entries()) {
      for (const [weight, slot] of terms)
        if (weight !== 0 || terms.length === 1) [weights[at], termSlots[at++]] = [weight, slot];
      [outputSlots[output], termStarts[output + 1]] = [into, at];
    }
    this.resize({ outputs: combinations.length, length: roundUp(this.layout.length, STRIP) });
    return this.total(VECTOR_ENTRIES.combine);
  }

  private async exchange(
    direction: 'load' | 'store',
    slot: number,
    vector: Float64Array,
    weight: number,
  ): Promise<boolean> {
    // Its buffer may have been transferred or shrunk while the call waited.
    checkLength('a vector', vector, this.rows);
    if (direction === 'store') this.loops.prepare(vector);
    this.arrays.weights[0] = weight;
    this.resize({ slot, length: this.rows });
    return (await this.total(VECTOR_ENTRIES[direction], vector)) === 0;
  }

  private resize(sizes: Partial<Record<SizeName, number>>): void {
    for (const name in sizes)
      this.sizes[SIZES.indexOf(name as SizeName)] = sizes[name as SizeName] ?? 0;
  }

  private async total(entry: number, outside?: Float64Array): Promise<number> {
    // The entries on vectors follow that of the powers.
    await this.call(1 + entry, outside);
    return this.arrays.totals.reduce((sum, part) => sum + part);
  }

  /** A caller's array is only used on the calling thread, where nothing can take it away. */
  private async call(entry: number, outside?: Float64Array): Promise<void> {
    const { loops } = this;
    const arrays = loops.arrays[entry].map((name) => {
      const array =
        name === 'outside' && outside ? outside : this.arrays[name as keyof Space['arrays']];
      return name in this.layout ? placedOnce(loops, array) : array;
    });
    await loops.call(entry, arrays, this.signal, this.isBrief || outside !== undefined);
    await this.pause();
  }
}
