// What `optimize` and `run` ask of a domain. Each domain has one file here that answers it.
import type { DistributedTarget, KernelArray, SourceFile } from '../../driver/emit.js';
import type { Inputs } from '../inputs.js';
import type { Shown } from '../report.js';

/** A specification that has been read, with options that suit it. */
export interface Job {
  /** The names of the arrays and scalars that a run needs. */
  readonly inputs: readonly string[];
  /** With their number of dimensions. */
  readonly outputs: readonly { readonly name: string; readonly rank: number }[];
  /** @param inputs Some or all of them. Their shapes override the ranges. */
  search(inputs: Inputs): Promise<Found>;
  /** Refuses, before any search, values that a run could not take. */
  check?(inputs: Inputs): void;
}

export interface Found {
  /** For people. */
  readonly summary: string;
  /** For `--json`. */
  readonly fields: Readonly<Record<string, unknown>>;
  emit(target: DistributedTarget, options: { name?: string }): Promise<readonly SourceFile[]>;
  compile(signal: AbortSignal): Promise<Program>;
  /** For `--report`: the plan, and with `--pareto` the front. */
  readonly shown: Shown;
}

export interface Program {
  readonly target: DistributedTarget;
  /** Runs once on the inputs of the search, and then frees all that it holds. */
  run(signal?: AbortSignal): Promise<Outcome>;
}

export interface Outcome {
  readonly runtime?: string;
  readonly results: Readonly<Record<string, KernelArray>>;
  readonly countedPeak?: number;
}
