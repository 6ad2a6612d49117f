// One run of a program: what it is given, and what it reports.
import type { DriverOptions } from '../../driver/options.js';
import type { Actions } from '../../driver/specializer.js';
import type { CpuTarget, PartsTarget } from '../../emit/targets/index.js';
import type { Inspection } from '../../src/index.js';
import { type Claim, claimOf, claimOfAll } from '../../src/result/claim.js';
import type { Adjacency } from './adjacency.js';
import type { AnyGraph } from './distributed/graph.js';
import type { PartOptions } from './distributed/options.js';
import type { Program, Values } from './program.js';

export type GraphTarget = CpuTarget | PartsTarget;

/** A step's e-graph has a fixed size, so there is no time limit. `tune` times plans on this input. */
export interface GraphOptions extends Omit<DriverOptions<GraphTarget>, 'timeLimit'>, PartOptions {
  /** Takes the warning that a function cannot be specialized, in place of `process.emitWarning`. */
  readonly onWarning?: (message: string) => void;
}

/** Where a graph is made. */
export type SetUpOptions = Pick<DriverOptions<GraphTarget>, 'target' | 'profile' | 'signal'>;

export const NO_ROOM = 'There is no memory for a graph of this size';

/** What the steps on processes have sent to one another, in all. */
export interface Traffic {
  /** The rows and columns of processes. */
  readonly grid: readonly [rows: number, columns: number];
  readonly sentBytes: number;
  /** By the cost model, from the sizes of the steps. */
  readonly predictedBytes: number;
}

/** How a result was computed. It is `optimal` if each step is, for frontiers of about its size. */
export interface GraphRun extends Claim {
  /** `plain` if the functions ran as they are. */
  readonly target: GraphTarget | 'plain';
  /** The implementations that the extractor chose, in running order, and the steps that each ran in a row. */
  readonly variants: readonly { readonly variant: string; readonly steps: number }[];
  /** With the option `inspect`, unless the target is `plain`: an e-graph for each kind of step that ran. */
  readonly inspection?: Inspection;
  /** On processes. */
  readonly traffic?: Traffic;
  /** The source of all variants of the steps, unless the target is `plain`. */
  readonly emit: Actions<unknown, GraphTarget>['emit'];
}

/** Adds to a result the fields of its run. It can still be cloned, since `emit` is not enumerable. */
export function resultOf<Own extends object>(own: Own, run: GraphRun): Own & GraphRun {
  const { target, variants, inspection, traffic } = run;
  Object.assign(own, { target, variants }, claimOf(run), inspection && { inspection });
  Object.assign(own, traffic && { traffic });
  return Object.defineProperty(own as Own & GraphRun, 'emit', { value: run.emit });
}

/** Several runs as one. */
export function joined(runs: readonly GraphRun[]): GraphRun {
  const graphs = runs.flatMap(({ inspection }) => inspection?.graphs ?? []);
  const total = (bytes: Exclude<keyof Traffic, 'grid'>): number =>
    runs.reduce((sum, { traffic }) => sum + (traffic?.[bytes] ?? 0), 0);
  const { target, emit, traffic } = runs[0];
  return {
    target,
    emit,
    variants: runs.flatMap(({ variants }) => variants),
    ...claimOfAll(runs),
    ...(graphs.length > 0 && { inspection: { graphs } }),
    traffic: traffic && {
      ...traffic,
      sentBytes: total('sentBytes'),
      predictedBytes: total('predictedBytes'),
    },
  };
}

export interface Job {
  readonly program: Program;
  /** Messages go along the rows of `out`. `into` is its transpose. */
  readonly out: Adjacency;
  readonly into: Adjacency;
  /** In the order of the program's fields and parameters. */
  readonly state: readonly Values[];
  readonly parameters: readonly number[];
  /** Distinct vertices of the graph, in an array that no caller holds. The default is all. */
  readonly active?: Int32Array;
  readonly stepLimit: number;
  /** Priorities within this of the least go together. */
  readonly window?: number;
  /** With a priority, the run also ends after it has looked at about so many edges and vertices. */
  readonly workLimit?: number;
}

/** A job whose graph may not have been built yet. */
export interface Order extends Omit<Job, 'out' | 'into'> {
  readonly graph: AnyGraph;
  /** Messages go against the edges. */
  readonly isReversed?: boolean;
  /** For a program that needs no edges into a vertex: it only pushes, and so spares their making. */
  readonly sparesTranspose?: boolean;
}

export interface Outcome extends Omit<GraphRun, 'emit'> {
  readonly steps: number;
  /** The vertices that are still active, in ascending order. */
  readonly active: Int32Array;
}
