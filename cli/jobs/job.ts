// What `optimize` and `run` ask of a domain. Each domain has one file here that answers it.
import type { TensorOptions } from '../../domains/tensor/index.js';
import type { KernelArray } from '../../driver/emit.js';
import type { Actions } from '../../driver/specializer.js';
import type { Inputs } from '../inputs.js';
import type { Plan } from '../summary.js';

export type Given = Pick<Inputs, 'arrays' | 'pictures' | 'areNarrow'>;
export type Results = Readonly<Record<string, KernelArray>>;

/** A specification that has been read, with options that suit it. */
export interface Job {
  /** The names of the arrays and scalars that a run needs. */
  readonly inputs: readonly string[];
  /** With their number of dimensions. */
  readonly outputs: readonly { readonly name: string; readonly rank: number }[];
  /** @param inputs Some or all of them. Their shapes override the ranges. */
  search(inputs: Given, options: TensorOptions): Promise<Found>;
  /** Refuses, before any search, values that a run could not take. */
  check?(inputs: Inputs): void;
}

export interface Found<Program = { readonly target: string; readonly runtime?: string }> {
  readonly plan: Plan & Actions<Program>;
  /** With `--pareto`. */
  readonly front?: readonly Plan[];
  /** For people. */
  readonly summary: string;
  /** The domain's own part of `--json`. */
  readonly fields: Readonly<Record<string, unknown>>;
  /** Runs the compiled plan once on the inputs of the search, and then frees all that it holds. */
  run(program: Program, signal?: AbortSignal): Promise<{ results: Results; countedPeak?: number }>;
}
