// The graph of distributions of a tensor of one order. Its vertices are *states*, and its edges are
// the collectives whose preconditions hold in ROTE, so that one plan serves every target.
import type { Distribution, Grid, Move, Reduction } from '../../../emit/distributed/program.js';
import type { CostModel, Tariff, Transfer } from '../cost.js';
import { defaultDistribution, maskOf, processCount, processesInMask } from '../distribution.js';
import { Placements, type Atoms } from './placements.js';

export interface EdgeKind<Op extends Transfer> extends Tariff {
  readonly op: Op;
}

/** Compressed rows: the edges at state s are `first[s]` up to `first[s + 1]`. */
export interface Adjacency {
  readonly first: Int32Array;
  readonly neighbour: Int32Array;
  readonly kind: Int32Array;
}

/** A state in which partial sums, spread over the grid modes in a mask, can be delivered. */
export interface Landing {
  readonly state: number;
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
  readonly kinds: EdgeKind<Move['op']>[] = [];
  readonly outgoing: Adjacency;
  readonly incoming: Adjacency;
  private readonly scatters = new Map<number, readonly number[]>();
  private readonly landingCache = new Map<number, readonly Landing[]>();
  private readonly kindIds = new Map<string, number>();
  private readonly processes: readonly (readonly number[])[];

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

    const edges: number[] = [];
    for (const sheaf of this.sheaves(states)) this.addTailMoves(sheaf, edges);
    this.addPermutations(edges);
    this.outgoing = adjacency(distributions.length, edges, 0, 1);
    this.incoming = adjacency(distributions.length, edges, 1, 0);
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
        { state, kind: kindOf('allReduce') },
        ...(this.scatters.get(key) ?? []).map((target) => ({ state: target, kind })),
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
  private addTailMoves({ core, removed, states, changed }: Sheaf, edges: number[]): void {
    const processes = processesInMask(this.grid, removed);
    if (core !== undefined) {
      this.scatters.set(this.partialKey(core, removed), states);
      const gather = this.kind('allGather', processes);
      const local = this.kind('localRedistribute', 1);
      for (const state of states) edges.push(state, core, gather, core, state, local);
    }
    const exchange = this.kind('allToAll', processes);
    for (let from = 0; from < states.length; from++) {
      for (let to = 0; to < states.length; to++) {
        if ((changed[from] & changed[to]) === 0) edges.push(states[from], states[to], exchange);
      }
    }
  }

  /** Whole blocks change owner when each mode keeps its process count and no grid mode comes or goes. */
  private addPermutations(edges: number[]): void {
    const groups = new Map<string, number[]>();
    this.distributions.forEach((distribution, state) => {
      const used = distribution.reduce((mask, tuple) => mask | maskOf(tuple), 0);
      const key = `${String(this.processes[state])}/${used}`;
      const group = groups.get(key) ?? [];
      if (group.push(state) === 1) groups.set(key, group);
    });
    const kind = this.kind('permutation', 2);
    for (const group of groups.values()) {
      for (const from of group) for (const to of group) if (from !== to) edges.push(from, to, kind);
    }
  }

  private kind(op: Move['op'], processes: number): number {
    const key = op + String(processes);
    const id =
      this.kindIds.get(key) ?? this.kinds.push({ op, ...this.model.transfer(op, processes) }) - 1;
    this.kindIds.set(key, id);
    return id;
  }
}

/** The local size of a shape under each of several lists of process counts. */
export function localSizes(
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

/** `edges` holds triples of source, target and kind; `own` and `other` pick the direction. */
function adjacency(
  states: number,
  edges: readonly number[],
  own: number,
  other: number,
): Adjacency {
  const first = new Int32Array(states + 1);
  for (let at = 0; at < edges.length; at += 3) first[edges[at + own] + 1]++;
  for (let state = 0; state < states; state++) first[state + 1] += first[state];
  const next = first.slice();
  const neighbour = new Int32Array(edges.length / 3);
  const kind = new Int32Array(edges.length / 3);
  for (let at = 0; at < edges.length; at += 3) {
    const slot = next[edges[at + own]]++;
    neighbour[slot] = edges[at + other];
    kind[slot] = edges[at + 2];
  }
  return { first, neighbour, kind };
}
