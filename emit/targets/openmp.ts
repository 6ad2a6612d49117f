// C++ with OpenMP, on the threads of one process.
import { CPP_PACKAGES, cppLoops } from './cpp.js';
import { defineTarget, NATIVE } from './target.js';

export const openmp = defineTarget({
  name: 'openmp',
  traits: NATIVE,
  isUsual: true,
  install: () => ({ ...CPP_PACKAGES, variable: 'CXX' }),
  loops: cppLoops(
    'openmp',
    ['eggwright_openmp.hpp', 'eggwright_math.hpp'],
    async () => (await import('../loops/openmp.js')).printOpenmp,
  ),
});
