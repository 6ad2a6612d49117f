// The graph of distributions of a tensor of one order. Its vertices are *states*, and its edges are
// the collectives whose preconditions hold in ROTE, so that one plan serves every target.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid, Move, Reduction } from '../../../emit/distributed/program.js';
import type { CostModel, Tariff, Transfer } from '../cost.js';
import { defaultDistribution, maskOf, processesInMask } from '../distribution.js';
import { append, memo } from '../memo.js';
import { type Adjacency, adjacencyOf, type Fan } from './adjacency.js';
import { type Atoms, Placements } from './placements.js';

export interface EdgeKind<Op extends Transfer> extends Tariff {
  readonly op: Op;
}

type MoveKind = EdgeKind<Move['op']>;

/** A state in which partial sums, spread over the grid modes in a mask, can be delivered. */
export interface Landing {
  readonly state: number;
  /** The state of the partial sums. */
  readonly source: number;
  readonly kind: EdgeKind<Reduction['op']>;
}

/** The states that become one distribution, their core, when the same grid modes leave their tails. */
interface Sheaf {
  readonly core: number | undefined;
  readonly removed: number;
  readonly states: number[];
  /** For each state, the mask of the tensor modes that are longer than in the core. */
  readonly changed: number[];
}

const keyOf = (distribution: Distribution): string => distribution.join(';');

export class Space {
  readonly placements: Placements;
  readonly distributions: readonly Distribution[];
  /** The state of inputs and outputs. */
  readonly boundary: number;
  readonly outgoing: Adjacency<MoveKind>;
  readonly incoming: Adjacency<MoveKind>;
  private readonly scatters = new Map<number, readonly number[]>();
  private readonly landingCache = new Map<number, readonly Landing[]>();
  private readonly kinds = new Map<string, EdgeKind<Transfer>>();
  /** For each state, the number of processes that each mode is split over. */
  readonly processes: readonly (readonly number[])[];

  constructor(
    private readonly grid: Grid,
    private readonly atoms: Atoms,
    order: number,
    private readonly model: CostModel,
  ) {
    this.placements = new Placements(atoms, order);
    const distributions = [...this.placements.distributions];
    const states = new Map(
      distributions.map((distribution, state) => [keyOf(distribution), state]),
    );
    // The boundary may split an atom. It then is a state of its own, one all-to-all from the others.
    const boundary = defaultDistribution(grid, order);
    this.boundary = states.get(keyOf(boundary)) ?? distributions.push(boundary) - 1;
    states.set(keyOf(boundary), this.boundary);
    this.distributions = distributions;
    this.processes = distributions.map((tuples) =>
      tuples.map((tuple) => processCount(grid, tuple)),
    );

    const fans: Fan<MoveKind>[] = [];
    for (const sheaf of this.sheaves(states)) this.addTailMoves(sheaf, fans);
    this.addPermutations(fans);
    // The way back from an all-to-all is another, so its neighbours are the same in both directions.
    const reversed = fans.map(([from, to, kind]): Fan<MoveKind> =>
      kind.op === 'allToAll' ? [from, to, kind] : [to, from, kind],
    );
    this.outgoing = adjacencyOf(distributions.length, fans);
    this.incoming = adjacencyOf(distributions.length, reversed);
  }

  /** The local size of a tensor in each state. */
  sizes(shape: readonly number[]): Float64Array {
    const { processes } = this;
    const sizes = new Float64Array(processes.length).fill(1);
    for (let state = 0; state < sizes.length; state++) {
      for (let mode = 0; mode < shape.length; mode++)
        sizes[state] *= Math.ceil(shape[mode] / processes[state][mode]);
    }
    return sizes;
  }

  landings(state: number, summed: number): readonly Landing[] {
    const key = this.partialKey(state, summed);
    return memo(this.landingCache, key, () => {
      const processes = processesInMask(this.grid, summed);
      const kind = this.kind('reduceScatter', processes);
      return [
        { state, source: state, kind: this.kind('allReduce', processes) },
        ...(this.scatters.get(key) ?? []).map((target) => ({ state: target, source: state, kind })),
      ];
    });
  }

  /** Identifies partial sums by the state of their result and the grid modes that they are spread over. */
  partialKey(state: number, summed: number): number {
    return summed * this.distributions.length + state;
  }

  private sheaves(states: ReadonlyMap<string, number>): Iterable<Sheaf> {
    const atomEnds = new Set(this.atoms.map((atom) => atom[atom.length - 1]));
    const boundary = this.distributions[this.boundary].map(String);
    const sheaves = new Map<string, Sheaf>();
    this.distributions.forEach((distribution, state) => {
      const cut = (mode: number, core: string, removed: number, changed: number): void => {
        if (mode === distribution.length) {
          if (removed === 0) return;
          const make = (): Sheaf => ({ core: states.get(core), removed, states: [], changed: [] });
          const sheaf = memo(sheaves, `${core}/${removed}`, make);
          sheaf.states.push(state);
          sheaf.changed.push(changed);
          return;
        }
        const tuple = distribution[mode];
        for (let length = tuple.length, tail = 0; length >= 0; tail |= 1 << tuple[--length]) {
          const prefix = String(tuple.slice(0, length));
          const splitsAtom = tail !== 0 && length > 0 && !atomEnds.has(tuple[length - 1]);
          if (splitsAtom && prefix !== boundary[mode]) continue;
          const longer = mode === 0 ? prefix : `${core};${prefix}`;
          cut(mode + 1, longer, removed | tail, tail ? changed | (1 << mode) : changed);
        }
      };
      cut(0, '', 0, 0);
    });
    return sheaves.values();
  }

  /** A gather drops tails, a local step adds them, and an all-to-all hands them to other modes. */
  private addTailMoves({ core, removed, states, changed }: Sheaf, fans: Fan<MoveKind>[]): void {
    const processes = processesInMask(this.grid, removed);
    if (core !== undefined) {
      this.scatters.set(this.partialKey(core, removed), states);
      fans.push([states, [core], this.kind('allGather', processes)]);
      fans.push([[core], states, this.kind('localRedistribute', 1)]);
    }
    const exchange = this.kind('allToAll', processes);
    for (const modes of new Set(changed)) {
      const givers = states.filter((_, at) => changed[at] === modes);
      const takers = states.filter((_, at) => (changed[at] & modes) === 0);
      if (takers.length > 0) fans.push([givers, takers, exchange]);
    }
  }

  /** Whole blocks change owner when each mode keeps its process count and no grid mode comes or goes. */
  private addPermutations(fans: Fan<MoveKind>[]): void {
    const groups = new Map<string, number[]>();
    this.distributions.forEach((distribution, state) => {
      const used = distribution.reduce((mask, tuple) => mask | maskOf(tuple), 0);
      append(groups, `${String(this.processes[state])}/${used}`, state);
    });
    const kind = this.kind('permutation', 2);
    for (const group of groups.values()) if (group.length > 1) fans.push([group, group, kind]);
  }

  private kind<Op extends Transfer>(op: Op, processes: number): EdgeKind<Op> {
    const make = (): EdgeKind<Op> => ({ op, ...this.model.transfer(op, processes) });
    return memo(this.kinds, op + String(processes), make) as EdgeKind<Op>;
  }
}
