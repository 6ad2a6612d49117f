// The back ends that run outside Node's process: OCR, which cannot be paused or stopped from within,
// and StarPU on several processes. Each is one executable for all graphs, which loads a graph's library.
import type { SourceFile } from '../../distributed/compiled.js';
import type { TaskProgram } from '../program.js';
import type { TaskRunner } from '../runner.js';
import { type CppBackend, FLAGS, withHeaders } from './print.js';
import { graphLibrary } from './starpu.js';

const INCLUDE = 'Include this file in one source of your program, call the function at its end';

export const OCR: CppBackend = {
  title: 'the Open Community Runtime',
  header: 'eggwright_ocr.hpp',
  instructions: (_, blas) => [
    `${INCLUDE}, and build with`,
    '',
    `  g++ ${FLAGS} main.cpp -isystem $OCR_DIR/include`,
    `      -L$OCR_DIR/lib -Wl,-rpath,$OCR_DIR/lib -locr_x86 -pthread${blas ? ' -lopenblas' : ''}`,
  ],
};

export const STARPU_MPI: CppBackend = {
  title: 'StarPU-MPI',
  header: 'eggwright_starpu_mpi.hpp',
  instructions: (_, blas) => [
    `${INCLUDE} on all processes,`,
    'and build with',
    '',
    `  mpicxx ${FLAGS} main.cpp`,
    `      $(pkg-config --cflags --libs starpumpi-1.3)${blas ? ' -lopenblas' : ''}`,
    '',
    'All pass the same inputs, and the results arrive on process 0. Here a failure is not returned:',
    'it is printed, and ends all processes.',
  ],
};

const mainOf = ({ header }: CppBackend, body: string): string => `#include "${header}"
#include "eggwright_task_driver.hpp"

int main(int argc, char** argv) {
  using namespace eggwright::tasks;
  const Driver driver(argc, argv);${body}
}
`;

const OCR_MAIN = mainOf(
  OCR,
  `
  Driver::endWithCaller();
  driver.report(run(driver.program, driver.call));`,
);

const CLUSTER_MAIN = mainOf(
  STARPU_MPI,
  `
  const bool isFirst = joinMpi() == 0;
  if (isFirst) Driver::endWithCaller();
  const Outcome outcome = runOnCluster(
      driver.program, driver.call, (driver.folder + "/starpu").c_str(),
      [&](const Outcome& failed, int process) { driver.report(failed, process); });
  if (isFirst) driver.report(outcome);`,
);

type Parts = [typeof import('../../native/task-runtimes.js'), SourceFile[], SourceFile[]];

const partsOf = (program: TaskProgram, main: string): Promise<Parts> =>
  Promise.all([
    import('../../native/task-runtimes.js'),
    withHeaders({ name: 'main.cpp', text: main }),
    graphLibrary(program),
  ]);

export async function loadOcrTasks(
  program: TaskProgram,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const [{ loadOcr }, runtime, graph] = await partsOf(program, OCR_MAIN);
  return loadOcr({ program, runtime, graph }, signal);
}

export async function loadClusterTasks(
  program: TaskProgram,
  processes: number,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const [{ loadCluster }, runtime, graph] = await partsOf(program, CLUSTER_MAIN);
  return loadCluster({ program, runtime, graph }, processes, signal);
}
