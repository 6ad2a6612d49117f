// C++ on a grid of MPI processes, with the collectives of the ROTE library.
import { ranksOf } from './mpi.js';
import { defineTarget, NATIVE } from './target.js';

export const rote = defineTarget({
  name: 'rote',
  traits: { ...NATIVE, ranks: true },
  install: () => ({ variable: 'ROTE_DIR' }),
  distributed: {
    ...ranksOf('rote'),
    check: async (program) => (await import('../distributed/cpp/load.js')).checkRote(program),
  },
});
