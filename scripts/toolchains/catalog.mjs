// The optional compilers and peers. To add one, add an entry.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { apt, cargo, condaForge, npm, pip } from './installers.mjs';
import { ask, home, run } from './shell.mjs';

/**
 * @typedef {object} Toolchain
 * @property {string} group what `npm run toolchains -- GROUP` selects it by
 * @property {string} name
 * @property {() => unknown} works truthy if it is usable now
 * @property {(() => unknown)[]} installers tried in order until it works
 */

const WASM = 'wasm32-unknown-unknown';

/** The program must be of exactly the crate's version. */
const bindgenVersion = readFileSync(
  new URL('../../wasm/Cargo.lock', import.meta.url),
  'utf8',
).match(/name = "wasm-bindgen"\s+version = "(.+)"/)[1];

/** @param {string[]} command a program, which is asked for its version */
const responds = (...command) => ask([...command, '--version']);

const BLAS_PROGRAM = `#include <mpi.h>
#include <cblas.h>
int main() { double x = 0; return int(cblas_ddot(1, &x, 1, &x, 1)); }`;

const OPENMP_PROGRAM = `#include <cblas.h>
#include <omp.h>
int main() { double x = omp_get_max_threads(); return int(cblas_ddot(1, &x, 1, &x, 1)); }`;

const CILK_PROGRAM = 'void f(int* x) { _Cilk_for (int i = 0; i < 9; ++i) x[i] = i; }';

/**
 * A peer from npm, in a folder that is named as its group.
 * @param {string} group
 * @param {string} name
 * @param {string} version
 * @returns {Toolchain}
 */
const fromNpm = (group, name, version) => ({
  group,
  name: `${name} ${version}`,
  works: () => existsSync(join(home, group, 'node_modules', name, 'package.json')),
  installers: [() => npm(group, `${name}@${version}`)],
});

