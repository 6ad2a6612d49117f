// Finds a Cilk compiler and a runtime for it, without starting a process, and builds with them.
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { findProgram, runCommand } from './commands.js';
import {
  compileLibrary,
  compilerIdentity,
  findCommand,
  findRecipe,
  optimizationFlags,
  type Recipe,
} from './compiler.js';
import { checkNames, type LibraryOptions, loadBuilt, type NativeLibrary } from './library.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';
import type { Workspace } from './workspace.js';

export interface CilkLibrary extends NativeLibrary {
  readonly runtime: 'OpenCilk' | 'Cilk Plus' | 'stand-in';
}

/** GCC 7 compiles, and the usual compiler links: only it knows this system's libraries. */
interface CilkPlusRecipe {
  readonly gcc: readonly string[];
  readonly identity: unknown;
  readonly flags: readonly string[];
  readonly blas: boolean;
  readonly linker: Recipe;
  /** The flags that link libcilkrts, or else the source of the stand-in. */
  readonly runtime: { readonly flags: readonly string[]; readonly text: string };
}

const STAND_IN = new URL('./cilk-stand-in.cpp', import.meta.url);

/** For a GCC 7 that comes without its own. */
const HEADERS = {
  'cilk.h': ['for', 'spawn', 'sync'].map((word) => `#define cilk_${word} _Cilk_${word}`),
  'cilk_api.h': ['nworkers', 'worker_number'].map(
    (what) => `extern "C" int __cilkrts_get_${what}();`,
  ),
};

// These names hold a `+`, which a source's name cannot.
const [OBJECT, INCLUDE, PROBE] = ['cilk+.o', 'include+', 'cilk+.cpp'];
const CILK_PROBE = `#include <cilk/cilk.h>
void probe(int* x) { cilk_for (int i = 0; i < 9; ++i) x[i] = i; }
`;

