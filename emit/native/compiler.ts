// Finds a C++ compiler, OpenMP and a CBLAS, and builds a shared library with them.
import { realpathSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { findProgram, type Outcome, runCommand } from './commands.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';
import type { Workspace } from './workspace.js';

export interface Needs {
  readonly openmp?: boolean;
  /** Whether the source calls the functions of `<cblas.h>`. */
  readonly blas?: boolean;
  /** Whether the compiler may fuse products with sums. */
  readonly relaxed?: boolean;
}

/** All that decides what a source compiles to. It is found without starting a process. */
export interface Recipe {
  readonly compiler: string;
  /** Changes when the compiler, or the paths that it searches, do. */
  readonly identity: readonly unknown[];
  /** What goes before the source. */
  readonly flags: readonly string[];
  readonly openmp: readonly string[];
  /** The ways to link a CBLAS, the best first. */
  readonly blas: readonly (readonly string[])[];
}

const COMPILERS = ['g++', 'clang++', 'c++'];
const SEARCH_PATHS = ['CPATH', 'CPLUS_INCLUDE_PATH', 'LIBRARY_PATH', 'LD_RUN_PATH'];
const TUNING: Partial<Record<string, string[]>> = {
  x64: ['-march=native'],
  arm64: ['-mcpu=native'],
};

// These names hold a `+`, which a source's name cannot.
const [OUTPUT, PROBE, SYMBOLS] = ['library+.so', 'probe+.cpp', 'symbols+.map'];

const ELF_FLAGS = [
  // OpenMP's threads outlive a library that is unloaded, and crash the process.
  '-Wl,-z,nodelete',
  // A missing function is then an error of the link, which names it.
  '-Wl,-z,defs',
  // Otherwise all libraries in the process share the static variables of their inline functions.
  `-Wl,--version-script=${SYMBOLS}`,
];

const OPENMP_PROBE = '#include <omp.h>\nint probe() { return omp_get_max_threads(); }\n';
const BLAS_PROBE =
  '#include <cblas.h>\ndouble probe(double* x) { return cblas_ddot(1, x, 1, x, 1); }\n';

/** The three after -O3 let loops vectorize, and change no value. */
export const optimizationFlags = (relaxed = false): string[] => [
  ...['-std=c++17', '-O3', '-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd'],
  ...(relaxed ? [] : ['-ffp-contract=off']),
  ...(TUNING[process.arch] ?? []),
];

export function compilerIdentity(compiler: string): unknown[] {
  const { size, mtimeMs } = statSync(compiler);
  return [realpathSync(compiler), size, mtimeMs, SEARCH_PATHS.map((name) => process.env[name])];
}

export function findRecipe(
  { openmp, blas, relaxed }: Needs,
  [compiler, ...words]: readonly string[] = findCompiler(),
): Recipe {
  const chosenBlas = flagsIn('BLAS_LIBS');
  const blasChoices =
    chosenBlas.length > 0 ? [chosenBlas] : [['-lopenblas'], ['-lcblas'], ['-lblas']];
  return {
    compiler,
    identity: compilerIdentity(compiler),
    flags: [
      ...words,
      ...optimizationFlags(relaxed),
      ...['-shared', '-fPIC'],
      ...(process.platform === 'darwin' ? [] : ELF_FLAGS),
      ...flagsIn('CXXFLAGS'),
    ],
    openmp: openmp ? ['-fopenmp'] : [],
    blas: blas ? blasChoices : [[]],
  };
}

function firstFound(commands: readonly (readonly string[])[]): string[] | undefined {
  for (const [name, ...words] of commands) {
    const path = findProgram(name);
    if (path !== undefined) return [path, ...words];
  }
  return undefined;
}

/** The program that a variable names, and its first words, since it may be `ccache g++`. */
export const findCommand = (variable: string): string[] | undefined =>
  firstFound([[process.env[variable] ?? ''], flagsIn(variable)]);

export function findCompiler(): string[] {
  const { CXX } = process.env;
  const found = CXX?.trim() ? findCommand('CXX') : firstFound(COMPILERS.map((name) => [name]));
  if (found) return found;
  throw new MissingToolchainError(
    `no C++ compiler was found (looked for ${CXX?.trim() ? `CXX=${CXX}` : COMPILERS.join(', ')}). ` +
      'Install one (on Debian: apt install g++), or set CXX to its path',
    { otherwise: 'js' },
  );
}

/**
 * Compiles the first file, beside the others, and returns the path of the library.
 * @param linked Objects and libraries to link with it.
 */
export async function compileLibrary(
  recipe: Recipe,
  files: readonly SourceFile[],
  workspace: Workspace,
  signal?: AbortSignal,
  linked: readonly string[] = [],
): Promise<string> {
  const write = (name: string, text: string): Promise<void> =>
    writeFile(workspace.path(name), text);
  const build = (source: string, flags: readonly string[]): Promise<Outcome> => {
    const parameters = [...recipe.flags, `./${source}`, '-o', OUTPUT, ...flags];
    return runCommand(recipe.compiler, parameters, workspace, signal);
  };
  await write(SYMBOLS, '{ local: _Z*; };\n');
  for (const { name, text } of files) await write(name, text);

  // Probes take time, so they run only to explain a failure.
  let outcome = await build(files[0].name, [...linked, ...recipe.openmp, ...recipe.blas[0]]);
  if (!outcome.succeeded) {
    const blas = await findWorkingBlas(recipe, async (source, flags) => {
      await write(PROBE, source);
      return build(PROBE, flags);
    });
    if (blas !== recipe.blas[0])
      outcome = await build(files[0].name, [...linked, ...recipe.openmp, ...blas]);
  }
  if (!outcome.succeeded)
    throw new ToolchainError(`${recipe.compiler} failed on ${files[0].name}:\n${outcome.output}`);
  return workspace.path(OUTPUT);
}

/** Builds tiny libraries, so that a missing part is told apart from a fault in the real source. */
async function findWorkingBlas(
  { compiler, openmp, blas }: Recipe,
  probe: (source: string, flags: readonly string[]) => Promise<Outcome>,
): Promise<readonly string[]> {
  const demand = ({ succeeded, output }: Outcome, problem: string): void => {
    if (!succeeded)
      throw new MissingToolchainError(`${compiler} ${problem}`, { otherwise: 'js', said: output });
  };
  demand(
    await probe('#include <cstddef>\n', []),
    'cannot build an empty library. Check CXX and CXXFLAGS',
  );
  if (openmp.length > 0)
    demand(
      await probe(OPENMP_PROBE, openmp),
      'has no OpenMP. Install it (for Clang on Debian: apt install libomp-dev), or set CXX to g++',
    );
  if (blas[0].length === 0) return blas[0];
  for (const flags of blas) if ((await probe(BLAS_PROBE, flags)).succeeded) return flags;
  throw new MissingToolchainError(
    `no CBLAS builds with <cblas.h> and ${blas.map((flags) => flags.join(' ')).join(' or ')}. ` +
      'Install OpenBLAS (on Debian: apt install libopenblas-dev), or set BLAS_LIBS to the flags ' +
      'of another',
  );
}
