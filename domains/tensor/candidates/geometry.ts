// The tables that depend on the grid and the cost model alone, and not on any extent.
import type { Grid } from '../../../emit/distributed/program.js';
import type { CostModel, Tariff } from '../cost.js';
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import { type Atoms, Placements } from './placements.js';
import { Space } from './space.js';

/**
 * The assignments of a kernel with a given number of indices, and how their results get to a state.
 * An assignment's *outcome* is its result's state, or a number past the states for partial sums.
 */
export interface KernelGeometry {
  readonly placements: Placements;
  /** For each assignment, like the next two. */
  readonly resultState: Int32Array;
  /** The mask of the grid modes that summed indices have. */
  readonly summed: Int32Array;
  readonly outcome: Int32Array;
  readonly outcomes: number;
  readonly deliveries: Deliveries;
}

/** The ways from an outcome to a state: first none at all for each state, and then the reductions. */
export interface Deliveries {
  readonly outcome: Int32Array;
  /** The state of the outcome. */
  readonly source: Int32Array;
  readonly target: Int32Array;
  readonly tariff: readonly Tariff[];
}

const FREE: Tariff = { fixed: 0, perElement: 0, perSource: 0 };

export class Geometry {
  /** Building the tables can take longer than a search, and callers tend to keep to one grid. */
  private static recent: Geometry | undefined;
  private readonly spaces = new Map<number, Space>();
  private readonly placementTables = new Map<number, Placements>();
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
    const { grid, atoms, model } = this;
    return memo(this.spaces, order, () => new Space(grid, atoms, this.placements(order), model));
  }

  /** For a kernel whose first `order` indices are those of its result. */
  kernel(indices: number, order: number): KernelGeometry {
    return memo(this.kernels, `${indices}/${order}`, () => {
      const placements = this.placements(indices);
      const space = this.space(order);
      const resultState = placements.project(upTo(order), space.placements);
      const summed = placements.masksFrom(order);
      const states = upTo(space.distributions.length);
      const [from, source, target] = [states.slice(), states.slice(), states.slice()];
      const tariff = states.map(() => FREE);
      const partials = new Map<number, number>();
      const outcome = resultState.map((state, assignment) => {
        if (summed[assignment] === 0) return state;
        return memo(partials, space.partialKey(state, summed[assignment]), () => {
          for (const landing of space.landings(state, summed[assignment])) {
            from.push(states.length + partials.size);
            source.push(state);
            target.push(landing.state);
            tariff.push(landing.kind);
          }
          return states.length + partials.size;
        });
      });
      const deliveries = {
        outcome: new Int32Array(from),
        source: new Int32Array(source),
        target: new Int32Array(target),
        tariff,
      };
      const outcomes = states.length + partials.size;
      return { placements, resultState, summed, outcome, outcomes, deliveries };
    });
  }

  private placements(modes: number): Placements {
    return memo(this.placementTables, modes, () => new Placements(this.grid, this.atoms, modes));
  }
}
