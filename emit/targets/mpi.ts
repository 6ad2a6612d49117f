// C++ on a grid of MPI processes, with our own collectives or with those of the ROTE library.
import { MPI_PACKAGES } from './cpp.js';
import { type DistributedBackend, NATIVE, type Target } from './target.js';

const backend = (): Promise<typeof import('../distributed/cpp/load.js')> =>
  import('../distributed/cpp/load.js');

const ranksOf = (dialect: 'mpi' | 'rote'): DistributedBackend => ({
  print: async (program, title) => (await backend()).printRanks(program, dialect, title),
  load: async (program, signal) => (await backend()).loadRanks(program, dialect, signal),
});

export const mpi = {
  name: 'mpi',
  traits: { ...NATIVE, ranks: true },
  isUsual: true,
  install: () => ({ ...MPI_PACKAGES, variable: 'MPICXX' }),
  distributed: ranksOf('mpi'),
} as const satisfies Target;

export const rote = {
  name: 'rote',
  traits: mpi.traits,
  install: () => ({ variable: 'ROTE_DIR' }),
  distributed: ranksOf('rote'),
} as const satisfies Target;
