// The `starpu` target on one node. The runtime is one library, which is compiled once for all
// graphs, and each graph is another, which needs no standard header and so compiles quickly.
import type { SourceFile } from '../../distributed/compiled.js';
import { usesBlas } from '../inspect.js';
import type { TaskProgram } from '../program.js';
import type { TaskRunner } from '../runner.js';
import {
  type CppBackend,
  FLAGS,
  printGraph,
  programName,
  TASKS_HEADER,
  withHeaders,
} from './print.js';

export const STARPU: CppBackend = {
  title: 'StarPU',
  header: 'eggwright_starpu.hpp',
  instructions: (_, blas) => [
    'Include this file in one source of your program, call the function at its end, and build with',
    '',
    `  g++ ${FLAGS} main.cpp $(pkg-config --cflags --libs starpu-1.3)${blas ? ' -lopenblas' : ''}`,
  ],
};

/** The sources of a library that gives the program to a runtime which is compiled apart. */
export const graphLibrary = (program: TaskProgram): Promise<SourceFile[]> =>
  withHeaders({
    name: 'graph.cpp',
    text: `${printGraph(program, TASKS_HEADER)}
extern "C" const void* eggwright_program() { return &${programName(program)}; }
`,
  });

export async function loadStarpuTasks(
  program: TaskProgram,
  signal?: AbortSignal,
): Promise<TaskRunner> {
  const [{ loadStarpu }, runtimeFiles, graphFiles] = await Promise.all([
    import('../../native/starpu.js'),
    withHeaders({ name: 'runtime.cpp', text: '#include "eggwright_starpu_bridge.hpp"\n' }),
    graphLibrary(program),
  ]);
  return loadStarpu(runtimeFiles, graphFiles, { blas: usesBlas(program), signal });
}
