// Finds OCR and StarPU-MPI, and builds the executables that run task graphs on them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SourceFile } from '../distributed/compiled.js';
import { usesBlas } from '../tasks/inspect.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskRunner } from '../tasks/runner.js';
import { executableStep, findCompiler, libraryStep } from './compiler.js';
import { findInPrefix, type Linkage } from './installed.js';
import { builtBytes } from './library.js';
import { findMpiPrograms } from './mpi-toolchain.js';
import { findStarpu, starpuHome } from './starpu.js';
import { runTaskProcess, type TaskProcess } from './task-process.js';
import { MissingToolchainError } from './toolchain.js';

interface Sources {
  readonly program: TaskProgram;
  readonly runtime: readonly SourceFile[];
  readonly graph: readonly SourceFile[];
}

/** The runtime is cached for all graphs. A graph is the library that StarPU on one node loads too. */
async function load(
  { program, runtime, graph }: Sources,
  compiler: readonly string[],
  { flags, libraries = [], reads }: Linkage,
  signal?: AbortSignal,
  cluster?: TaskProcess['cluster'],
): Promise<TaskRunner> {
  const linkage = { flags, libraries: [...libraries, '-pthread', '-ldl'], reads };
  const steps = [
    executableStep(runtime, compiler, linkage),
    libraryStep(graph, { blas: usesBlas(program) }),
  ];
  const [executable, library] = await Promise.all(steps.map((step) => builtBytes(step, signal)));
  return { run: (call) => runTaskProcess({ program, executable, graph: library, cluster }, call) };
}

export async function loadOcr(sources: Sources, signal?: AbortSignal): Promise<TaskRunner> {
  const ocr = findInPrefix('OCR_DIR', ['ocr.h', 'ocr-options_x86.h'], 'ocr_x86', {
    advice:
      'Build the Open Community Runtime (github.com/ModeladoFoundation/ocr, commit 36dce58, type ' +
      'x86) and set OCR_DIR to the prefix that holds its include/ and lib/',
    otherwise: 'starpu',
  });
  return load(sources, findCompiler(), ocr, signal);
}

export async function loadCluster(
  sources: Sources,
  processes: number,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const { version, include, ...starpu } = findStarpu();
  if (!existsSync(join(include, 'starpu_mpi.h')))
    throw new MissingToolchainError(
      `StarPU was built without MPI: ${include} has no starpu_mpi.h`,
      {
        advice: 'Build one with it and set STARPU_DIR to its prefix, or use one process',
      },
    );
  const { compiler, launcher } = findMpiPrograms();
  const libraries = [`-lstarpumpi-${version}`, ...starpu.libraries];
  const cluster = { launcher, processes, starpuHome: starpuHome() };
  return load(sources, [compiler], { ...starpu, libraries }, signal, cluster);
}
