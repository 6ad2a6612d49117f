// Finds a Cilk compiler and a runtime for it, without starting a process, and builds with them.
import { existsSync, readdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { SourceFile } from '../distributed/compiled.js';
import type { Need, Step } from './build.js';
import {
  blasNeed,
  CBLAS_PROBE,
  findCompiler,
  libraryStep,
  type Needs,
  optimizationFlags,
  TUNING,
} from './compiler.js';
import { findTool, loadFrom, prefixOf, unlessGone } from './installed.js';
import { checkNames, type LibraryOptions, loadBuilt, type NativeLibrary } from './library.js';
import { readInstalledText } from './machine.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';

export interface CilkLibrary extends NativeLibrary {
  readonly runtime: 'OpenCilk' | 'Cilk Plus' | 'stand-in';
}

const STAND_IN = new URL('./cilk-stand-in.cpp', import.meta.url);

const [OBJECT, INCLUDE] = ['cilk+.o', 'include+'];

/** For a GCC 7 that comes without its own. */
const HEADERS = Object.entries({
  'cilk.h': ['for', 'spawn', 'sync'].map((word) => `#define cilk_${word} _Cilk_${word}\n`),
  'cilk_api.h': ['nworkers', 'worker_number'].map(
    (what) => `extern "C" int __cilkrts_get_${what}();\n`,
  ),
}).map(([name, lines]) => ({ name: `${INCLUDE}/cilk/${name}`, text: lines.join('') }));

const CILK: Need = {
  ways: TUNING.ways,
  probe: `#include <cilk/cilk.h>
void probe(int* x) { cilk_for (int i = 0; i < 9; ++i) x[i] = i; }\n`,
  problem: 'does not compile Cilk',
  advice: "Set CILK_CXX to GCC 7 or to OpenCilk's clang++, and check CXXFLAGS",
};

/** As `loadLibrary`, for source that uses Cilk's keywords. */
export async function loadCilkLibrary(
  files: readonly SourceFile[],
  { blas, relaxed, signal }: LibraryOptions,
): Promise<CilkLibrary> {
  signal?.throwIfAborted();
  checkNames(files);
  const compiler = findCilkCompiler();
  if (compiler.some((word) => basename(word).includes('clang'))) {
    const step = libraryStep(files, { blas, relaxed }, [...compiler, '-fopencilk']);
    return { ...(await loadBuilt([step], signal)), runtime: 'OpenCilk' };
  }
  // GCC 7 compiles, and the usual compiler links: only it knows this system's libraries.
  const folder = findRuntime(compiler[0]);
  const main = { name: 'cilk+runtime.cpp', text: folder ? '' : readInstalledText(STAND_IN) };
  // With -L, the linker would also take GCC 7's other libraries from that folder.
  const runtime = folder ? [join(folder, 'libcilkrts.so'), ...loadFrom(folder)] : [];
  const steps = [
    objectStep(files, compiler, { blas, relaxed }),
    libraryStep([main], { openmp: !folder, blas, libraries: [OBJECT, ...runtime] }),
  ];
  return { ...(await loadBuilt(steps, signal)), runtime: folder ? 'Cilk Plus' : 'stand-in' };
}

const foldersIn = (folder: string): string[] =>
  unlessGone(() => readdirSync(folder).map((name) => join(folder, name))) ?? [];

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
const knowsCilk = (path: string): boolean =>
  path.endsWith('clang++') ? isOpenCilk(path) : path.endsWith('-7') || gccFolders(path).length > 0;

export const findCilkCompiler = (): string[] =>
  findTool({
    variable: 'CILK_CXX',
    programs: ['clang++', 'g++-7', 'x86_64-conda-linux-gnu-g++'],
    suits: knowsCilk,
    absence: 'no Cilk compiler was found',
    advice:
      'Install OpenCilk or GCC 7 (from conda-forge: gxx_linux-64=7.5.0), or set CILK_CXX to its path',
    otherwise: 'openmp',
  });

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
  throw new MissingToolchainError(`CILK_DIR is wrong: ${prefix} has no lib/libcilkrts.so`, {
    advice: 'Set it to the prefix of the Cilk Plus runtime, or unset it to run on the stand-in',
  });
}

/** A GCC 7 from conda-forge has a system root of its own, and does not look in this machine's. */
function cblasHeader(): Need {
  const own = join(prefixOf(findCompiler()[0]), 'include');
  const usual = [own, '/usr/local/include', '/usr/include/x86_64-linux-gnu', '/usr/include'];
  const folders = usual.filter((folder) => existsSync(join(folder, 'cblas.h')));
  const ways = [...folders.map((folder) => ['-idirafter', folder]), []];
  return { ...blasNeed('', CBLAS_PROBE), ways, problem: 'finds no <cblas.h>' };
}

function objectStep(
  files: readonly SourceFile[],
  compiler: readonly string[],
  { blas, relaxed }: Needs,
): Step {
  const { CILK_DIR } = process.env;
  const flags = [...optimizationFlags(relaxed), '-fPIC', '-fcilkplus', '-c', '-idirafter', INCLUDE];
  // Under -Wall, GCC 7 reports each time that it takes `i + 1 > i` for granted.
  flags.push('-Wstrict-overflow=0');
  if (CILK_DIR) flags.push('-isystem', resolve(CILK_DIR, 'include'));
  return {
    compiler,
    files: [...files, ...HEADERS],
    output: OBJECT,
    flags,
    needs: blas ? [CILK, cblasHeader()] : [CILK],
    userFlags: flagsIn('CXXFLAGS'),
  };
}
