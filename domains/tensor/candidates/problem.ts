// A value graph on a grid, with the tables that the bounds and the rules look things up in.
//
// An *assignment* gives each index of a kernel a tuple of grid modes. The operands are brought
// there, the kernel runs locally, and the grid modes of its summed indices are reduced over.
// DxTer's stationary A, B and C are the assignments that agree with one operand's distribution.
import type { Distribution, Grid } from '../../../emit/distributed/program.js';
import type { CostModel } from '../cost.js';
import { maskOf, processCount, upTo } from '../distribution.js';
import type { Kernel, Value, ValueGraph } from '../values.js';
import { chooseAtoms, Placements, type Atoms } from './placements.js';
import { localSizes, Space, type Landing } from './space.js';

/** Each array has one entry for each assignment. */
export interface Assignments {
  readonly tuples: readonly Distribution[];
  readonly operandStates: readonly Int32Array[];
  readonly resultState: Int32Array;
  /** The mask of the grid modes that summed indices have. */
  readonly summed: Int32Array;
  /** The size of the local index space. */
  readonly points: Float64Array;
  /** A position in `landings`, or -1 where nothing is left to reduce. */
  readonly partial: Int32Array;
  readonly landings: readonly (readonly Landing[])[];
}

type Reductions = Pick<Assignments, 'tuples' | 'resultState' | 'summed' | 'partial' | 'landings'>;

function memo<Key, Entry>(cache: Map<Key, Entry>, key: Key, make: () => Entry): Entry {
  const entry = cache.get(key) ?? make();
  cache.set(key, entry);
  return entry;
}

export class Problem {
  readonly atoms: Atoms;
  private readonly spaces = new Map<number, Space>();
  private readonly indexPlacements = new Map<
    number,
    { placements: Placements; processes: number[][] }
  >();
  private readonly reductions = new Map<string, Reductions>();
  private readonly sizeTables = new Map<string, Float64Array>();
  private readonly assignmentTables = new Map<Kernel, Assignments>();

  constructor(
    readonly graph: ValueGraph,
    readonly grid: Grid,
    readonly model: CostModel,
  ) {
    this.atoms = chooseAtoms(
      grid,
      graph.values.reduce((most, { shape }) => Math.max(most, shape.length), 0),
      graph.kernels.reduce((most, { extents }) => Math.max(most, extents.length), 0),
    );
  }

  space(order: number): Space {
    return memo(this.spaces, order, () => new Space(this.grid, this.atoms, order, this.model));
  }

  sizes(shape: readonly number[]): Float64Array {
    return memo(this.sizeTables, String(shape), () => this.space(shape.length).sizes(shape));
  }

  /** The caller supplies the storage of outputs, so a sum that starts there allocates nothing. */
  isHome({ home, shape }: Value, state: number): boolean {
    return home !== undefined && state === this.space(shape.length).boundary;
  }

  assignments(kernel: Kernel): Assignments {
    return memo(this.assignmentTables, kernel, () => {
      const { extents, operands, order } = kernel;
      const { placements, processes } = memo(this.indexPlacements, extents.length, () => {
        const all =
          extents.length === order
            ? this.space(order).placements
            : new Placements(this.atoms, extents.length);
        const counts = all.distributions.map((tuples) =>
          tuples.map((tuple) => processCount(this.grid, tuple)),
        );
        return { placements: all, processes: counts };
      });
      return {
        ...memo(this.reductions, `${extents.length}/${order}`, () =>
          this.reduce(placements, order),
        ),
        operandStates: operands.map(({ indices }) =>
          placements.project(indices, this.space(indices.length).placements),
        ),
        points: localSizes(extents, processes),
      };
    });
  }

  private reduce(placements: Placements, order: number): Reductions {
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
      return memo(
        positions,
        space.partialKey(state, mask),
        () => landings.push(space.landings(state, mask)) - 1,
      );
    });
    return { tuples, resultState, summed, partial, landings };
  }
}
