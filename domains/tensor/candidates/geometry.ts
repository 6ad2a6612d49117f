// The tables that depend on the grid and the cost model alone, and not on any extent.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid } from '../../../emit/distributed/program.js';
import type { CostModel } from '../cost.js';
import { maskOf, upTo } from '../distribution.js';
import { memo } from '../memo.js';
import { type Atoms, Placements } from './placements.js';
import { type Landing, Space } from './space.js';

/** The assignments of a kernel with a given number of indices. Each array has one entry for each. */
export interface KernelGeometry {
  readonly placements: Placements;
  readonly tuples: readonly Distribution[];
  /** A position in `splits`. */
  readonly split: Int32Array;
  /** The distinct lists of the number of processes that each index is split over. */
  readonly splits: readonly (readonly number[])[];
  readonly resultState: Int32Array;
  /** The mask of the grid modes that summed indices have. */
  readonly summed: Int32Array;
  /** A position in `landings`, or -1 where nothing is left to reduce. */
  readonly partial: Int32Array;
  readonly landings: readonly (readonly Landing[])[];
}

type Indexing = Pick<KernelGeometry, 'placements' | 'split' | 'splits'>;

export class Geometry {
  /** Building the tables can take longer than a search, and callers tend to keep to one grid. */
  private static recent: Geometry | undefined;
  private readonly spaces = new Map<number, Space>();
  private readonly indexings = new Map<number, Indexing>();
  private readonly kernels = new Map<string, KernelGeometry>();

  private constructor(
    private readonly key: string,
    private readonly grid: Grid,
    private readonly atoms: Atoms,
    private readonly model: CostModel,
  ) {}

  static of(grid: Grid, atoms: Atoms, model: CostModel): Geometry {
    const key = JSON.stringify([grid, atoms]);
    const { recent } = Geometry;
    if (recent?.key === key && recent.model === model) return recent;
    return (Geometry.recent = new Geometry(key, [...grid], atoms, model));
  }

  space(order: number): Space {
    return memo(this.spaces, order, () => new Space(this.grid, this.atoms, order, this.model));
  }

  /** For a kernel whose first `order` indices are those of its result. */
  kernel(indices: number, order: number): KernelGeometry {
    return memo(this.kernels, `${indices}/${order}`, () => {
      const { placements, split, splits } = this.indexing(indices);
      const space = this.space(order);
      const tuples = placements.distributions;
      const resultState = placements.project(upTo(order), space.placements);
      const summed = Int32Array.from(tuples, (all) =>
        all.reduce((mask, tuple, index) => (index < order ? mask : mask | maskOf(tuple)), 0),
      );
      const landings: (readonly Landing[])[] = [];
      const positions = new Map<number, number>();
      const partial = summed.map((mask, assignment) => {
        if (mask === 0) return -1;
        const state = resultState[assignment];
        const add = (): number => landings.push(space.landings(state, mask)) - 1;
        return memo(positions, space.partialKey(state, mask), add);
      });
      return { placements, split, splits, tuples, resultState, summed, partial, landings };
    });
  }

  private indexing(indices: number): Indexing {
    return memo(this.indexings, indices, () => {
      const placements =
        this.spaces.get(indices)?.placements ?? new Placements(this.atoms, indices);
      const splits: number[][] = [];
      const positions = new Map<string, number>();
      const split = Int32Array.from(placements.distributions, (tuples) => {
        const processes = tuples.map((tuple) => processCount(this.grid, tuple));
        return memo(positions, String(processes), () => splits.push(processes) - 1);
      });
      return { placements, split, splits };
    });
  }
}
