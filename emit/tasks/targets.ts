// The targets of the task form: for each, its source files and its runner.
import { match } from 'ts-pattern';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { loadClusterTasks, loadOcrTasks, OCR, STARPU_MPI } from './cpp/executables.js';
import { printCppTasks } from './cpp/print.js';
import { loadStarpuTasks, STARPU } from './cpp/starpu.js';
import { loadJavaScriptTasks, printJavaScriptTasks } from './js/index.js';
import type { Layout } from './layout.js';
import type { TaskProgram } from './program.js';
import type { TaskRunner, TaskTarget } from './runner.js';

function unavailable(target: TaskTarget, processes: number): never {
  throw new ToolchainError(`the ${target} target cannot run on ${processes} processes`);
}

/** Throws a `MissingToolchainError` if this machine cannot build it. */
export async function loadTasks(
  program: TaskProgram,
  target: TaskTarget,
  { processes = 1, signal }: { readonly processes?: number; readonly signal?: AbortSignal } = {},
): Promise<TaskRunner> {
  return match({ target, processes })
    .returnType<TaskRunner | Promise<TaskRunner>>()
    .with({ target: 'js' }, () => loadJavaScriptTasks(program))
    .with({ target: 'starpu', processes: 1 }, () => loadStarpuTasks(program, signal))
    .with({ target: 'starpu' }, () => loadClusterTasks(program, processes, signal))
    .with({ target: 'ocr', processes: 1 }, () => loadOcrTasks(program, signal))
    .otherwise(() => unavailable(target, processes));
}

/** The source, and then the files that must lie beside it. `name` names it and its function. */
export async function printTasks(
  program: TaskProgram,
  layout: Layout,
  target: TaskTarget,
  {
    name = program.name,
    processes = 1,
  }: { readonly name?: string; readonly processes?: number } = {},
): Promise<SourceFile[]> {
  return match({ target, processes })
    .with({ target: 'js' }, () => printJavaScriptTasks(program, layout, name))
    .with({ target: 'starpu', processes: 1 }, () => printCppTasks(program, layout, STARPU, name))
    .with({ target: 'starpu' }, () => printCppTasks(program, layout, STARPU_MPI, name))
    .with({ target: 'ocr', processes: 1 }, () => printCppTasks(program, layout, OCR, name))
    .otherwise(() => unavailable(target, processes));
}
