// What the two C++ targets decide for themselves. The rest of the source is printed once.
import type {
  Contraction,
  DistributedProgram,
  DistributedTensor,
  Elementwise,
  Grid,
  Move,
  Reduction,
} from '../program.js';

/** The identifier of a tensor. */
export type Namer = (tensor: DistributedTensor) => string;

export interface Dialect {
  /** What the code runs on, and how to build it, for the comment that opens the file. */
  readonly library: string;
  readonly buildFlags: string;
  readonly header: string;
  readonly gridType: string;
  readonly parameterType: string;
  /** Constructed from its `temporaryContext`, a shape, a distribution and a local order. */
  readonly temporaryType: string;
  readonly temporaryContext: readonly string[];
  readonly runtime: string;
  /** Public members of the plan's class. */
  members(program: DistributedProgram): string[];
  distribution(tensor: DistributedTensor): string;
  /** Statements that stop a program which the library would get wrong. */
  guards(program: DistributedProgram): string[];
  reallocate(tensor: DistributedTensor, name: Namer): string;
  free(tensor: DistributedTensor, name: Namer): string;
  /** Like the two below, it is for a target that has storage. */
  transfer(step: Move | Reduction, name: Namer, grid: Grid): string;
  /** The library's own calls, if it has any for the step. Otherwise our loops do it. */
  contraction?(step: Contraction, name: Namer): string | undefined;
  elementwise?(step: Elementwise, name: Namer): string[] | undefined;
}
