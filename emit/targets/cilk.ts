// C++ with Cilk's keywords, on the threads of one process.
import { cppLoops } from './cpp.js';
import { defineTarget, NATIVE } from './target.js';

export const cilk = defineTarget({
  name: 'cilk',
  traits: NATIVE,
  install: () => ({ condaForge: ['gxx_linux-64=7.5.0'], variable: 'CILK_CXX' }),
  loops: cppLoops(
    'cilk',
    ['eggwright_cilk.hpp', 'eggwright_openmp.hpp', 'eggwright_math.hpp'],
    async () => (await import('../loops/cilk.js')).printCilk,
  ),
});
