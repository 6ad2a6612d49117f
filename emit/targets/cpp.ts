// What the targets that print C++ for a processor share.
import type { SourceFile } from '../distributed/compiled.js';
import { readHeader } from '../headers.js';
import { type CppEntry, loadCpp } from '../loops/load.js';
import type { LoopProgram } from '../loops/program.js';
import { fileStem } from '../text.js';
import { type LoopBackend, withHostCode } from './target.js';

export const CPP_PACKAGES = {
  debian: ['g++', 'libopenblas-dev'],
  condaForge: ['cxx-compiler', 'openblas'],
  homebrew: ['libomp'],
};

export const MPI_PACKAGES = {
  debian: [...CPP_PACKAGES.debian, 'libopenmpi-dev', 'openmpi-bin'],
  condaForge: [...CPP_PACKAGES.condaForge, 'openmpi'],
  homebrew: [...CPP_PACKAGES.homebrew, 'open-mpi'],
};

type Printer = (program: LoopProgram, file: string) => { text: string; entries: readonly string[] };

/** All that a library is built from, but for our headers. */
export interface CppSource {
  readonly main: SourceFile;
  readonly entries: readonly CppEntry[];
  readonly blas?: boolean;
  readonly relaxed?: boolean;
}

/** @param headers The one that a source includes, and then those that it does. */
export function cppLoops(
  threads: 'openmp' | 'cilk',
  headers: readonly string[],
  printer: () => Promise<Printer>,
): LoopBackend<CppSource> {
  const withHeaders = async (main: SourceFile): Promise<SourceFile[]> => [
    main,
    ...(await Promise.all(headers.map(readHeader))),
  ];
  const load: LoopBackend<CppSource>['load'] = async ({ main, entries, ...needs }, signal) =>
    loadCpp(await withHeaders(main), entries, { [threads]: true, ...needs, signal });
  return {
    load,
    takesExtents: true,
    async print(program, title, { host }) {
      const name = `${fileStem(title)}.cpp`;
      const { text, entries } = (await printer())(program, name);
      return withHostCode(await withHeaders({ name, text }), entries, await host?.());
    },
    async prepare(program) {
      const name = 'loops.cpp';
      const { usesBlas } = await import('../loops/inspect.js');
      const { text, entries } = (await printer())(program, name);
      return {
        main: { name, text },
        entries: program.entries.map(({ parameters }, n) => ({ name: entries[n], parameters })),
        blas: usesBlas(program),
        relaxed: !!program.relaxed,
      };
    },
    loadSource({ parameters: given, blas, [threads]: source }, signal) {
      // The compiler's messages then count the lines of the source as it was given.
      const main = { name: 'kernel.cpp', text: `#include "${headers[0]}"\n#line 1\n${source}\n` };
      const parameters = given.map(({ type, role }) => ({ type, writable: role !== 'input' }));
      return load({ main, entries: [{ name: '::kernel', parameters }], blas }, signal);
    },
  };
}
