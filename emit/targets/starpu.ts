// Tasks on StarPU, in this process or over MPI.
import { isPlaced } from '../placement.js';
import { CPP_PACKAGES, MPI_PACKAGES } from './cpp.js';
import { defineTarget, NATIVE } from './target.js';

export const starpu = defineTarget({
  name: 'starpu',
  traits: { ...NATIVE, ranks: true },
  isUsual: true,
  machine: { overheads: { task: 6e-6, block: 1.8e-6, part: 3e-7 } },
  install(processes) {
    const { debian, homebrew } = processes > 1 ? MPI_PACKAGES : CPP_PACKAGES;
    return {
      debian: [...debian, 'libstarpu-dev'],
      homebrew: [...homebrew, 'starpu'],
      variable: 'STARPU_DIR',
    };
  },
  tasks: {
    async print({ program, layout, processes }, title) {
      const { printCppTasks } = await import('../tasks/cpp/print.js');
      const { STARPU, STARPU_MPI } = await import('../tasks/cpp/backends.js');
      return printCppTasks(program, layout, processes > 1 ? STARPU_MPI : STARPU, title);
    },
    load: async ({ program, processes }, launching) =>
      processes > 1 || isPlaced(launching)
        ? (await import('../native/task-runtimes.js')).loadCluster(program, processes, launching)
        : (await import('../native/starpu.js')).loadStarpu(program, launching.signal),
  },
});
