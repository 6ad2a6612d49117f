// One distributed program, six targets: its source text, or a callable.
import { match, P } from 'ts-pattern';
import { InputError, ToolchainError } from '../../src/errors.js';
import type { FloatArray } from '../arrays/dense.js';
import { readHeader } from '../headers.js';
import { inNode } from '../loops/host.js';
import { loadJavaScript } from '../loops/load.js';
import { loadLoops, type NativeTarget, printLoops, requireNode } from '../loops/targets.js';
import {
  type CompiledProgram,
  compiledProgram,
  type DataOf,
  type DistributedTarget,
  type FloatType,
  type SourceFile,
} from './compiled.js';
import { mpi } from './cpp/mpi.js';
import { headersOf, printSource } from './cpp/print.js';
import { rote, roteOverflow } from './cpp/rote.js';
import { fileStem } from '../text.js';
import { peakElementBytes, peakHeapBytes, simulatedSeconds } from './demands.js';
import { printModule } from './js/print.js';
import { simulator } from './js/simulate.js';
import { product } from './layout.js';
import { lowerToLoops } from './loops/lower.js';
import { withNaturalBoundary } from './loops/mirror.js';
import { printLoopModule } from './loops/module.js';
import { loopRunner } from './loops/runner.js';
import type { DistributedProgram } from './program.js';
import { validateProgram } from './validate.js';

export type { CompiledProgram, DataOf, DistributedTarget, FloatType, SourceFile };
export { validateProgram };

const TARGETS: readonly DistributedTarget[] = ['js', 'openmp', 'cilk', 'cuda', 'mpi', 'rote'];
const FLOAT_TYPES: readonly FloatType[] = ['f64', 'f32'];

const isNativeLoops = (target: unknown): target is NativeTarget =>
  target === 'openmp' || target === 'cilk' || target === 'cuda';

/** A compile and a launch take seconds, which a few dozen calls this short do not repay. */
const SHORT_CALL_SECONDS = 0.25;
/** The same for `openmp`, whose compile grows with the program and which needs no launch. */
const SHORT_LOOP_SECONDS = { base: 0.03, step: 0.002 };
/** Beyond these, ranks that share cores lose to the simulator, and then exhaust the machine. */
const RANKS_PER_CORE = { worthwhile: 8, startable: 64 };
/** What a page may count on, since it cannot ask. */
const BROWSER_BYTES = 2 ** 32;

/**
 * The source of a program, and then the headers that must lie beside it.
 * @param options.name Names the main file and, in C++, the function.
 */
export async function emitDistributed(
  program: DistributedProgram,
  target: DistributedTarget,
  { name, type = 'f64' }: { readonly name?: string; readonly type?: FloatType } = {},
): Promise<SourceFile[]> {
  checkRequest(program, target, type);
  const title = name || 'plan';
  const file = `${fileStem(title)}.${target === 'js' ? 'mjs' : 'cpp'}`;
  if (target === 'js') {
    if (type === 'f64') return [{ name: file, text: printModule(program) }];
    const text = printLoopModule(program, lowerToLoops(program, type, title), type);
    return [{ name: file, text }];
  }
  if (isNativeLoops(target))
    return (await printLoops(lowerToLoops(program, type, title).loops, target, title)).files;
  const dialect = { mpi, rote }[target];
  const main = { name: file, text: printSource(withNaturalBoundary(program), dialect, title) };
  return [main, ...(await Promise.all(headersOf(dialect).map(readHeader)))];
}

/** With no target, takes the fastest that is installed; a named one never falls back. */
export function compileDistributed<Type extends FloatType = 'f64'>(
  program: DistributedProgram,
  target?: DistributedTarget,
  options?: { readonly signal?: AbortSignal; readonly type?: Type },
): Promise<CompiledProgram<DataOf<Type>>>;
export async function compileDistributed(
  program: DistributedProgram,
  target?: DistributedTarget,
  { signal, type = 'f64' }: { readonly signal?: AbortSignal; readonly type?: FloatType } = {},
): Promise<CompiledProgram<FloatArray>> {
  signal?.throwIfAborted();
  checkRequest(program, target, type);
  return match(target)
    .with('js', () =>
      type === 'f64' ? compileSimulated(program) : compileJavaScript(program, type),
    )
    .with(P.when(isNativeLoops), (local) => compileLoops(program, local, type, signal))
    .with(P.union('mpi', 'rote'), (native) =>
      compileNative(withNaturalBoundary(program), native, signal),
    )
    .with(undefined, () =>
      product(program.grid) === 1
        ? compileFastestLocal(program, type, signal)
        : compileFastest(program, signal),
    )
    .exhaustive();
}

function checkRequest(
  program: DistributedProgram,
  target: DistributedTarget | undefined,
  type: FloatType,
): void {
  if (target !== undefined && !TARGETS.includes(target))
    throw new InputError(`there is no target ${target}; choose one of ${TARGETS.join(', ')}`);
  if (!FLOAT_TYPES.includes(type))
    throw new InputError(`there is no type ${type}; choose one of ${FLOAT_TYPES.join(', ')}`);
  validateProgram(program);
  const processes = product(program.grid);
  const grid = `the grid ${program.grid.join('x')} has ${processes}`;
  if (isNativeLoops(target) && processes > 1) {
    throw new InputError(
      `the ${target} target runs one process, but ${grid}. Plan for a grid of 1, or use the mpi target`,
    );
  }
  if (type === 'f32' && processes > 1)
    throw new InputError(`the type f32 needs one process, but ${grid}`);
  if (type === 'f32' && (target === 'mpi' || target === 'rote'))
    throw new InputError(`the ${target} target has only f64; use openmp or js for f32`);
}

