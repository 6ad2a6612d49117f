// Guards, as in `describe.skipIf(!hasMpi)('on MPI', ...)`. A missing toolchain skips its tests,
// which name it. Under CI it fails them, so that a broken installation cannot pass.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findCilkCompiler } from '../emit/native/cilk.js';
import { findDevice } from '../emit/native/cuda-device.js';
import { findStarpu } from '../emit/native/starpu.js';

const { BLAS_LIBS, CI, CXX, MPICXX, MPIRUN, OCR_DIR, ROTE_DIR } = process.env;

const succeeds = (command: string, ...parameters: string[]): boolean =>
  spawnSync(command, parameters, { stdio: 'ignore' }).status === 0;

function requiredInCi(name: string, present: boolean): boolean {
  if (!present && CI === 'true') throw new Error(`${name} is missing, and CI must not skip it`);
  return present;
}

export const hasMpi = requiredInCi(
  'MPI (mpicxx and mpirun)',
  succeeds(MPICXX || 'mpicxx', '--version') && succeeds(MPIRUN || 'mpirun', '--version'),
);

function linksOpenmpAndBlas(): boolean {
  const [compiler, ...flags] = `${CXX || 'g++'} -fopenmp -x c++ - -o /dev/null`.split(/\s+/);
  const input = `#include <cblas.h>
#include <omp.h>
int main() { return cblas_ddot(omp_get_max_threads(), nullptr, 1, nullptr, 1) > 0; }`;
  return [BLAS_LIBS || '-lopenblas', BLAS_LIBS || '-lblas'].some(
    (blas) => spawnSync(compiler, [...flags, ...blas.split(/\s+/)], { input }).status === 0,
  );
}

export const hasOpenmp = requiredInCi('C++ with OpenMP and CBLAS', linksOpenmpAndBlas());

/** The same search as the loader's, which starts no process. */
function findsCilk(): boolean {
  try {
    return findCilkCompiler().length > 0;
  } catch {
    return false;
  }
}

export const hasCilk = hasOpenmp && requiredInCi('Cilk (OpenCilk or GCC 7)', findsCilk());

function findsStarpu(): boolean {
  try {
    return findStarpu().version !== '';
  } catch {
    return false;
  }
}

export const hasStarpu = hasOpenmp && requiredInCi('StarPU', findsStarpu());

export const hasNvcc = requiredInCi('nvcc', succeeds(process.env.NVCC || 'nvcc', '--version'));

function findsGpu(): boolean {
  try {
    return findDevice().architecture !== '';
  } catch {
    return false;
  }
}

/** CI has none, so it is never required. */
export const hasGpu = hasNvcc && findsGpu();

export const hasNumpy = requiredInCi('NumPy (python3)', succeeds('python3', '-c', 'import numpy'));

/** Importing it takes a second, which every test file would pay. */
const FINDS_SCIPY = 'import importlib.util as u, sys; sys.exit(u.find_spec("scipy") is None)';

export const hasScipy = requiredInCi('SciPy (python3)', succeeds('python3', '-c', FINDS_SCIPY));

export const hasScikitLearn = requiredInCi(
  'scikit-learn (python3)',
  succeeds('python3', '-c', FINDS_SCIPY.replace('scipy', 'sklearn')),
);

/** No package provides ROTE, so CI does not require it. */
export const hasRote = hasMpi && !!ROTE_DIR && existsSync(join(ROTE_DIR, 'include', 'rote.hpp'));

/** No package provides the Open Community Runtime either. */
export const hasOcr = !!OCR_DIR && existsSync(join(OCR_DIR, 'include', 'ocr.h'));
