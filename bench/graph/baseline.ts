// Compiles baseline.cpp. Like our functions, each of its own returns new arrays.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EggwrightError } from 'eggwright';
import type { SparseMatrix } from 'eggwright/emit';
import { inRepository } from '../peer-process.js';
import type { Tree } from './validate.js';

export interface Baseline {
  /** The matrix in ordinary memory, and a copy on huge pages like our graphs, each with its peer's name. */
  placings(matrix: SparseMatrix): [peer: string, matrix: SparseMatrix][];
  search(matrix: SparseMatrix, root: number): Tree;
  minPlus(matrix: SparseMatrix, x: Float64Array): Float64Array;
}

const SOURCE = inRepository('bench/graph/baseline.cpp');
/** Without nodelete, the threads of OpenMP outlive their code. */
const FLAGS = [
  '-std=c++17',
  '-O3',
  '-march=native',
  '-fopenmp',
  '-shared',
  '-fPIC',
  '-Wl,-z,nodelete',
];

export async function loadBaseline(): Promise<Baseline> {
  const { default: koffi } = await import('koffi');
  const folder = mkdtempSync(join(tmpdir(), 'eggwright-baseline-'));
  try {
    const path = join(folder, 'baseline.so');
    const [compiler, ...flags] = (process.env.CXX || 'g++').split(/\s+/);
    const { status } = spawnSync(compiler, [...flags, ...FLAGS, SOURCE, '-o', path], {
      stdio: ['ignore', 2, 2],
    });
    if (status !== 0) throw new EggwrightError(`${compiler} did not compile ${SOURCE}`);
    const library = koffi.load(path);
    const search = library.func('void search(int, void*, void*, int, void*, void*)');
    const minPlus = library.func('void min_plus(int, void*, void*, void*, void*, void*)');
    const preferHugePages = library.func('void prefer_huge_pages(void*, size_t)');
    const copied = <Data extends Int32Array | Float64Array>(array: Data): Data => {
      const copy = new (array.constructor as new (length: number) => Data)(array.length);
      preferHugePages(copy, copy.byteLength);
      copy.set(array);
      return copy;
    };
    return {
      placings(matrix) {
        const [rowStarts, columnIndices] = [matrix.rowStarts, matrix.columnIndices].map(copied);
        const values = matrix.values && copied(matrix.values);
        return [
          ['c++', matrix],
          ['c++ on huge pages', { ...matrix, rowStarts, columnIndices, values }],
        ];
      },
      search({ rows, rowStarts, columnIndices }, root) {
        const [parents, levels] = [new Int32Array(rows), new Int32Array(rows)];
        search(rows, rowStarts, columnIndices, root, parents, levels);
        return { parents, levels };
      },
      minPlus({ rows, rowStarts, columnIndices, values }, x) {
        const y = new Float64Array(rows);
        minPlus(rows, rowStarts, columnIndices, values, x, y);
        return y;
      },
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
