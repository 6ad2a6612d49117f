// What differs in the source for each task runtime: its header, and how to build with it.
import { type CppBackend, FLAGS } from './print.js';

const INCLUDE = 'Include this file in one source of your program, call the function at its end';

export const STARPU: CppBackend = {
  title: 'StarPU',
  header: 'eggwright_starpu.hpp',
  instructions: (blas) => [
    `${INCLUDE}, and build with`,
    '',
    `  g++ ${FLAGS} main.cpp $(pkg-config --cflags --libs starpu-1.3)${blas}`,
  ],
};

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
