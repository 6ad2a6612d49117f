// Builds CUDA source into a library: with nvcc for this machine's GPU, or for the emulation.
import { existsSync, realpathSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { findProgram, type Outcome, runCommand } from './commands.js';
import { compileLibrary, compilerIdentity, findCommand, findRecipe } from './compiler.js';
import { findDevice } from './cuda-device.js';
import { checkNames, loadBuilt, type NativeLibrary } from './library.js';
import { readInstalledText } from './machine.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';
import type { Workspace } from './workspace.js';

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

// These names hold a `+`, which a source's name cannot.
const [OUTPUT, PROBE, SYMBOLS] = ['library+.so', 'probe+.cu', 'symbols+.map'];

const CUBLAS_PROBE =
  '#include <cublas_v2.h>\nint probe(cublasHandle_t* handle) { return cublasCreate(handle); }\n';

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
  const all = [...files];
  for (const [name, url] of Object.entries(EMULATION))
    all.push({ name, text: await readInstalledText(url) });
  checkNames(all);
  const usual = findRecipe({});
  // It is there to check results, and compiling takes longer than running.
  const recipe = { ...usual, flags: [...usual.flags, '-O1', '-pthread', '-x', 'c++'] };
  return loadBuilt([all, recipe], (folder) => compileLibrary(recipe, all, folder, signal), signal);
}

export function findNvcc(): string[] {
  const { NVCC } = process.env;
  const onPath = findProgram('nvcc');
  const found = NVCC?.trim() ? findCommand('NVCC') : onPath && [onPath];
  if (found) return found;
  throw new MissingToolchainError(
    `the cuda target needs nvcc, which was not found (looked for ${NVCC?.trim() ? `NVCC=${NVCC}` : 'it on PATH'}). ` +
      'Install the CUDA toolkit, set NVCC to its path, or use the openmp target',
  );
}

/** @param architecture Such as `sm_90`. The library loads even where there is no driver. */
export function loadWithNvcc(
  files: readonly SourceFile[],
  architecture: string,
  { cublas, signal }: CudaOptions = {},
): Promise<NativeLibrary> {
  checkNames(files);
  const [nvcc, ...words] = findNvcc();
  const flags = [
    ...words,
    ...['-std=c++17', '-O3', `-arch=${architecture}`, '-shared', '-Xcompiler=-fPIC'],
    // For the reasons given in compiler.ts.
    `-Xlinker=-z,nodelete,-z,defs,--version-script=${SYMBOLS}`,
    ...flagsIn('NVCCFLAGS'),
  ];
  // A toolkit's libraries are seldom where the system looks for them.
  const toolkit = dirname(dirname(realpathSync(nvcc)));
  const folders = ['lib64', 'lib'].map((name) => join(toolkit, name));
  const own = folders.filter((folder) => existsSync(join(folder, 'libcublas.so')));
  const linked = cublas ? [...own.map((folder) => `-Xlinker=-rpath,${folder}`), '-lcublas'] : [];

  async function build(workspace: Workspace): Promise<string> {
    const compile = (source: string, libraries: readonly string[]): Promise<Outcome> =>
      runCommand(nvcc, [...flags, `./${source}`, '-o', OUTPUT, ...libraries], workspace, signal);
    await writeFile(workspace.path(SYMBOLS), '{ local: _Z*; };\n');
    for (const { name, text } of files) await writeFile(workspace.path(name), text);
    const outcome = await compile(files[0].name, linked);
    if (outcome.succeeded) return workspace.path(OUTPUT);

    // Tiny libraries tell a missing part from a fault in the real source.
    const demand = async (source: string, libraries: string[], problem: string): Promise<void> => {
      await writeFile(workspace.path(PROBE), source);
      const { succeeded, output } = await compile(PROBE, libraries);
      if (!succeeded) throw new MissingToolchainError(`${nvcc} ${problem}`, { said: output });
    };
    await demand(
      '__global__ void probe() {}\n',
      [],
      `cannot build an empty kernel for ${architecture}. Check NVCC, NVCCFLAGS and its host compiler`,
    );
    if (cublas) await demand(CUBLAS_PROBE, linked, 'finds no cuBLAS. Install it with its headers');
    throw new ToolchainError(`${nvcc} failed on ${files[0].name}:\n${outcome.output}`);
  }
  const host = ['NVCC_CCBIN', 'NVCC_PREPEND_FLAGS', 'NVCC_APPEND_FLAGS'].map(
    (it) => process.env[it],
  );
  return loadBuilt([files, compilerIdentity(nvcc), host, flags, linked], build, signal);
}
