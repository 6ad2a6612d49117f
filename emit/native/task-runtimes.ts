// Finds OCR and StarPU-MPI, and builds the executables that run task graphs on them.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { SourceFile } from '../distributed/compiled.js';
import { usesBlas } from '../tasks/inspect.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskRunner } from '../tasks/runner.js';
import { compileLibrary, compilerIdentity, findCompiler, findRecipe } from './compiler.js';
import { builtBytes } from './library.js';
import { compileSources, findMpiPrograms } from './mpi-toolchain.js';
import { findStarpu, starpuHome } from './starpu.js';
import { runTaskProcess, type TaskProcess } from './task-process.js';
import { flagsIn, MissingToolchainError } from './toolchain.js';

interface Sources {
  readonly program: TaskProgram;
  readonly runtime: readonly SourceFile[];
  readonly graph: readonly SourceFile[];
}

function ocrFlags(): string[] {
  const advice =
    'Build the Open Community Runtime (github.com/ModeladoFoundation/ocr, commit 36dce58, type ' +
    'x86) and set OCR_DIR to the prefix that holds its include/ and lib/, or use the starpu target';
  const { OCR_DIR } = process.env;
  if (!OCR_DIR) throw new MissingToolchainError(`OCR_DIR is not set. ${advice}`);
  const [include, lib] = [resolve(OCR_DIR, 'include'), resolve(OCR_DIR, 'lib')];
  for (const header of ['ocr.h', 'ocr-options_x86.h'])
    if (!existsSync(join(include, header)))
      throw new MissingToolchainError(`OCR_DIR is wrong: ${include} has no ${header}. ${advice}`);
  if (!['a', 'so', 'dylib'].some((kind) => existsSync(join(lib, `libocr_x86.${kind}`))))
    throw new MissingToolchainError(`OCR_DIR is wrong: ${lib} has no libocr_x86. ${advice}`);
  return ['-isystem', include, `-L${lib}`, '-Xlinker', '-rpath', '-Xlinker', lib, '-locr_x86'];
}

/** The runtime is cached for all graphs. A graph is the library that StarPU on one node loads too. */
async function build(
  { program, runtime, graph }: Sources,
  [compiler, ...words]: readonly string[],
  libraries: readonly string[],
  signal?: AbortSignal,
): Promise<TaskProcess> {
  const flags = [
    '-std=c++17',
    '-O2',
    '-ffp-contract=off',
    ...flagsIn('CXXFLAGS'),
    ...libraries,
    '-pthread',
    '-ldl',
  ];
  const recipe = findRecipe({ blas: usesBlas(program) });
  const [executable, library] = await Promise.all([
    builtBytes(
      [runtime, compilerIdentity(compiler), words, flags],
      (workspace) => compileSources({ compiler, words, flags }, runtime, workspace, signal),
      signal,
    ),
    builtBytes(
      [graph.map(({ name, text }) => [name, text]), recipe],
      (workspace) => compileLibrary(recipe, graph, workspace, signal),
      signal,
    ),
  ]);
  return { program, executable, graph: library };
}

export async function loadOcr(sources: Sources, signal?: AbortSignal): Promise<TaskRunner> {
  const flags = ocrFlags();
  const built = await build(sources, findCompiler(), flags, signal);
  return { run: (call) => runTaskProcess(built, call) };
}

export async function loadCluster(
  sources: Sources,
  processes: number,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const { version, flags, libraries } = findStarpu();
  const include = flags[flags.indexOf('-isystem') + 1];
  if (!existsSync(join(include, 'starpu_mpi.h')))
    throw new MissingToolchainError(
      `StarPU was built without MPI: ${include} has no starpu_mpi.h. Install one with it (on ` +
        'Debian: apt install libstarpu-dev), set STARPU_DIR to its prefix, or use one process',
    );
  const { compiler, launcher } = findMpiPrograms();
  const linked = [...flags, `-lstarpumpi-${version}`, ...libraries];
  const built = await build(sources, [compiler], linked, signal);
  const cluster = { launcher, processes, starpuHome: starpuHome() };
  return { run: (call) => runTaskProcess({ ...built, cluster }, call) };
}
