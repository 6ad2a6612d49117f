// The programs that check a matrix and lay it out, as one call loads them for its target.
import type { Loading } from '../../driver/specializer.js';
import type { Target } from '../../emit/targets/target.js';
import { type Arrays, Kernels, type Sizes, type Source } from './kernels.js';
import { fillBands, findBands } from './lower/bands.js';
import { grow, rank, reach } from './lower/blocks.js';
import { jumps, order } from './lower/order.js';
import { TOTALS } from './lower/sizes.js';
import { countTiles, fillTiles } from './lower/tiler.js';

export const LAYOUT = {
  comment: 'Orders, tiles and cache blocks.',
  entries: { order, jumps, countTiles, fillTiles, findBands, fillBands, grow, rank, reach },
};

export type LayoutKernels = Kernels<keyof typeof LAYOUT.entries>;

/** Less work is done before other threads would have woken. */
const LEAST_SHARED = 2 ** 15;
/** Each part of the set-up may have lists as long as the matrix. */
const MOST_PARTS = 16;

export class SetUp {
  /** The seconds that loading has taken, which no time limit counts. */
  waited = 0;

  constructor(
    readonly target: Target,
    private readonly cores: number,
    private readonly loading: Loading,
  ) {}

  async load<Name extends string>(source: Source<Name>): Promise<Kernels<Name>> {
    const start = performance.now();
    const kernels = await Kernels.load(source, this.target, this.loading);
    this.waited += (performance.now() - start) / 1000;
    return kernels;
  }

  partsFor(work: number): number {
    return work < LEAST_SHARED ? 1 : Math.min(this.cores, MOST_PARTS);
  }
}

/** Runs an entry, and gives what each part has found. */
export async function findings<Name extends string>(
  kernels: Kernels<Name>,
  name: Name,
  sizes: Sizes & { parts: number },
  arrays: Arrays,
): Promise<Float64Array[]> {
  const totals = new Float64Array(sizes.parts * TOTALS);
  await kernels.run(name, [sizes], [arrays, { totals }]);
  return Array.from({ length: sizes.parts }, (_, part) => totals.subarray(part * TOTALS));
}
