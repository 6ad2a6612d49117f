// Prints a loop program as C++17 in the subset common to OpenCilk and Cilk Plus: counted `cilk_for`
// loops, with no reducer, `cilk_scope` or grain size. The fixed part is in eggwright_cilk.hpp.
import type { Source } from './load.js';
import { flagsFor, openmp, printCpp } from './openmp.js';
import type { Dialect } from './print.js';
import type { LoopProgram } from './program.js';

const cilk: Dialect = {
  ...openmp,
  reserved: new Set(['for', 'spawn', 'sync', 'scope', 'reducer'].map((word) => `cilk_${word}`)),
  threads: 'ew::workers()',
  parallelFor: 'cilk_for',
  // Both compilers take `omp simd` under -fopenmp-simd, which brings no OpenMP runtime.
  loopPrefix: (nest, texts) =>
    nest[0].schedule === 'parallel' ? [] : openmp.loopPrefix(nest, texts),
};

/** @param file The name of the source, for the commands that build it. */
export function printCilk(program: LoopProgram, file: string): Source {
  const flags = `${flagsFor(program)} -fopenmp-simd`;
  return printCpp(program, cilk, {
    title: 'OpenCilk or Cilk Plus',
    header: 'eggwright_cilk.hpp',
    commands: [
      `clang++ ${flags} -fopencilk -c ${file}`,
      `g++-7 ${flags} -fcilkplus -Wstrict-overflow=0 -c ${file}`,
    ],
  });
}
