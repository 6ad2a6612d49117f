// One run of a program: what it is given, and what it reports.
import type { MachineProfile } from '../../emit/profile/profile.js';
import type { Inspection } from '../../src/index.js';
import type { InspectOption } from '../../src/options.js';
import { type Claim, claimOf } from '../../src/result/claim.js';
import type { Adjacency } from './adjacency.js';
import type { Program, Values } from './program.js';

export type GraphTarget = 'js' | 'openmp' | 'cilk';

export interface GraphOptions extends InspectOption {
  /** The default is `openmp`, or else `js` with a warning. One that is named never falls back. */
  readonly target?: GraphTarget;
  /** The constants of the cost model, from `calibrate`. */
  readonly profile?: MachineProfile;
  /** Times this many of the most promising plans on this input, and remembers the fastest. */
  readonly tune?: number;
  readonly signal?: AbortSignal;
  /** Takes the warning that a function cannot be specialized, in place of `process.emitWarning`. */
  readonly onWarning?: (message: string) => void;
}

/** How a result was computed. It is `optimal` if each step is, for frontiers of about its size. */
export interface GraphRun extends Claim {
  /** `plain` if the functions ran as they are. */
  readonly target: GraphTarget | 'plain';
  /** The implementations that the extractor chose, in running order, and the steps that each ran in a row. */
  readonly variants: readonly { readonly variant: string; readonly steps: number }[];
  /** With the option `inspect`, unless the target is `plain`: an e-graph for each kind of step that ran. */
  readonly inspection?: Inspection;
}

/** Of all that a run gives, what a result passes on. */
export const runOf = ({ target, variants, inspection, ...coverage }: GraphRun): GraphRun => ({
  target,
  variants,
  ...claimOf(coverage, true),
  ...(inspection && { inspection }),
});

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

export interface Outcome extends GraphRun {
  readonly steps: number;
  /** The vertices that are still active, in ascending order. */
  readonly active: Int32Array;
}
