// The targets of the loop-nest form: for each, its source files and its callable.
import { match, P } from 'ts-pattern';
import { InputError, ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import type { LoopTarget } from '../specializer/kernel.js';
import { fileStem } from '../text.js';
import { readHeader } from '../headers.js';
import { CILK_HEADER, printCilk } from './cilk.js';
import type { Roles } from './cuda/load.js';
import { inNode } from './host.js';
import { usesBlas } from './inspect.js';
import { type CppEntry, loadCpp, type LoadedLoops, loadJavaScript } from './load.js';
import { MATH_HEADER, OPENMP_HEADER, printOpenmp } from './openmp.js';
import type { LoopProgram } from './program.js';

export type NativeTarget = Exclude<LoopTarget, 'js'>;

export const LOOP_TARGETS: readonly LoopTarget[] = ['js', 'openmp', 'cilk', 'cuda'];

export function checkTarget(target: LoopTarget): void {
  if (!LOOP_TARGETS.includes(target))
    throw new InputError(`there is no target ${target}; choose one of ${LOOP_TARGETS.join(', ')}`);
}

export function requireNode(target: string): void {
  if (!inNode()) throw new ToolchainError(`the ${target} target needs Node; use the js target`);
}

/** A dozen modules, which a kernel for a CPU need not wait for. */
const cuda = (): Promise<typeof import('./cuda/load.js')> => import('./cuda/load.js');

const PRINTERS = { openmp: printOpenmp, cilk: printCilk };

interface Printed {
  /** The source, and then the headers that must lie beside it. */
  readonly files: SourceFile[];
  /** The qualified names of the entries. */
  readonly entries: readonly string[];
}

/** @param title Names the source file. */
export async function printLoops(
  program: LoopProgram,
  target: NativeTarget,
  title: string,
): Promise<Printed> {
  const name = `${fileStem(title)}.${target === 'cuda' ? 'cu' : 'cpp'}`;
  if (target === 'cuda') return (await cuda()).cudaFiles(program, name);
  const { text, entries } = PRINTERS[target](program, name);
  return { files: [{ name, text }, ...(await headersFor(target))], entries };
}

/** The header that a source for `openmp` or `cilk` includes, and then those that it does. */
export const headersFor = (target: NativeTarget): Promise<SourceFile[]> =>
  Promise.all(
    [...(target === 'cilk' ? [CILK_HEADER] : []), OPENMP_HEADER, MATH_HEADER].map(readHeader),
  );

/** Throws a `MissingToolchainError` if this machine cannot build it. */
export async function loadLoops(
  program: LoopProgram,
  target: LoopTarget,
  signal?: AbortSignal,
  roles?: Roles,
): Promise<LoadedLoops> {
  if (target !== 'js') requireNode(target);
  return match(target)
    .with('js', () => loadJavaScript(program))
    .with(P.union('openmp', 'cilk'), (cpp) => loadCppSource(cppSource(program, cpp), cpp, signal))
    .with('cuda', async () => (await cuda()).loadCuda(program, roles, signal))
    .exhaustive();
}

/** All that a library for a CPU is built from, but for our headers. It is plain JSON. */
export interface CppSource {
  readonly main: SourceFile;
  readonly entries: readonly CppEntry[];
  readonly blas: boolean;
  readonly relaxed: boolean;
}

export function cppSource(program: LoopProgram, target: 'openmp' | 'cilk'): CppSource {
  const name = 'loops.cpp';
  const printed = PRINTERS[target](program, name);
  const entries = program.entries.map(({ parameters }, n) => ({
    name: printed.entries[n],
    parameters,
  }));
  return {
    main: { name, text: printed.text },
    entries,
    blas: usesBlas(program),
    relaxed: !!program.relaxed,
  };
}

export const loadCppSource = async (
  { main, entries, ...needs }: CppSource,
  target: 'openmp' | 'cilk',
  signal?: AbortSignal,
): Promise<LoadedLoops> =>
  loadCpp([main, ...(await headersFor(target))], entries, { [target]: true, ...needs, signal });
