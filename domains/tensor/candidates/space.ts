// The graph of distributions of a tensor of one order. Its vertices are *states*, and its edges are
// the collectives whose preconditions hold in ROTE, so that one plan serves every target.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid, Move, Reduction } from '../../../emit/distributed/program.js';
import type { CostModel, Tariff, Transfer } from '../cost.js';
import { defaultDistribution, maskOf, processesInMask, upTo } from '../distribution.js';
import { append, memo } from '../memo.js';
import { type Adjacency, adjacencyOf, type Fan } from './adjacency.js';
import type { Atoms, Placements } from './placements.js';
import { cutter, keyOf, type Sheaf, sheavesOf } from './sheaves.js';
import { addFrom } from './vectors.js';

export interface EdgeKind<Op extends Transfer> extends Tariff {
  readonly op: Op;
}

type MoveKind = EdgeKind<Move['op']>;

/** A state in which partial sums, spread over the grid modes in a mask, can be delivered. */
export interface Landing {
  readonly state: number;
  readonly kind: EdgeKind<Reduction['op']>;
}

export class Space {
  readonly distributions: readonly Distribution[];
  /** The state of inputs and outputs. */
  readonly boundary: number;
  readonly outgoing: Adjacency<MoveKind>;
  readonly incoming: Adjacency<MoveKind>;
  /** As in `Placements`, for each state. */
  readonly split: Int32Array;
  readonly splits: readonly (readonly number[])[];
  private readonly scatters = new Map<number, readonly number[]>();
  private readonly kinds = new Map<Transfer, Map<number, EdgeKind<Transfer>>>();

  constructor(
    private readonly grid: Grid,
    atoms: Atoms,
    readonly placements: Placements,
    private readonly model: CostModel,
  ) {
    const distributions = upTo(placements.split.length).map((it) => placements.distribution(it));
    const boundary = defaultDistribution(grid, placements.modes);
    const cutsOf = cutter(atoms, boundary);
    const cuts = distributions.map(cutsOf);
    const states = new Map(cuts.map((it, state) => [keyOf(it), state]));
    this.distributions = distributions;
    this.split = placements.split;
    this.splits = placements.splits;
    // The boundary may split an atom. It then is a state of its own, one all-to-all from the others.
    this.boundary = memo(states, keyOf(cutsOf(boundary)), () => distributions.push(boundary) - 1);
    if (this.boundary === cuts.length) {
      cuts.push(cutsOf(boundary));
      const processes = boundary.map((tuple) => processCount(grid, tuple));
      this.splits = [...this.splits, processes];
      const split = this.splits.findIndex((other) => String(other) === String(processes));
      this.split = Int32Array.of(...this.split, split);
    }

    const fans: Fan<MoveKind>[] = [];
    sheavesOf(cuts, states).forEach((sheaf) => this.addTailMoves(sheaf, fans));
    this.addPermutations(fans);
    // The way back from an all-to-all is another, so its neighbours are the same in both directions.
    const reversed = fans.map((fan) =>
      fan.kind.op === 'allToAll' ? fan : { from: fan.to, to: fan.from, kind: fan.kind },
    );
    this.outgoing = adjacencyOf(distributions.length, fans);
    this.incoming = adjacencyOf(distributions.length, reversed);
  }

  /** The local size of a tensor in each state. */
  sizes(shape: readonly number[]): Float64Array {
    const sizes = Float64Array.from(this.splits, (processes) =>
      shape.reduce((size, extent, mode) => size * Math.ceil(extent / processes[mode]), 1),
    );
    return addFrom(new Float64Array(this.split.length), sizes, this.split);
  }

  landings(state: number, summed: number): readonly Landing[] {
    const kind = this.kind('reduceScatter', summed);
    const scatters = this.scatters.get(this.partialKey(state, summed)) ?? [];
    return [
      { state, kind: this.kind('allReduce', summed) },
      ...scatters.map((target) => ({ state: target, kind })),
    ];
  }

  /** Identifies partial sums by the state of their result and the grid modes that they are spread over. */
  partialKey(state: number, summed: number): number {
    return summed * this.distributions.length + state;
  }

  /** A gather drops tails, a local step adds them, and an all-to-all hands them to other modes. */
  private addTailMoves({ core, removed, states, changed }: Sheaf, fans: Fan<MoveKind>[]): void {
    if (core !== undefined) {
      this.scatters.set(this.partialKey(core, removed), states);
      fans.push({ from: states, to: [core], kind: this.kind('allGather', removed) });
      fans.push({ from: [core], to: states, kind: this.kind('localRedistribute', 0) });
    }
    const kind = this.kind('allToAll', removed);
    for (let at = 0; at < changed.length; at++) {
      if (changed.indexOf(changed[at]) < at) continue;
      const from: number[] = [];
      const to: number[] = [];
      for (let other = 0; other < changed.length; other++) {
        if (changed[other] === changed[at]) from.push(states[other]);
        else if ((changed[other] & changed[at]) === 0) to.push(states[other]);
      }
      if (to.length > 0) fans.push({ from, to, kind });
    }
  }

  /** Whole blocks change owner when each mode keeps its process count and no grid mode comes or goes. */
  private addPermutations(fans: Fan<MoveKind>[]): void {
    const groups = new Map<string, number[]>();
    this.distributions.forEach((distribution, state) =>
      append(groups, `${this.split[state]}/${maskOf(distribution.flat())}`, state),
    );
    const kind = this.kind('permutation', 0);
    for (const group of groups.values())
      if (group.length > 1) fans.push({ from: group, to: group, kind });
  }

  /** Among the processes along the grid modes of a mask. */
  kind<Op extends Transfer>(op: Op, mask: number): EdgeKind<Op> {
    const kinds = memo(this.kinds, op, () => new Map<number, EdgeKind<Transfer>>());
    return memo(kinds, mask, () => {
      const { fixed, perElement, perSource } = this.model.transfer(
        op,
        processesInMask(this.grid, mask),
      );
      return { op, fixed, perElement, perSource };
    }) as EdgeKind<Op>;
  }
}
