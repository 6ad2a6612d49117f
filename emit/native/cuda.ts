// Builds CUDA source into a library: with nvcc for this machine's GPU, or for the emulation.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import type { Need } from './build.js';
import { ELF_FLAGS, libraryStep, SYMBOLS } from './compiler.js';
import { findDevice } from './cuda-device.js';
import { findTool, prefixOf } from './installed.js';
import { checkNames, loadBuilt, type NativeLibrary } from './library.js';
import { readInstalledText } from './machine.js';
import { flagsIn } from './toolchain.js';

export interface CudaOptions {
  readonly cublas?: boolean;
  readonly signal?: AbortSignal;
}

export interface CudaLibrary extends NativeLibrary {
  /** The name of the GPU, or `emulation`. */
  readonly runtime: string;
}

/** The headers of the emulation, by the names that they stand in for. */
const EMULATION = {
  'cuda_runtime.h': new URL('../loops/cuda/emulation/cuda_runtime.hpp', import.meta.url),
  'cublas_v2.h': new URL('../loops/cuda/emulation/cublas_v2.hpp', import.meta.url),
  'threads.hpp': new URL('../loops/cuda/emulation/threads.hpp', import.meta.url),
};

const FIBERS: Need = {
  ways: [[]],
  probe: '#include "cuda_runtime.h"\n',
  problem: 'cannot build the emulation of CUDA',
  advice: 'It needs Linux, and on arm64 it needs GCC',
};

function isEmulated(): boolean {
  const chosen = process.env.EGGWRIGHT_CUDA ?? '';
  if (chosen === '' || chosen === 'emulate') return chosen !== '';
  throw new InputError(
    `EGGWRIGHT_CUDA is ${chosen}, but may only be emulate, or empty for the GPU`,
  );
}

/** Throws a `MissingToolchainError` if this machine lacks nvcc, a driver or a device. */
export async function loadCudaLibrary(
  files: readonly SourceFile[],
  options: CudaOptions = {},
): Promise<CudaLibrary> {
  if (isEmulated()) return { ...(await loadEmulated(files, options)), runtime: 'emulation' };
  findNvcc();
  const { name, architecture } = findDevice();
  return { ...(await loadWithNvcc(files, architecture, options)), runtime: name };
}

export async function loadEmulated(
  files: readonly SourceFile[],
  { signal }: CudaOptions = {},
): Promise<NativeLibrary> {
  const headers = Object.entries(EMULATION).map(([name, url]) => ({
    name,
    text: readInstalledText(url),
  }));
  const all = [...files, ...headers];
  checkNames(all);
  // It is there to check results, and compiling takes longer than running.
  const step = libraryStep(all, { flags: ['-O1', '-pthread', '-x', 'c++'] });
  return loadBuilt([{ ...step, needs: [...step.needs, FIBERS] }], signal);
}

export const findNvcc = (): string[] =>
  findTool({
    variable: 'NVCC',
    programs: ['nvcc'],
    absence: 'the cuda target needs nvcc, which was not found',
    advice:
      process.platform === 'darwin'
        ? 'It does not run on macOS: move to Linux'
        : 'Install the CUDA toolkit, or set NVCC to its path',
    otherwise: 'openmp',
  });

function cublasFor(nvcc: string): Need {
  // A toolkit's libraries are seldom where the system looks for them.
  const folders = ['lib64', 'lib'].map((name) => join(prefixOf(nvcc), name));
  const own = folders.filter((folder) => existsSync(join(folder, 'libcublas.so')));
  return {
    ways: [[...own.map((folder) => `-Xlinker=-rpath,${folder}`), '-lcublas']],
    probe: '#include <cublas_v2.h>\nint probe(cublasHandle_t* it) { return cublasCreate(it); }\n',
    problem: 'finds no cuBLAS',
    advice: 'Install it with its headers',
  };
}

/** @param architecture Such as `sm_90`. The library loads even where there is no driver. */
export function loadWithNvcc(
  files: readonly SourceFile[],
  architecture: string,
  { cublas, signal }: CudaOptions = {},
): Promise<NativeLibrary> {
  checkNames(files);
  const compiler = findNvcc();
  const device: Need = {
    ways: [[`-arch=${architecture}`]],
    probe: '__global__ void probe() {}\n',
    problem: `cannot build an empty kernel for ${architecture}`,
    advice: 'Check NVCC, NVCCFLAGS and its host compiler',
  };
  const step = {
    compiler,
    files: [...files, SYMBOLS],
    output: 'library+.so',
    flags: ['-std=c++17', '-O3', '-shared', '-Xcompiler=-fPIC', `-Xlinker=${ELF_FLAGS}`],
    needs: cublas ? [device, cublasFor(compiler[0])] : [device],
    userFlags: flagsIn('NVCCFLAGS'),
  };
  return loadBuilt([step], signal);
}
