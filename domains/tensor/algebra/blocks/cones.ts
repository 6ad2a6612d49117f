// Which tensors a loop over blocks may compute a block at a time, so that they never exist whole.
import { product } from '../../../../emit/distributed/layout.js';
import type { Loop } from '../../../../emit/distributed/program.js';
import { upTo } from '../../distribution.js';
import { memo } from '../../memo.js';
import {
  type Addend,
  broadcasts,
  type Definition,
  framesOf,
  indicesOf,
  isModerate,
  type Tensor,
  withFactors,
} from '../forms.js';
import { flatten } from '../products.js';
import type { Scope } from '../scope.js';
import { factorOf, type Table } from '../table.js';

export interface Blocking {
  /** A temporary of more elements is worth never holding whole. */
  readonly heavy: number;
  /** The sizes to try for the largest block of a loop, so that it stays in a cache. */
  readonly sizes: readonly number[];
  /** The threads that share out the passes of such a loop. */
  readonly lanes: number;
  /** The numbers of passes to try besides. */
  readonly counts: readonly number[];
  /** The addends of the specification whose own steps were seen to have heavy temporaries. */
  readonly origins: ReadonlySet<number>;
  /** Blocks are a multiple of this long, so that they can be dealt over that many processes. */
  readonly unit: number;
}

export interface Grain {
  readonly passes: number;
  readonly lanes: number;
}

/** With fewer passes for each, threads would wait for the last. */
const PASSES_PER_LANE = 4;

export const loopOver = (count: number, parent: Loop | undefined, lanes: number): Loop =>
  parent
    ? { count, parent }
    : lanes > 1 && count >= PASSES_PER_LANE * lanes
      ? { count, lanes }
      : { count };

/** Producers are taken into a loop this far back. */
const MOST_DEPTH = 24;

export class Cones {
  private readonly definitions = new Map<Tensor, Definition>();
  private readonly weights = new Map<string, number>();

  constructor(
    private readonly table: Table,
    readonly blocking: Blocking,
    private readonly scope: Scope,
  ) {}

  isHeavy({ shape, loop }: Pick<Tensor, 'shape' | 'loop'>): boolean {
    const { heavy, sizes } = this.blocking;
    return product(shape) > (loop ? Math.min(heavy, ...sizes.map((size) => 8 * size)) : heavy);
  }

  /** What to try for a loop whose largest temporary has this size. */
  grainsFor(size: number): Grain[] {
    const { counts, sizes, lanes } = this.blocking;
    const cached = sizes.map((block) => ({ passes: size / block, lanes }));
    return [...counts.map((passes) => ({ passes, lanes: 1 })), ...cached].filter(
      ({ passes }) => passes >= 2,
    );
  }

  /** Whether loops are proposed for a sum, or for one of its addends. */
  isSink(sum: Tensor, sink: Definition): boolean {
    if (sum.loop || sum.constant || sum.role === 'derived') return false;
    const frames = framesOf(sink);
    if (frames[0].factors.some(({ tensor }) => tensor.stack)) return false;
    const isNamed =
      sink.addends.length === 1 && this.blocking.origins.has(frames[0].lineage.origin);
    const cuttable = upTo(sink.addends.length === 1 ? frames[0].axes.length : frames[0].order);
    const heaviest = Math.max(0, ...cuttable.map((index) => this.heaviest(frames, index)));
    // A heavy temporary is better computed in the loop of what reads it.
    const staysWhole =
      sum.role === 'output' || !this.isHeavy(sum) || heaviest > 2 * product(sum.shape);
    return isNamed || (heaviest > 0 && staysWhole);
  }

  /** Whether a tensor is computed from a heavy one. */
  isFromHeavy(tensor: Tensor, depth: number): boolean {
    const frames = isComputed(tensor) && depth < MOST_DEPTH ? framesOf(tensor) : [];
    return frames.some((frame) =>
      indicesOf(frame.factors).some((index) => this.heaviest([frame], index, depth) > 0),
    );
  }

  /** The size of the largest heavy tensor that cutting an index of these frames would cut, or 0. */
  heaviest(frames: readonly Addend[], index: number, depth = 0): number {
    let most = 0;
    for (const { tensor, indices } of frames.flatMap(({ factors }) => factors))
      indices.forEach((own, mode) => {
        if (own === index) most = Math.max(most, this.weightOf(tensor, mode, depth));
      });
    return most;
  }

  /**
   * How a block of a tensor is computed, if that is on offer beside cutting it from the whole.
   * @param modes Those that are cut.
   * @param padded Those whose zeros past the end must stay zeros.
   */
  definition(
    tensor: Tensor,
    modes: readonly number[],
    padded: readonly number[],
    depth: number,
  ): Definition | undefined {
    if (!isComputed(tensor) || depth >= MOST_DEPTH) return undefined;
    const isOwn = this.blocking.origins.size > 0 && this.table.isPrivate(tensor);
    if (!isOwn && !modes.some((mode) => this.weightOf(tensor, mode, depth) > 0)) return undefined;
    const definition = this.opened(tensor);
    const vanishes = ({ factors }: Addend): boolean =>
      padded.every((mode) => indicesOf(factors).includes(mode)) &&
      !factors.some(({ divides }) => divides);
    const keepsZeros =
      !definition.mapping && definition.addends.every((it) => isModerate(it) && vanishes(it));
    return padded.length === 0 || keepsZeros ? definition : undefined;
  }

  private weightOf(tensor: Tensor, mode: number, depth: number): number {
    // What reads a large input may find its block in the cache, where another step has left it.
    const isReread = depth > 0 && tensor.role === 'input' && this.blocking.origins.size === 0;
    if (isReread && this.isHeavy(tensor)) return product(tensor.shape);
    if (!isComputed(tensor) || depth >= MOST_DEPTH) return 0;
    return memo(this.weights, `${tensor.id} ${mode}`, () =>
      Math.max(
        this.isHeavy(tensor) ? product(tensor.shape) : 0,
        this.heaviest(framesOf(this.opened(tensor)), mode, depth + 1),
      ),
    );
  }

  /** No rule shares or flattens within a loop, so both are done before a sum is cut. */
  private opened(tensor: Tensor): Definition {
    const { table } = this;
    return memo(this.definitions, tensor, () => ({
      mapping: tensor.mapping,
      addends: tensor.addends.map((addend) => {
        if (!table.algebra || tensor.loop) return addend;
        const isPart =
          tensor.addends.length > 1 && addend.factors.length > 1 && !broadcasts(addend);
        const known = isPart ? table.find([addend]) : undefined;
        if (known?.tensor.role === 'written')
          return withFactors(addend, [factorOf(known, upTo(addend.order))], known.scale);
        return flatten(table, addend, { ...this.scope, drop: () => {} }) ?? addend;
      }),
    }));
  }
}

/** Outputs and constants exist whole in any case. */
const isComputed = (tensor: Tensor): boolean =>
  framesOf(tensor).length > 0 && !tensor.constant && tensor.role !== 'output';
