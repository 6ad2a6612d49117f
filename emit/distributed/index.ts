// One distributed program, three targets: its source text, or a callable.
import { match, P } from 'ts-pattern';
import { InputError, ToolchainError } from '../../src/errors.js';
import {
  type CompiledProgram,
  compiledProgram,
  type DistributedTarget,
  type SourceFile,
} from './compiled.js';
import { mpi } from './cpp/mpi.js';
import { headersOf, printSource } from './cpp/print.js';
import { rote, roteOverflow } from './cpp/rote.js';
import { fileStem } from './cpp/text.js';
import { peakElementBytes, peakHeapBytes, simulatedSeconds } from './demands.js';
import { printModule } from './js/print.js';
import { simulate } from './js/simulate.js';
import { product } from './layout.js';
import type { DistributedProgram } from './program.js';
import { validateProgram } from './validate.js';

export type { CompiledProgram, DistributedTarget, SourceFile };
export { validateProgram };

const TARGETS: readonly DistributedTarget[] = ['js', 'mpi', 'rote'];

/** A compile and a launch take seconds, which a few dozen calls this short do not repay. */
const SHORT_CALL_SECONDS = 0.25;
/** Beyond these, ranks that share cores lose to the simulator, and then exhaust the machine. */
const RANKS_PER_CORE = { worthwhile: 8, startable: 64 };
/** What a page may count on, since it cannot ask. */
const BROWSER_BYTES = 2 ** 32;

const inNode = (): boolean => typeof process === 'object' && process.versions?.node !== undefined;

/**
 * The source of a program, and then the headers that must lie beside it.
 * @param options.name Names the main file and, in C++, the function.
 */
export async function emitDistributed(
  program: DistributedProgram,
  target: DistributedTarget,
  { name }: { readonly name?: string } = {},
): Promise<SourceFile[]> {
  checkTarget(target);
  validateProgram(program);
  const title = name || 'plan';
  if (target === 'js') return [{ name: `${fileStem(title)}.mjs`, text: printModule(program) }];
  const dialect = { mpi, rote }[target];
  const main = { name: `${fileStem(title)}.cpp`, text: printSource(program, dialect, title) };
  return [main, ...(await Promise.all(headersOf(dialect).map(readHeader)))];
}

/** With no target, takes the fastest that is installed; a named one never falls back. */
export async function compileDistributed(
  program: DistributedProgram,
  target?: DistributedTarget,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<CompiledProgram> {
  signal?.throwIfAborted();
  if (target !== undefined) checkTarget(target);
  validateProgram(program);
  return match(target)
    .with('js', () => compileSimulated(program))
    .with(P.union('mpi', 'rote'), (native) => compileNative(program, native, signal))
    .with(undefined, () => compileFastest(program, signal))
    .exhaustive();
}

function checkTarget(target: DistributedTarget): void {
  if (!TARGETS.includes(target))
    throw new InputError(`there is no target ${target}; choose one of ${TARGETS.join(', ')}`);
}

async function readHeader(name: string): Promise<SourceFile> {
  const url = new URL(`./cpp/${name}`, import.meta.url);
  if (url.protocol === 'file:' && inNode()) {
    const { readInstalledText } = await import('../native/machine.js');
    return { name, text: await readInstalledText(url) };
  }
  const response = await fetch(url);
  if (!response.ok) throw new ToolchainError(`cannot load ${url}: status ${response.status}`);
  return { name, text: await response.text() };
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
  return compiledProgram(program, 'js', {
    run: (arrays, signal) => simulate(program, arrays, signal),
  });
}

async function compileNative(
  program: DistributedProgram,
  target: 'mpi' | 'rote',
  signal?: AbortSignal,
): Promise<CompiledProgram> {
  if (!inNode()) throw new ToolchainError(`the ${target} target needs Node; use the js target`);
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

async function checkMemory(program: DistributedProgram, target: DistributedTarget): Promise<void> {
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
  demand('memory', peakElementBytes(program), machine?.memoryBytes());
  if (target === 'js') demand('JavaScript heap', peakHeapBytes(program), machine?.heapBytes());
}