/** As `loadLibrary`, for source that uses Cilk's keywords. */
export async function loadCilkLibrary(
  files: readonly SourceFile[],
  { blas = false, relaxed, signal }: LibraryOptions,
): Promise<CilkLibrary> {
  signal?.throwIfAborted();
  checkNames(files);
  const command = findCilkCompiler();
  if (command.some((word) => basename(word).includes('clang'))) {
    const recipe = findRecipe({ blas, relaxed }, [...command, '-fopencilk']);
    const build = (at: Workspace): Promise<string> => compileLibrary(recipe, files, at, signal);
    return { ...(await loadBuilt([files, recipe], build, signal)), runtime: 'OpenCilk' };
  }
  const recipe = cilkPlusRecipe(command, blas, relaxed);
  const build = (at: Workspace): Promise<string> => buildCilkPlus(recipe, files, at, signal);
  const library = await loadBuilt([files, recipe], build, signal);
  return { ...library, runtime: recipe.runtime.text ? 'stand-in' : 'Cilk Plus' };
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

const prefixOf = (program: string): string => dirname(dirname(realpathSync(program)));

const isOpenCilk = (clang: string): boolean =>
  foldersIn(join(prefixOf(clang), 'lib/clang')).some((version) =>
    existsSync(join(version, 'include/cilk/cilk.h')),
  );

/** Where GCC 7 keeps its own libraries. */
const gccFolders = (gcc: string): string[] =>
  foldersIn(join(prefixOf(gcc), 'lib/gcc'))
    .flatMap(foldersIn)
    .filter((version) => /^7(\.|$)/.test(basename(version)));

/** Other releases of Clang and GCC have the same names, and may come first on PATH. */
export function findCilkCompiler(): string[] {
  const { CILK_CXX, PATH = '' } = process.env;
  const folders = PATH.split(delimiter).filter((folder) => folder !== '');
  const first = (name: string, suits: (path: string) => boolean): string[] | undefined => {
    for (const folder of folders) {
      const path = findProgram(resolve(folder, name));
      if (path !== undefined && suits(path)) return [path];
    }
    return undefined;
  };
  const found = CILK_CXX?.trim()
    ? findCommand('CILK_CXX')
    : (first('clang++', isOpenCilk) ??
      first('g++-7', () => true) ??
      first('x86_64-conda-linux-gnu-g++', (gcc) => gccFolders(gcc).length > 0));
  if (found) return found;
  const sought = CILK_CXX?.trim() ? `CILK_CXX=${CILK_CXX}` : "OpenCilk's clang++ and GCC 7 on PATH";
  throw new MissingToolchainError(
    `no Cilk compiler was found (looked for ${sought}). Install OpenCilk or GCC 7 (from ` +
      'conda-forge: gxx_linux-64=7.5.0), set CILK_CXX to its path, or use the openmp target',
  );
}

/** The folder that holds libcilkrts. */
function findRuntime(gcc: string): string | undefined {
  const { CILK_DIR } = process.env;
  const prefix = CILK_DIR ? resolve(CILK_DIR) : prefixOf(gcc);
  const folders = [
    ...(CILK_DIR ? [] : gccFolders(gcc)),
    join(prefix, 'lib64'),
    join(prefix, 'lib'),
  ];
  const found = folders.find((folder) => existsSync(join(folder, 'libcilkrts.so')));
  if (found !== undefined || !CILK_DIR) return found;
  throw new MissingToolchainError(
    `CILK_DIR is wrong: ${prefix} has no lib/libcilkrts.so. Set it to the prefix of the Cilk Plus ` +
      'runtime, or unset it to run on the stand-in',
  );
}

function cilkPlusRecipe(gcc: readonly string[], blas: boolean, relaxed?: boolean): CilkPlusRecipe {
  const folder = findRuntime(gcc[0]);
  const { CILK_DIR } = process.env;
  return {
    gcc,
    identity: compilerIdentity(gcc[0]),
    flags: [
      ...optimizationFlags(relaxed),
      ...['-fPIC', '-fcilkplus'],
      // Under -Wall, GCC 7 reports each time that it takes `i + 1 > i` for granted.
      '-Wstrict-overflow=0',
      ...(CILK_DIR ? ['-isystem', resolve(CILK_DIR, 'include')] : []),
      ...['-idirafter', INCLUDE],
      ...flagsIn('CXXFLAGS'),
    ],
    blas,
    linker: findRecipe({ openmp: folder === undefined, blas }),
    runtime: folder
      ? {
          flags: [join(folder, 'libcilkrts.so'), '-Xlinker', '-rpath', '-Xlinker', folder],
          text: '',
        }
      : { flags: [], text: readFileSync(STAND_IN, 'utf8') },
  };
}

async function buildCilkPlus(
  { gcc: [gcc, ...words], flags, blas, linker, runtime }: CilkPlusRecipe,
  files: readonly SourceFile[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string> {
  await mkdir(workspace.path(`${INCLUDE}/cilk`), { recursive: true });
  for (const [name, lines] of Object.entries(HEADERS))
    await writeFile(workspace.path(`${INCLUDE}/cilk/${name}`), `${lines.join('\n')}\n`);
  for (const { name, text } of files) await writeFile(workspace.path(name), text);

  const search = blas ? ['-idirafter', await folderOfCblas(linker, workspace, signal)] : [];
  const compile = (source: string): ReturnType<typeof runCommand> => {
    const parameters = [...words, ...flags, ...search, '-c', `./${source}`, '-o', OBJECT];
    return runCommand(gcc, parameters, workspace, signal);
  };
  const { succeeded, output } = await compile(files[0].name);
  if (!succeeded) {
    await writeFile(workspace.path(PROBE), CILK_PROBE);
    const probe = await compile(PROBE);
    if (probe.succeeded) throw new ToolchainError(`${gcc} failed on ${files[0].name}:\n${output}`);
    throw new MissingToolchainError(
      `${gcc} does not compile Cilk. Set CILK_CXX to GCC 7 or to OpenCilk's clang++, and check ` +
        'CXXFLAGS',
      { said: probe.output },
    );
  }
  const main = { name: 'cilk+runtime.cpp', text: runtime.text };
  return compileLibrary(linker, [main], workspace, signal, [OBJECT, ...runtime.flags]);
}

/** A GCC 7 from conda-forge has a system root of its own, and does not look in this machine's. */
async function folderOfCblas(
  { compiler, flags }: Recipe,
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string> {
  await writeFile(workspace.path(PROBE), '#include <cblas.h>\n');
  const parameters = [...flags, '-H', '-fsyntax-only', PROBE];
  const { output } = await runCommand(compiler, parameters, workspace, signal);
  const folder = /^\. (.*)\/cblas\.h$/m.exec(output)?.[1];
  if (folder !== undefined) return folder;
  throw new MissingToolchainError(
    `${compiler} finds no <cblas.h>. Install OpenBLAS (on Debian: apt install libopenblas-dev)`,
  );
}
