// One distributed program, three targets: its source text, or a callable.
import { ToolchainError } from '../../src/errors.js';
import {
  type CompiledProgram,
  compiledProgram,
  type DistributedTarget,
  type SourceFile,
} from './compiled.js';
import { printModule } from './js/print.js';
import { simulate } from './js/simulate.js';
import type { DistributedProgram } from './program.js';
import { validateProgram } from './validate.js';

export type { CompiledProgram, DistributedTarget, SourceFile };
export { validateProgram };

export async function emitDistributed(
  program: DistributedProgram,
  target: DistributedTarget,
  { name = 'plan' }: { readonly name?: string } = {},
): Promise<SourceFile[]> {
  validateProgram(program);
  if (target !== 'js') throw new ToolchainError(`the ${target} target is not available`);
  return [{ name: `${name}.mjs`, text: printModule(program) }];
}

export async function compileDistributed(
  program: DistributedProgram,
  target: DistributedTarget = 'js',
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<CompiledProgram> {
  signal?.throwIfAborted();
  validateProgram(program);
  if (target !== 'js') throw new ToolchainError(`the ${target} target is not available`);
  return compiledProgram(program, target, {
    run: (arrays, signal) => simulate(program, arrays, signal),
  });
}
