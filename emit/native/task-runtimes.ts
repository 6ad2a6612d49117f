// Runs task graphs on OCR and on StarPU-MPI. Each is one program for all graphs, which is sent a
// graph's library in the request that eggwright_task_driver.hpp describes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import type { SourceFile } from '../distributed/compiled.js';
import { withHeaders } from '../headers.js';
import { NEVER } from '../host.js';
import type { Launching } from '../targets/target.js';
import { failureOf, layoutRow, readOutcome } from '../tasks/cpp/outcome.js';
import { graphLibrary } from '../tasks/cpp/print.js';
import { usesBlas } from '../tasks/inspect.js';
import type { TaskProgram } from '../tasks/program.js';
import type { TaskRunner } from '../tasks/runner.js';
import { executableStep, findCompiler } from './compiler.js';
import { findInPrefix } from './installed.js';
import { builtBytes } from './library.js';
import { buildForRanks, buildRanks, type BuiltRanks, isRemote } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';
import { findStarpu, starpuHome } from './starpu.js';
import { MissingToolchainError } from './toolchain.js';

function mainOf(header: string, call: string): Promise<SourceFile[]> {
  const text = `#include "${header}"
#include "eggwright_task_driver.hpp"

int main(int, char** argv) {
  using namespace eggwright::tasks;
  ${call};
}
`;
  return withHeaders({ name: 'main.cpp', text });
}

async function load(
  program: TaskProgram,
  runtime: () => Promise<BuiltRanks>,
  {
    processes = 1,
    home = '',
    signal,
    ...placement
  }: Launching & { processes?: number; home?: string },
): Promise<TaskRunner> {
  const [files, needs] = [await graphLibrary(program), { blas: usesBlas(program) }];
  const [built, graph] = await Promise.all([
    runtime(),
    buildForRanks(files, needs, placement, signal),
  ]);

  // The processes last for one run, since idle workers of both runtimes spin.
  const run: TaskRunner['run'] = async ({ layout, arrays, workers, trace, signal = NEVER }) => {
    signal.throwIfAborted();
    const having = (role: string): (ArrayBufferView | undefined)[] =>
      program.arrays.map((it, n) => ([role, 'update'].includes(it.role) ? arrays[n] : undefined));
    const request = {
      numbers: [workers, trace ? 1 : 0, ...layoutRow(layout)],
      inputs: [graph, Buffer.from(home), ...having('input')],
      outputs: having('output'),
      failure: (text: string) =>
        text.startsWith('{') ? failureOf(text) : new ToolchainError(text),
    };
    const ranks = new Ranks(built, processes);
    try {
      return readOutcome(await ranks.run(request, signal), trace);
    } finally {
      await ranks.stop();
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
  const linkage = { ...ocr, libraries: [...(ocr.libraries ?? []), '-pthread', '-ldl'] };
  const main = await mainOf('eggwright_ocr.hpp', 'serveAlone(argv, run)');
  const step = executableStep(main, findCompiler(), linkage);
  return load(program, async () => ({ code: await builtBytes(step, signal) }), { signal });
}

export async function loadCluster(
  program: TaskProgram,
  processes: number,
  launching: Launching,
): Promise<TaskRunner> {
  const { version, include, ...starpu } = findStarpu();
  if (!existsSync(join(include, 'starpu_mpi.h')))
    throw new MissingToolchainError(
      `StarPU was built without MPI: ${include} has no starpu_mpi.h`,
      { advice: 'Build one with it and set STARPU_DIR to its prefix, or use one process' },
    );
  const libraries = [`-lstarpumpi-${version}`, ...starpu.libraries, '-pthread'];
  const main = await mainOf('eggwright_starpu_mpi.hpp', 'serveCluster(argv)');
  const runtime = (): Promise<BuiltRanks> =>
    buildRanks(main, { ...starpu, libraries }, launching, launching.signal);
  // On other machines StarPU keeps what it has measured in the user's home.
  const home = isRemote(launching) ? '' : starpuHome();
  return load(program, runtime, { ...launching, processes, home });
}