async function compileFastestLocal(
  program: DistributedProgram,
  type: FloatType,
  signal?: AbortSignal,
): Promise<CompiledProgram<FloatArray>> {
  const short = SHORT_LOOP_SECONDS.base + SHORT_LOOP_SECONDS.step * program.steps.length;
  if (!inNode() || simulatedSeconds(program) < short) return compileJavaScript(program, type);
  const { MissingToolchainError } = await import('../native/toolchain.js');
  try {
    return await compileLoops(program, 'openmp', type, signal);
  } catch (error) {
    if (error instanceof MissingToolchainError) return compileJavaScript(program, type);
    throw error;
  }
}

async function compileJavaScript(
  program: DistributedProgram,
  type: FloatType,
): Promise<CompiledProgram<FloatArray>> {
  await checkMemory(program, 'js', type);
  const lowered = lowerToLoops(program, type, 'plan');
  try {
    const runner = loopRunner(program, lowered, loadJavaScript(lowered.loops), type);
    return compiledProgram(program, 'js', runner, type);
  } catch (error) {
    // A page may forbid code that is made at run time. The simulator needs none.
    if (error instanceof EvalError && type === 'f64') return compileSimulated(program);
    throw error;
  }
}

async function compileLoops(
  program: DistributedProgram,
  target: NativeTarget,
  type: FloatType,
  signal?: AbortSignal,
): Promise<CompiledProgram<FloatArray>> {
  requireNode(target);
  await checkMemory(program, target, type);
  const plain = lowerToLoops(program, type, 'plan');
  const { roles, ...lowered } =
    target === 'cuda'
      ? (await import('./loops/device.js')).onDevice(program, plain)
      : { ...plain, roles: undefined };
  const loaded = await loadLoops(lowered.loops, target, signal, roles);
  return compiledProgram(program, target, loopRunner(program, lowered, loaded, type), type);
}

async function compileFastest(
  program: DistributedProgram,
  signal?: AbortSignal,
): Promise<CompiledProgram> {
  if (!inNode() || simulatedSeconds(program) < SHORT_CALL_SECONDS) return compileSimulated(program);
  const { coreCount } = await import('../native/machine.js');
  const { inBatchJob, MissingToolchainError } = await import('../native/mpi-toolchain.js');
  if (!inBatchJob() && product(program.grid) > RANKS_PER_CORE.worthwhile * coreCount())
    return compileSimulated(program);
  try {
    return await compileNative(program, 'mpi', signal);
  } catch (error) {
    if (error instanceof MissingToolchainError) return compileSimulated(program);
    throw error;
  }
}

async function compileSimulated(program: DistributedProgram): Promise<CompiledProgram> {
  await checkMemory(program, 'js');
  return compiledProgram(program, 'js', simulator(program));
}

async function compileNative(
  program: DistributedProgram,
  target: 'mpi' | 'rote',
  signal?: AbortSignal,
): Promise<CompiledProgram> {
  requireNode(target);
  const overflow = target === 'rote' && roteOverflow(program);
  if (overflow) throw new InputError(overflow);

  const { coreCount } = await import('../native/machine.js');
  const { inBatchJob } = await import('../native/mpi-toolchain.js');
  if (!inBatchJob()) {
    const [ranks, cores] = [product(program.grid), coreCount()];
    if (ranks > RANKS_PER_CORE.startable * cores) {
      throw new ToolchainError(
        `the grid has ${ranks} processes, too many to start on ${cores} cores. Use a smaller ` +
          'grid or the js target, or run the emitted code on a cluster',
      );
    }
    await checkMemory(program, target);
  }
  const { compileRunner } = await import('../native/mpi-runner.js');
  const files = await emitDistributed(program, target);
  const runner = await compileRunner(program, files, target === 'rote', signal);
  return compiledProgram(program, target, runner);
}

async function checkMemory(
  program: DistributedProgram,
  target: DistributedTarget,
  type: FloatType = 'f64',
): Promise<void> {
  const machine = inNode() ? await import('../native/machine.js') : undefined;
  const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  const demand = (kind: string, needed: number, available = BROWSER_BYTES): void => {
    if (needed <= available) return;
    throw new InputError(
      `the ${target} target would need ${gibibytes(needed)} of ${kind} for all ranks of the grid ` +
        `${program.grid.join('x')}, but there are ${gibibytes(available)}. Use smaller extents ` +
        'or a smaller grid, or run the emitted C++ on a cluster',
    );
  };
  demand('memory', peakElementBytes(program) / (type === 'f32' ? 2 : 1), machine?.memoryBytes());
  if (target === 'js') demand('JavaScript heap', peakHeapBytes(program), machine?.heapBytes());
}
