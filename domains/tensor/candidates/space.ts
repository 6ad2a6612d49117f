// The graph of distributions of a tensor of one order. Its vertices are *states*, and its edges are
// the collectives whose preconditions hold in ROTE, so that one plan serves every target.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid, Move, Reduction } from '../../../emit/distributed/program.js';
import type { CostModel, Tariff, Transfer } from '../cost.js';
import { defaultDistribution, maskOf, processesInMask } from '../distribution.js';
import { AdjacencyBuilder, type Adjacency } from './adjacency.js';
import { Placements, type Atoms } from './placements.js';

export interface EdgeKind<Op extends Transfer> extends Tariff {
  readonly op: Op;
}

type MoveKind = EdgeKind<Move['op']>;
type Edges = Record<'outgoing' | 'incoming', AdjacencyBuilder<MoveKind>>;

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
  private readonly kinds = new Map<string, MoveKind>();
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

    const edges: Edges = {
      outgoing: new AdjacencyBuilder(distributions.length),
      incoming: new AdjacencyBuilder(distributions.length),
    };
    for (const sheaf of this.sheaves(states)) this.addTailMoves(sheaf, edges);
    this.addPermutations(edges);
    this.outgoing = edges.outgoing.build();
    this.incoming = edges.incoming.build();
  }

  /** The local size of a tensor in each state. */
  sizes(shape: readonly number[]): Float64Array {
    return localSizes(shape, this.processes);
  }

  landings(state: number, summed: number): readonly Landing[] {
    const key = this.partialKey(state, summed);
    let landings = this.landingCache.get(key);
    if (!landings) {
      const processes = processesInMask(this.grid, summed);
      const kindOf = (op: Reduction['op']): Landing['kind'] => ({
        op,
        ...this.model.transfer(op, processes),
      });
      const kind = kindOf('reduceScatter');
      landings = [
        { state, source: state, kind: kindOf('allReduce') },
        ...(this.scatters.get(key) ?? []).map((target) => ({ state: target, source: state, kind })),
      ];
      this.landingCache.set(key, landings);
    }
    return landings;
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
          const key = `${core}/${removed}`;
          const sheaf = sheaves.get(key) ?? {
            core: states.get(core),
            removed,
            states: [],
            changed: [],
          };
          if (sheaf.states.length === 0) sheaves.set(key, sheaf);
          sheaf.states.push(state);
          sheaf.changed.push(changed);
          return;
        }
        const tuple = distribution[mode];
        for (let length = tuple.length, tail = 0; length >= 0; tail |= 1 << tuple[--length]) {
          const prefix = String(tuple.slice(0, length));
          if (
            tail !== 0 &&
            length > 0 &&
            !atomEnds.has(tuple[length - 1]) &&
            prefix !== boundary[mode]
          )
            continue;
          cut(
            mode + 1,
            mode === 0 ? prefix : `${core};${prefix}`,
            removed | tail,
            tail ? changed | (1 << mode) : changed,
          );
        }
      };
      cut(0, '', 0, 0);
    });
    return sheaves.values();
  }

  /** A gather drops tails, a local step adds them, and an all-to-all hands them to other modes. */
  private addTailMoves({ core, removed, states, changed }: Sheaf, edges: Edges): void {
    const processes = processesInMask(this.grid, removed);
    if (core !== undefined) {
      this.scatters.set(this.partialKey(core, removed), states);
      connect(edges, states, [core], this.kind('allGather', processes));
      connect(edges, [core], states, this.kind('localRedistribute', 1));
    }
    const exchange = this.kind('allToAll', processes);
    for (const modes of new Set(changed)) {
      const givers = states.filter((_, at) => changed[at] === modes);
      const takers = states.filter((_, at) => (changed[at] & modes) === 0);
      // The way back is another all-to-all, so these are the neighbours in both directions.
      edges.outgoing.add(givers, takers, exchange);
      edges.incoming.add(givers, takers, exchange);
    }
  }

  /** Whole blocks change owner when each mode keeps its process count and no grid mode comes or goes. */
  private addPermutations(edges: Edges): void {
    const groups = new Map<string, number[]>();
    this.distributions.forEach((distribution, state) => {
      const used = distribution.reduce((mask, tuple) => mask | maskOf(tuple), 0);
      const key = `${String(this.processes[state])}/${used}`;
      const group = groups.get(key) ?? [];
      if (group.push(state) === 1) groups.set(key, group);
    });
    const kind = this.kind('permutation', 2);
    for (const group of groups.values()) if (group.length > 1) connect(edges, group, group, kind);
  }

  private kind(op: Move['op'], processes: number): MoveKind {
    const key = op + String(processes);
    const kind = this.kinds.get(key) ?? { op, ...this.model.transfer(op, processes) };
    this.kinds.set(key, kind);
    return kind;
  }
}

function connect(
  edges: Edges,
  sources: readonly number[],
  targets: readonly number[],
  kind: MoveKind,
): void {
  edges.outgoing.add(sources, targets, kind);
  edges.incoming.add(targets, sources, kind);
}

/** The local size of a shape under each of several lists of process counts. */
function localSizes(
  shape: readonly number[],
  processes: readonly (readonly number[])[],
): Float64Array {
  const sizes = new Float64Array(processes.length);
  for (let row = 0; row < sizes.length; row++) {
    let size = 1;
    for (let mode = 0; mode < shape.length; mode++)
      size *= Math.ceil(shape[mode] / processes[row][mode]);
    sizes[row] = size;
  }
  return sizes;
}
