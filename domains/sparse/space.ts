// A laid-out matrix with numbered *slots* for vectors, and the calls of its kernels. It owns every
// index that they trust, which is what keeps them within their arrays.
import { Turns } from '../../driver/turns.js';
import { NEVER, pauser } from '../../emit/host.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import { isResident } from '../../emit/webassembly/run/heap.js';
import { InputError } from '../../src/errors.js';
import type { Arrays, BoundEntry, Kernels, Sizes } from './kernels.js';
import { type Layout, layOut } from './layout/index.js';
import { GRAM_SIDE } from './lower/gram.js';
import type { EntryName } from './lower/index.js';
import { MARGIN, strideFor, TOTALS } from './lower/sizes.js';
import { arraysOf } from './matrix.js';
import { MOST_DEPTH } from './rules.js';
import type { Structure } from './structure.js';
import { LANES, type SparseVariant } from './variant.js';
import { checkLength } from './vector.js';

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
 * Up to so much work, a kernel runs on the calling thread. Each other thread would start
 * its own team of workers, which spin for a while at the cost of the next team.
 */
const MOST_BRIEF = 2 ** 28;
/** Threads that permute a shorter vector would fight over its cache lines. */
const CROWDED = 2 ** 17;

export class Space {
  readonly rows: number;
  /** The entries and elements that a step goes through. */
  readonly work: number;
  /** The products with the matrix since `exclusively` began. */
  products = 0;
  /** Whether the calling thread takes all parts. */
  isAlone = false;
  private readonly vectors: Float64Array;
  private readonly arrays;
  private readonly sizes: Sizes;
  private readonly bound: Partial<Record<EntryName, BoundEntry>> = {};
  private signal = NEVER;
  private pause = pauser();
  private readonly turns = new Turns();

  /** @param earlier A space that this one is to replace, and whose slots it may take. */
  static async create(
    structure: Structure,
    variant: SparseVariant,
    slots: number,
    kernels: Kernels<EntryName>,
    signal?: AbortSignal,
    earlier?: Space,
  ): Promise<Space> {
    const layout = await layOut(structure, variant, kernels, signal);
    return new Space(structure, variant, layout, slots, kernels, earlier);
  }

  private constructor(
    { rows, entries }: Structure,
    readonly variant: SparseVariant,
    private readonly layout: Layout,
    readonly slots: number,
    private readonly kernels: Kernels<EntryName>,
    earlier?: Space,
  ) {
    const { threads: parts, depth, blockRows } = variant;
    const { mostPlaces } = layout;
    const [stride, placeStride] = [strideFor(rows), strideFor(mostPlaces)];
    if (stride >= 2 ** 31) throw new InputError('the matrix has too many rows');
    const zeros = (length: number): Float64Array => kernels.zeros(Float64Array, length);
    const mostTerms = MOST_OUTPUTS * (2 * MOST_DEPTH + 3);
    const mask = 2 ** Math.ceil(Math.log2(rows + 1)) - 1;
    // Blocks leave gaps among the positions, which must hold zeros.
    const inherits = earlier?.slots === slots && blockRows === 0;
    this.vectors = inherits
      ? earlier.vectors
      : zeros(MARGIN + (slots - 1) * stride + Math.max(stride, mask + 1));
    this.rows = rows;
    this.work = entries + LANES * rows + 1;
    this.sizes = { ...layout.sizes, rows, mask, parts, stride, placeStride, shells: depth };
    this.arrays = {
      ...layout.arrays,
      vectors: this.vectors,
      copies: mostPlaces > 0 ? zeros(MARGIN + parts * (depth + 1) * placeStride) : undefined,
      levelSlots: new Int32Array(depth + 1),
      dottedSlots: new Int32Array(2 * depth + 1),
      recurrence: new Float64Array(2 * depth + 1),
      grams: zeros(parts * GRAM_SIDE ** 2 * LANES),
      outputSlots: new Int32Array(MOST_OUTPUTS),
      termStarts: new Int32Array(MOST_OUTPUTS + 1),
      termSlots: new Int32Array(mostTerms),
      weights: new Float64Array(mostTerms),
      totals: new Float64Array(parts * TOTALS),
    };
  }

