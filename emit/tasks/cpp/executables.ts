// The back ends that run outside Node's process: OCR, which cannot be paused or stopped from within,
// and StarPU on several processes.
import type { TaskProgram } from '../program.js';
import type { TaskRunner } from '../runner.js';
import { type CppBackend, FLAGS } from './print.js';

const INCLUDE = 'Include this file in one source of your program, call the function at its end';

export const OCR: CppBackend = {
  title: 'the Open Community Runtime',
  header: 'eggwright_ocr.hpp',
  instructions: (blas) => [
    `${INCLUDE}, and build with`,
    '',
    `  g++ ${FLAGS} main.cpp -isystem $OCR_DIR/include`,
    `      -L$OCR_DIR/lib -Wl,-rpath,$OCR_DIR/lib -locr_x86 -pthread${blas}`,
  ],
};

export const STARPU_MPI: CppBackend = {
  title: 'StarPU-MPI',
  header: 'eggwright_starpu_mpi.hpp',
  instructions: (blas) => [
    `${INCLUDE} on all processes,`,
    'and build with',
    '',
    `  mpicxx ${FLAGS} main.cpp`,
    `      $(pkg-config --cflags --libs starpumpi-1.3)${blas}`,
    '',
    'All pass the same inputs, and the results arrive on process 0. Here a failure is not returned:',
    'it is printed, and ends all processes.',
  ],
};

export const loadOcrTasks = async (
  program: TaskProgram,
  signal?: AbortSignal,
): Promise<TaskRunner> => (await import('../../native/task-runtimes.js')).loadOcr(program, signal);

export const loadClusterTasks = async (
  program: TaskProgram,
  processes: number,
  signal?: AbortSignal,
): Promise<TaskRunner> =>
  (await import('../../native/task-runtimes.js')).loadCluster(program, processes, signal);
