// Runs task graphs on OCR and on StarPU-MPI. Each is one executable for all graphs, which loads a
// graph's library, and talks through the files that eggwright_task_driver.hpp describes.
import { existsSync } from 'node:fs';
import { readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NEVER } from '../host.js';
import { layoutRow, readOutcome } from '../tasks/cpp/outcome.js';
import { graphLibrary, withHeaders } from '../tasks/cpp/print.js';
import { usesBlas } from '../tasks/inspect.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskRunner } from '../tasks/runner.js';
import { executableStep, findCompiler, libraryStep } from './compiler.js';
import { findInPrefix, type Linkage } from './installed.js';
import { builtBytes } from './library.js';
import { transfer } from './mpi-runner.js';
import { findMpiPrograms } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';
import { findStarpu, starpuHome } from './starpu.js';
import { MissingToolchainError } from './toolchain.js';
import { Workspace } from './workspace.js';

interface Runtime extends Linkage {
  readonly header: string;
  /** What `main` does with its `driver`. */
  readonly main: string;
  readonly compiler: readonly string[];
  /** For MPI. `home` is StarPU's, and appears in the folder as `starpu`. */
  readonly cluster?: { launcher: string; processes: number; home: string };
}

const OCR_MAIN = `
  Driver::endWithCaller();
  driver.report(run(driver.program, driver.call));`;

const CLUSTER_MAIN = `
  const bool isFirst = joinMpi() == 0;
  if (isFirst) Driver::endWithCaller();
  const Outcome outcome = runOnCluster(
      driver.program, driver.call, (driver.folder + "/starpu").c_str(),
      [&](const Outcome& failed, int process) { driver.report(failed, process); });
  if (isFirst) driver.report(outcome);`;

async function load(
  program: TaskProgram,
  { header, main, compiler, cluster, flags, libraries = [], reads }: Runtime,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const text = `#include "${header}"
#include "eggwright_task_driver.hpp"

int main(int argc, char** argv) {
  using namespace eggwright::tasks;
  const Driver driver(argc, argv);${main}
}
`;
  const linkage = { flags, libraries: [...libraries, '-pthread', '-ldl'], reads };
  const steps = [
    executableStep(await withHeaders({ name: 'main.cpp', text }), compiler, linkage),
    libraryStep(await graphLibrary(program), { blas: usesBlas(program) }),
  ];
  const [executable, graph] = await Promise.all(steps.map((step) => builtBytes(step, signal)));

  // The processes last for one run, since idle workers of both runtimes spin, and so a failure or
  // an abort leaves nothing behind.
  const run: TaskRunner['run'] = async (given) => {
    const { layout, arrays, workers, trace, signal = NEVER } = given;
    signal.throwIfAborted();
    const workspace = new Workspace();
    const move = async (way: 'read' | 'write', role: string, suffix: string): Promise<void> => {
      for (const [n, array] of program.arrays.entries())
        if (array.role === role || array.role === 'update')
          await transfer(way, workspace.path(`${n}.${suffix}`), arrays[n]);
    };
    let ranks: Ranks | undefined;
    try {
      const [runtime, outcomeFile] = [workspace.path('runtime'), workspace.path('outcome.json')];
      const call = [workers, trace ? 1 : 0, ...layoutRow(layout)];
      await transfer('write', workspace.path('graph.so'), graph);
      await writeFile(runtime, executable, { mode: 0o700 });
      await writeFile(workspace.path('call'), call.join(' '));
      if (cluster) await symlink(cluster.home, workspace.path('starpu'));
      await move('write', 'input', 'in');

      signal.throwIfAborted();
      ranks = new Ranks(cluster?.launcher, cluster?.processes ?? 1, runtime, workspace);
      await ranks.run(signal, false).catch((error: unknown) => {
        // A process that fails ends all others at once, and its answer may be lost with them.
        if (signal.aborted || !existsSync(outcomeFile)) throw error;
      });
      const outcome = readOutcome(await readFile(outcomeFile, 'utf8'), trace);
      await move('read', 'output', 'out');
      return outcome;
    } finally {
      await ranks?.stop();
      workspace.close();
    }
  };
  return { run };
}

export async function loadOcr(program: TaskProgram, signal?: AbortSignal): Promise<TaskRunner> {
  const ocr = findInPrefix('OCR_DIR', ['ocr.h', 'ocr-options_x86.h'], 'ocr_x86', {
    advice:
      'Build the Open Community Runtime (github.com/ModeladoFoundation/ocr, commit 36dce58, type ' +
      'x86) and set OCR_DIR to the prefix that holds its include/ and lib/',
    otherwise: 'starpu',
  });
  const source = { header: 'eggwright_ocr.hpp', main: OCR_MAIN };
  return load(program, { ...source, ...ocr, compiler: findCompiler() }, signal);
}

export async function loadCluster(
  program: TaskProgram,
  processes: number,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const { version, include, ...starpu } = findStarpu();
  if (!existsSync(join(include, 'starpu_mpi.h')))
    throw new MissingToolchainError(
      `StarPU was built without MPI: ${include} has no starpu_mpi.h`,
      { advice: 'Build one with it and set STARPU_DIR to its prefix, or use one process' },
    );
  const { compiler, launcher } = findMpiPrograms();
  const libraries = [`-lstarpumpi-${version}`, ...starpu.libraries];
  const cluster = { launcher, processes, home: starpuHome() };
  const source = { header: 'eggwright_starpu_mpi.hpp', main: CLUSTER_MAIN };
  return load(program, { ...source, ...starpu, libraries, compiler: [compiler], cluster }, signal);
}
