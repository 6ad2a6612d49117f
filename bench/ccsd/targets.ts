// Our side of the timed iteration: searched, compiled and set up for each target.
import { ToolchainError } from 'eggwright';
import type { CompiledProgram } from 'eggwright/emit';
import { optimizeTensors } from 'eggwright/tensor';
import { descendantsOf, loadedBlas } from '../machine.js';
import { once } from '../turns.js';
import { type Arrays, example, type Ranges } from './problem.js';

export interface Prepared {
  readonly name: string;
  readonly program: CompiledProgram;
  /** The floating-point operations of one call, on all processes. */
  readonly operations: number;
  readonly blas: readonly string[];
  readonly preparation: Readonly<Record<`${'search' | 'compile' | 'firstCall'}Seconds`, number>>;
}

/** A target that does not compile here is named on standard error. */
export async function prepare(
  target: 'openmp' | 'mpi',
  isSymmetric: boolean,
  cores: number,
  ranges: Ranges,
  inputs: Arrays,
): Promise<Prepared | undefined> {
  const processes = target === 'mpi' ? cores : 1;
  const equations = example(isSymmetric ? 'closed-shell' : 'ccsd');
  const plan = await optimizeTensors(equations, { ranges, grid: [processes] });
  let program: CompiledProgram;
  let compileSeconds: number;
  try {
    ({ result: program, seconds: compileSeconds } = await once(() => plan.compile(target)));
  } catch (error) {
    if (!(error instanceof ToolchainError)) throw error;
    console.error(`Skipping ${target}: ${error.message}`);
    return undefined;
  }
  const { seconds: firstCallSeconds } = await once(() => program.run(inputs));
  const repeated = plan.steps.filter((step) => !step.once);
  return {
    name: isSymmetric ? target : `${target}, no symmetry declared`,
    program,
    operations: processes * repeated.reduce((sum, { operations }) => sum + operations, 0),
    blas: loadedBlas(target === 'mpi' ? descendantsOf(process.pid) : [process.pid]),
    preparation: { searchSeconds: plan.seconds, compileSeconds, firstCallSeconds },
  };
}