  get target(): CpuTarget {
    return this.kernels.loops.target as CpuTarget;
  }

  /** Calls share the slots, and so take turns. */
  exclusively<Result>(
    signal: AbortSignal | undefined,
    work: () => Promise<Result>,
  ): Promise<Result> {
    return this.turns.take(async () => {
      [this.signal, this.pause] = [signal ?? NEVER, pauser(signal)];
      [this.products, this.isAlone] = [0, false];
      try {
        return await work();
      } catch (error) {
        // Fill multiplies whatever lies beside a vector by zero, so no NaN may stay behind.
        if (this.vectors.length > 0) this.vectors.fill(0);
        this.arrays.copies?.fill(0);
        throw error;
      }
    }, signal);
  }

  /** Goes on with the call of an earlier space. @param buffer As long as a vector. */
  async takeOver(earlier: Space, slots: readonly number[], buffer: Float64Array): Promise<void> {
    [this.signal, this.pause, this.products] = [earlier.signal, earlier.pause, earlier.products];
    const stays = (name: string): boolean =>
      Reflect.get(this.arrays, name) === Reflect.get(earlier.arrays, name);
    for (const slot of stays('vectors') && stays('positions') ? [] : slots) {
      await earlier.store(slot, buffer);
      await this.load(slot, buffer);
    }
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
    await this.call('powers', { depth, dotted: dotted.length });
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
  async combine(...combinations: Combination[]): Promise<number> {
    const { outputSlots, termStarts, termSlots, weights } = this.arrays;
    let at = 0;
    for (const [output, [into, ...terms]] of combinations.entries()) {
      for (const [weight, slot] of terms)
        if (weight !== 0 || terms.length === 1) [weights[at], termSlots[at++]] = [weight, slot];
      [outputSlots[output], termStarts[output + 1]] = [into, at];
    }
    await this.call('combine', { outputs: combinations.length });
    return this.total(0);
  }

  /** The slots themselves, if they are in the caller's order and in a buffer of their own. */
  viewsOf(slots: readonly number[]): Float64Array[] | undefined {
    if (this.sizes.isPermuted || isResident(this.vectors)) return undefined;
    const starts = slots.map((slot) => MARGIN + slot * (this.sizes.stride ?? 0));
    return starts.map((start) => this.vectors.subarray(start, start + this.rows));
  }

  /** The sum of what the parts have found in the last call. */
  total(number: number): number {
    const { totals } = this.arrays;
    let sum = 0;
    for (let at = number; at < totals.length; at += TOTALS) sum += totals[at];
    return sum;
  }

  /** A caller's vector is only used on the calling thread, where nothing can take it away. */
  async call(entry: EntryName, sizes: Sizes = {}, arrays: Arrays = {}): Promise<void> {
    this.layout.lent.forEach(arraysOf);
    if (this.vectors.length === 0)
      throw new InputError("the preconditioner has transferred the solver's own arrays");
    const work = this.work * (1 + (sizes.degree ?? 0));
    const isBrief = work < MOST_BRIEF || arrays.outside !== undefined;
    const isCrowded =
      arrays.outside !== undefined && !!this.sizes.isPermuted && this.rows < CROWDED;
    const run = (this.bound[entry] ??= this.kernels.bind(entry, this.sizes, this.arrays));
    await run({ isAlone: +(this.isAlone || isCrowded), ...sizes }, arrays, this.signal, isBrief);
    await this.pause();
  }

  private async exchange(
    direction: 'load' | 'store',
    slot: number,
    vector: Float64Array,
    weight: number,
  ): Promise<boolean> {
    // Its buffer may have been transferred or shrunk while the call waited.
    checkLength('a vector', vector, this.rows);
    if (direction === 'store') this.kernels.loops.prepare(vector);
    this.arrays.weights[0] = weight;
    await this.call(direction, { slot }, { outside: vector });
    return this.total(0) === 0;
  }
}