/** @type {Toolchain[]} */
export const catalog = [
  {
    group: 'openmp',
    name: 'g++ with OpenMP, and OpenBLAS',
    works: () =>
      ask(
        ['g++', '-fopenmp', '-x', 'c++', '-', '-lopenblas', '-o', '/dev/null'],
        OPENMP_PROGRAM,
      ) !== undefined,
    installers: [
      () => apt('g++', 'libopenblas-dev'),
      () => condaForge('openmp', 'cxx-compiler', 'openblas'),
    ],
  },
  {
    group: 'cilk',
    name: 'GCC 7.5, the last with Cilk Plus',
    works: () =>
      ['g++-7', 'x86_64-conda-linux-gnu-g++'].some(
        (gcc) =>
          ask([gcc, '-fcilkplus', '-fsyntax-only', '-x', 'c++', '-'], CILK_PROGRAM) !== undefined,
      ),
    installers: [() => condaForge('cilk', 'gxx_linux-64=7.5.0')],
  },
  {
    group: 'cuda',
    name: 'nvcc and cuBLAS',
    works: () =>
      ask(['nvcc', '-M', '-x', 'cu', '-include', 'cublas_v2.h', '/dev/null']) !== undefined,
    installers: [
      () =>
        condaForge(
          'cuda',
          'cuda-version=13.0',
          'cuda-nvcc-impl',
          'cuda-cudart-dev',
          'libcublas-dev',
        ),
    ],
  },
  {
    group: 'mpi',
    name: 'Open MPI and OpenBLAS',
    works: () =>
      responds('mpirun') &&
      ask(['mpicxx', '-x', 'c++', '-', '-lopenblas', '-o', '/dev/null'], BLAS_PROGRAM) !==
        undefined,
    installers: [
      () => apt('g++', 'openmpi-bin', 'libopenmpi-dev', 'libopenblas-dev'),
      () => condaForge('mpi', 'openmpi', 'openmpi-mpicxx', 'openblas'),
    ],
  },
  {
    group: 'starpu',
    name: 'StarPU, with StarPU-MPI',
    works: () =>
      (process.env.STARPU_DIR ? [process.env.STARPU_DIR] : ['/usr/local', '/usr']).some((prefix) =>
        ['1.4', '1.3'].some((version) =>
          existsSync(join(prefix, 'include/starpu', version, 'starpu_mpi.h')),
        ),
      ),
    installers: [() => apt('g++', 'libstarpu-dev', 'libopenblas-dev')],
  },
  {
    group: 'numpy',
    name: 'NumPy',
    works: () => ask(['python3', '-c', 'import numpy; print(numpy.__version__)']),
    installers: [() => pip('python', 'numpy'), () => condaForge('numpy', 'numpy')],
  },
  {
    group: 'scipy',
    name: 'SciPy',
    works: () => ask(['python3', '-c', 'import scipy.ndimage']) !== undefined,
    installers: [() => pip('python', 'scipy')],
  },
  {
    group: 'scikit-learn',
    name: 'scikit-learn',
    // Importing it takes seconds.
    works: () =>
      ask(['python3', '-c', 'import importlib.metadata as m; m.version("scikit-learn")']) !==
      undefined,
    installers: [() => pip('python', 'scikit-learn')],
  },
  {
    group: 'core',
    name: `Rust for ${WASM}, with rustfmt and clippy`,
    works: () =>
      existsSync(ask(['rustc', '--print', 'target-libdir', '--target', WASM]) ?? '') &&
      responds('cargo', 'fmt') &&
      responds('cargo', 'clippy'),
    installers: [
      () => condaForge('rust', 'rust=1.96', `rust-std-${WASM}=1.96`),
      () =>
        run(['rustup', 'target', 'add', WASM]) &&
        run(['rustup', 'component', 'add', 'rustfmt', 'clippy']),
    ],
  },
  {
    group: 'core',
    name: 'wasm-pack and wasm-opt',
    works: () => responds('wasm-pack') && responds('wasm-opt'),
    installers: [
      () => condaForge('wasm-pack', 'wasm-pack=0.14', 'binaryen=121'),
      () => apt('binaryen') && cargo('wasm-pack', 'wasm-pack', '^0.14', 'wasm-pack'),
    ],
  },
  {
    group: 'core',
    name: `wasm-bindgen ${bindgenVersion}`,
    works: () => responds('wasm-bindgen') === `wasm-bindgen ${bindgenVersion}`,
    installers: [() => cargo('wasm-bindgen', 'wasm-bindgen-cli', bindgenVersion, 'wasm-bindgen')],
  },
  {
    group: 'chromium',
    name: 'Chromium, in which the report and the playground are tested',
    works: () => ['chromium', 'chromium-browser', 'google-chrome'].some((name) => responds(name)),
    installers: [() => apt('chromium')],
  },
  {
    group: 'firefox',
    name: 'Firefox, in which they and the wasm target are tested too',
    works: () => ['firefox', 'firefox-esr'].some((name) => responds(name)),
    installers: [() => condaForge('firefox', 'firefox'), () => apt('firefox-esr')],
  },
  {
    group: 'ruff',
    name: 'Ruff',
    works: () => responds('ruff'),
    installers: [() => condaForge('ruff', 'ruff'), () => pip('python', 'ruff')],
  },
  {
    group: 'egg',
    name: 'Cargo, with which the benchmark builds native egg and egglog',
    works: () => responds('cargo'),
    installers: [() => condaForge('rust', 'rust=1.96')],
  },
  {
    group: 'graphblas',
    name: 'SuiteSparse:GraphBLAS',
    works: () => ask(['python3', '-c', 'import suitesparse_graphblas']) !== undefined,
    installers: [() => pip('python', 'suitesparse-graphblas')],
  },
  {
    group: 'cotengra',
    name: 'cotengra, with KaHyPar and CMA-ES',
    works: () => ask(['python3', '-c', 'import cotengra, kahypar, cmaes']) !== undefined,
    installers: [() => pip('python', 'cotengra', 'kahypar', 'cmaes', 'cotengrust')],
  },
  {
    group: 'halide',
    name: 'Halide',
    works: () => ask(['python3', '-c', 'import halide, numpy']) !== undefined,
    installers: [() => pip('python', 'halide', 'numpy')],
  },
  {
    group: 'opencv',
    name: 'OpenCV',
    works: () => ask(['python3', '-c', 'import cv2']) !== undefined,
    installers: [() => pip('python', 'opencv-python-headless')],
  },
  fromNpm('onnxruntime-web', 'onnxruntime-web', '1.31.1'),
  fromNpm('opencv.js', '@techstark/opencv-js', '5.0.0-release.1'),
  fromNpm('jax-js', '@jax-js/jax', '0.1.25'),
];
