// The C++ compiler, and the ways in which Linux and macOS give it OpenMP, a BLAS and a shared library.
import { existsSync } from 'node:fs';
import type { SourceFile } from '../distributed/compiled.js';
import type { Need, Step } from './build.js';
import { findTool, type Linkage, linkFrom } from './installed.js';
import { flagsIn, install } from './toolchain.js';

export interface Needs {
  /** Where there is none, a source that only has its pragmas runs on one thread. */
  readonly openmp?: boolean;
  /** Whether the source calls the functions of `<cblas.h>`. */
  readonly blas?: boolean;
  /** Whether the compiler may fuse products with sums. */
  readonly relaxed?: boolean;
}

const isMac = process.platform === 'darwin';
const COMPILERS = ['g++', 'clang++', 'c++'];
const INSTALL_COMPILER = install('a C++ compiler', 'g++', 'xcode-select --install');

export const findCompiler = (): string[] =>
  findTool({
    variable: 'CXX',
    programs: COMPILERS,
    absence: 'no C++ compiler was found',
    advice: `${INSTALL_COMPILER}, or set CXX to its path`,
    otherwise: 'js',
  });

/** The three after -O3 let loops vectorize, and change no value. */
export const optimizationFlags = (relaxed = false): string[] =>
  ['-std=c++17', '-O3', '-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd'].concat(
    relaxed ? [] : '-ffp-contract=off',
  );

/** Otherwise all libraries in the process share the static variables of their inline functions. */
export const SYMBOLS = { name: 'symbols+.map', text: '{ local: _Z*; };\n' };

export const ELF_FLAGS = [
  // OpenMP's threads outlive a library that is unloaded, and crash the process.
  '-z,nodelete',
  // A missing function is then an error of the link, which names it.
  '-z,defs',
  `--version-script=${SYMBOLS.name}`,
].join();

/** Apple's linker names missing functions by itself, and `openLibrary` keeps its libraries loaded. */
export const SHARED: Need = {
  ways: isMac ? [['-Wl,-unexported_symbol,__Z*'], []] : [[`-Wl,${ELF_FLAGS}`]],
  probe: '#include <cstddef>\n',
  problem: 'cannot build an empty library',
  advice: `${INSTALL_COMPILER}, or check CXX and CXXFLAGS`,
};

/** Older releases of Apple's compiler know no `native` on arm64. */
export const TUNING: Need = {
  ...SHARED,
  ways: [[process.arch === 'x64' ? '-march=native' : '-mcpu=native'], []],
};

/** The ways to use a package of Homebrew, which keeps these two out of the compiler's sight. */
function fromHomebrew(name: 'libomp' | 'openblas', flags: readonly string[]): string[][] {
  const prefixes = isMac ? [process.env.HOMEBREW_PREFIX, '/opt/homebrew', '/usr/local'] : [];
  const kegs = [...new Set(prefixes)].flatMap((prefix) => (prefix ? `${prefix}/opt/${name}` : []));
  const inKeg = (keg: string): string[] => [
    '-isystem',
    `${keg}/include`,
    ...linkFrom(`${keg}/lib`),
  ];
  return [...kegs.filter(existsSync).map(inKeg), []].map((places) => [...places, ...flags]);
}

export const INSTALL_OPENMP = install('OpenMP', 'libomp-dev', 'brew install libomp');

function openmpFor({ text }: SourceFile): Need {
  const callsRuntime = /\bomp_\w+\(/.test(text) && !text.includes('_OPENMP');
  // Apple's driver refuses the flag, but the compiler behind it takes it.
  const apple = fromHomebrew('libomp', ['-Xpreprocessor', '-fopenmp', '-lomp']);
  return {
    ways: [['-fopenmp'], ...apple, ...(callsRuntime ? [] : [[]])],
    probe: `#if defined(_OPENMP) || ${Number(callsRuntime)}
#include <omp.h>
int probe() { return omp_get_max_threads(); }
#endif\n`,
    problem: 'has no OpenMP',
    advice: INSTALL_OPENMP,
  };
}

/** Only its `cblas.h`: the whole of Accelerate's header is slow, and takes common names. */
const ACCELERATE = [
  '-iwithsysroot',
  '/System/Library/Frameworks/Accelerate.framework/Frameworks/vecLib.framework/Headers',
  '-Wno-deprecated-declarations',
  '-framework',
  'Accelerate',
];

/** @param absence Starts the problem, which goes on with what was tried. */
export function blasNeed(absence: string, probe: string): Need {
  const own = flagsIn('BLAS_LIBS');
  const usual = [...fromHomebrew('openblas', ['-lopenblas']), ['-lcblas'], ['-lblas']];
  const ways = own.length > 0 ? [own] : isMac ? [ACCELERATE, ...usual] : usual;
  const tried = own.join(' ') || [...new Set(ways.map((way) => way.at(-1)))].join(' or ');
  const advice = install('OpenBLAS', 'libopenblas-dev', 'brew install openblas');
  return {
    ways,
    probe,
    problem: `${absence} ${tried}`,
    advice: `${advice}, or set BLAS_LIBS to the flags of another`,
  };
}

export const CBLAS_PROBE =
  '#include <cblas.h>\ndouble probe(double* x) { return cblas_ddot(1, x, 1, x, 1); }\n';

/** Makes a shared library of the first file. */
export function libraryStep(
  files: readonly SourceFile[],
  { openmp, blas, relaxed, flags = [], libraries, reads }: Needs & Linkage = {},
  compiler: readonly string[] = findCompiler(),
): Step {
  const needs = [SHARED, TUNING];
  if (openmp) needs.push(openmpFor(files[0]));
  if (blas) needs.push(blasNeed('finds no CBLAS with <cblas.h> and', CBLAS_PROBE));
  return {
    compiler,
    files: [...files, SYMBOLS],
    output: 'library+.so',
    flags: [...optimizationFlags(relaxed), '-shared', '-fPIC', ...flags],
    libraries,
    reads,
    needs,
    userFlags: flagsIn('CXXFLAGS'),
  };
}

/** Makes an executable of the first file. */
export const executableStep = (
  files: readonly SourceFile[],
  compiler: readonly string[],
  { flags = [], ...linkage }: Linkage,
  needs: readonly Need[] = [],
): Step => ({
  ...linkage,
  compiler,
  files,
  output: 'plan',
  flags: ['-std=c++17', '-O2', '-ffp-contract=off', ...flags],
  needs,
  userFlags: flagsIn('CXXFLAGS'),
});
