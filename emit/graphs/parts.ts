// What a target offers for a graph that lies in parts on several processes.
import type { SourceFile } from '../distributed/compiled.js';
import type { Launching } from '../targets/target.js';
import type { Column, PartProgram } from './program.js';

export interface GraphBackend {
  print(program: PartProgram, title: string): Promise<SourceFile[]>;
  load(program: PartProgram, launching: Launching): Promise<LoadedOperators>;
  /** Room for one graph. Graphs with the same processes and placement share one launch. */
  open(processes: number, launching: Launching): Promise<GraphParts>;
}

export interface LoadedOperators {
  readonly library: Uint8Array;
  readonly fields: readonly Column[];
}

export interface GraphKind {
  readonly vertices: number;
  readonly directed: boolean;
  readonly weighted: boolean;
  readonly duplicates: 'min' | 'sum' | 'first';
}

/** An undirected edge has both its entries. */
export interface CompressedRows {
  readonly starts: Int32Array;
  readonly neighbors: Int32Array;
  readonly weights?: Float64Array;
}

/** Where each part of a Kronecker generator reads its one stream of words of xoshiro128**. */
export interface KroneckerStream {
  readonly state: readonly number[];
  readonly edges: number;
  readonly passes: readonly { levels: number; start: number; table: Int32Array }[];
  readonly namesStart: number;
  readonly weightsStart: number;
}

/** A file that every process reads on its own machine. */
export interface EdgeFile {
  readonly path: string;
  /** The bytes of text before the first edge. */
  readonly start: number;
  readonly separator: string;
  /** How many a line has, and which of them, from 0, is what. Without weights, `weight` is -1. */
  readonly columns: number;
  readonly source: number;
  readonly target: number;
  readonly weight: number;
  /** The error for a line that the processes do not take, given with its end. */
  refuse(line: number, text: string): Error;
}

export interface FileSurvey {
  readonly vertices: number;
  readonly edges: number;
  readonly digest: number;
}

/** Enough to make the parts again, after their processes have ended. */
export type GraphSource = GraphKind &
  (
    | { readonly rows: CompressedRows }
    | { readonly stream: KroneckerStream }
    /** `ids` is filled with the file's id of each vertex. */
    | { readonly file: EdgeFile; readonly digest: number; readonly ids: Float64Array }
  );

export interface GraphFacts {
  /** Of the grid of processes. */
  readonly columns: number;
  /** Those of each process. */
  readonly entries: readonly number[];
  readonly loops: number;
  readonly squaredDegrees: number;
  readonly highestDegree: number;
  /** The least weight or else 0, the largest magnitude of one, and about the median of those above 0. */
  readonly leastWeight: number;
  readonly largestWeight: number;
  readonly usualWeight: number;
}

/** Over all processes, when a step begins. */
export interface StepSizes {
  readonly frontier: number;
  readonly frontierEdges: number;
  /** The edges into vertices that listen. */
  readonly openEdges: number;
  /** The vertices whose values as targets are out of date, along the columns of the grid and its rows. */
  readonly stale: { readonly column: number; readonly row: number };
}

export interface StepVariant {
  readonly pulls: boolean;
  /** Whether the packets are dense: of the frontier, of the targets that have changed, and of messages. */
  readonly expandsDense: boolean;
  readonly mirrorsDense: boolean;
  readonly foldsDense: boolean;
}

export interface PartJob {
  readonly operators: LoadedOperators;
  /** The columns of the grid, to which the edges move if they lie on another. */
  readonly columns: number;
  /** Whether messages go against the edges. */
  readonly backwards: boolean;
  /** They are changed in place, once the run has ended. */
  readonly state: readonly (Float64Array | Int32Array | Uint8Array)[];
  readonly parameters: readonly number[];
  /** Distinct vertices. The default is all. */
  readonly active?: Int32Array;
  readonly stepLimit: number;
  readonly workLimit: number;
  readonly window: number;
  /** Steps of about equal sizes are a band, and `choose` is asked for each that is not yet known. */
  readonly known: ReadonlyMap<number, StepVariant>;
  choose(band: number, sizes: StepSizes): Promise<StepVariant>;
}

/** Means over the steps of a band. Only `sentBytes` depends on the partition. */
export interface BandRecord extends StepSizes {
  readonly band: number;
  readonly steps: number;
  readonly sentBytes: number;
  /** What `send` has given. Where a pull stops at the first, it depends on the partition too. */
  readonly messages: number;
  /** The vertices that got a message, in classes of about equal in-degree. */
  readonly receivers: readonly { readonly count: number; readonly degree: number }[];
}

export interface PartOutcome {
  readonly steps: number;
  /** In ascending order. */
  readonly active: Int32Array;
  readonly trace: readonly { readonly band: number; readonly steps: number }[];
  readonly records: readonly BandRecord[];
}

/** Calls take turns. An abort ends the processes, and the next call makes the parts again. */
export interface GraphParts {
  /** Once the parts have been built. */
  readonly facts?: GraphFacts;
  /** The most bytes that one process has had resident since it started, as of the last call. */
  readonly peakMemory: number;
  /** The first so many bytes of a file's text, or all if it has fewer. */
  head(path: string, bytes: number, signal?: AbortSignal): Promise<Uint8Array>;
  survey(file: EdgeFile, signal?: AbortSignal): Promise<FileSurvey>;
  build(source: GraphSource, columns: number, signal?: AbortSignal): Promise<GraphFacts>;
  run(job: PartJob, signal?: AbortSignal): Promise<PartOutcome>;
  /** Garbage collection does the same. The processes end with their last graph. */
  dispose(): Promise<void>;
}
