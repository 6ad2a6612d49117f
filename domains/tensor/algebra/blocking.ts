// Cuts an addend along one index, so that a loop holds one block of its temporaries at a time.
import { product } from '../../../emit/distributed/layout.js';
import type { Loop } from '../../../emit/distributed/program.js';
import type { Index } from '../equations.js';
import { memo } from '../memo.js';
import { type Addend, type Factor, indicesOf, isModerate, type Tensor } from './forms.js';
import type { Table } from './table.js';

export interface Blocking {
  /** The addends of the specification that may be cut. */
  readonly origins: ReadonlySet<number>;
  /** The numbers of passes to try. */
  readonly counts: readonly number[];
  /** Blocks are a multiple of this long, so that they can be dealt over that many processes. */
  readonly unit: number;
}

export interface Cut {
  readonly index: Index;
  readonly loop: Loop;
  /** The addend of one pass. */
  readonly addend: Addend;
}

const MOST_INDICES = 3;
/** A longer product is cut here only along an index of its result. Slicing sees to the others. */
const MOST_FACTORS = 64;
/** Producers are taken into the loop this far back. */
const MOST_DEPTH = 4;

export function cutsOf(table: Table, addend: Addend, { counts, unit }: Blocking): Cut[] {
  return bestIndices(addend).flatMap((index) => {
    const { extent } = addend.axes[index];
    const step = extent > unit ? unit : 1;
    const blocks = new Set(counts.map((count) => step * Math.ceil(extent / count / step)));
    return [...blocks].flatMap((block) => {
      const loop = { count: Math.ceil(extent / block) };
      // The zeros past the end must stay zeros if they are summed.
      const padded = index >= addend.order && extent % block !== 0;
      if (loop.count < 2 || (padded && addend.factors.some(({ divides }) => divides))) return [];
      return [{ index, loop, addend: cutter(table, block, loop, padded)(addend, index, 0) }];
    });
  });
}

const isDiagonal = ({ indices }: Factor, index: Index): boolean =>
  indices.indexOf(index) !== indices.lastIndexOf(index);

/** Those that leave the fewest elements uncut, and of them the longest. Factors alike count once. */
function bestIndices({ factors, axes, order }: Addend): Index[] {
  const result = product(axes.slice(0, order).map(({ extent }) => extent));
  const uncut = (index: Index): number =>
    factors.reduce(
      (sum, { tensor, indices }) => sum + (indices.includes(index) ? 0 : product(tensor.shape)),
      index < order ? 0 : result,
    );
  const ranked = indicesOf(factors)
    .filter((index) => index < order || factors.length <= MOST_FACTORS)
    .filter((index) => axes[index].extent > 1 && !factors.some((each) => isDiagonal(each, index)))
    .sort((a, b) => uncut(a) - uncut(b) || axes[b].extent - axes[a].extent);
  const holders = (index: Index): string =>
    String([index < order, ...factors.map(({ indices }) => indices.includes(index))]);
  return ranked
    .filter(
      (index, rank) => ranked.findIndex((other) => holders(other) === holders(index)) === rank,
    )
    .slice(0, MOST_INDICES);
}

type Cutter = (addend: Addend, index: Index, depth: number) => Addend;

function cutter(table: Table, block: number, loop: Loop, padded: boolean): Cutter {
  const blocks = new Map<string, Tensor>();

  const cut: Cutter = (addend, index, depth) => {
    const factors = addend.factors.map((factor) => {
      const [{ tensor }, mode] = [factor, factor.indices.indexOf(index)];
      if (mode < 0) return factor;
      const part = memo(blocks, `${tensor.id}/${mode}`, () => blockOf(tensor, mode, depth));
      return { ...factor, tensor: part };
    });
    const axes = addend.axes.with(index, { ...addend.axes[index], extent: block });
    return { ...addend, factors, axes };
  };

  /** A sum that nothing else uses is computed block by block, and never held whole. */
  function blockOf(tensor: Tensor, mode: number, depth: number): Tensor {
    const vanishes = ({ factors }: Addend): boolean =>
      indicesOf(factors).includes(mode) && !factors.some(({ divides }) => divides);
    const follows = (addend: Addend): boolean =>
      isModerate(addend) &&
      !addend.factors.some((factor) => isDiagonal(factor, mode)) &&
      (!padded || vanishes(addend));
    const fuses = table.isPrivate(tensor) && !tensor.constant && tensor.addends.every(follows);
    if (!fuses || depth >= MOST_DEPTH) return table.slice(tensor, mode, block, loop);
    const addends = tensor.addends.map((addend) => cut(addend, mode, depth + 1));
    return table.inLoop(addends, `${tensor.name}_block`, loop);
  }
  return cut;
}
