// The `starpu` target on one node.
import type { TaskProgram } from '../program.js';
import type { TaskRunner } from '../runner.js';
import { type CppBackend, FLAGS } from './print.js';

export const STARPU: CppBackend = {
  title: 'StarPU',
  header: 'eggwright_starpu.hpp',
  instructions: (blas) => [
    'Include this file in one source of your program, call the function at its end, and build with',
    '',
    `  g++ ${FLAGS} main.cpp $(pkg-config --cflags --libs starpu-1.3)${blas}`,
  ],
};

export const loadStarpuTasks = async (
  program: TaskProgram,
  signal?: AbortSignal,
): Promise<TaskRunner> => (await import('../../native/starpu.js')).loadStarpu(program, signal);
