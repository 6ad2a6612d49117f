// C++ on a grid of MPI processes, with our own collectives.
import { MPI_PACKAGES } from './cpp.js';
import { defineTarget, type DistributedBackend, NATIVE } from './target.js';

const backend = (): Promise<typeof import('../distributed/cpp/load.js')> =>
  import('../distributed/cpp/load.js');

const parts = (): Promise<typeof import('../native/graph-parts.js')> =>
  import('../native/graph-parts.js');

export const ranksOf = (dialect: 'mpi' | 'rote'): DistributedBackend => ({
  print: async (program, title) => (await backend()).printRanks(program, dialect, title),
  load: async (program, launching) => (await backend()).loadRanks(program, dialect, launching),
});

export const mpi = defineTarget({
  name: 'mpi',
  traits: { ...NATIVE, ranks: true },
  isUsual: true,
  install: () => ({ ...MPI_PACKAGES, variable: 'MPICXX' }),
  distributed: ranksOf('mpi'),
  graphs: {
    print: async (program, title) =>
      (await import('../graphs/print.js')).printPartProgram(program, title),
    load: async (program, launching) => (await parts()).loadOperators(program, launching),
    open: async (processes, launching) => (await parts()).Parts.open(processes, launching),
  },
});
