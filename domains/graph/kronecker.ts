// The Graph500 generator. An edge picks one quadrant of the matrix for each bit of its ends, and the
// vertices are then renamed at random. Five levels are drawn at once, from an alias table.
import type { KroneckerStream } from '../../emit/graphs/parts.js';
import { checkWhole } from '../../src/whole.js';
import { checkOneProcess } from './distributed/options.js';
import type { SetUpOptions } from './job.js';
import { CELL_BITS, CELLS, LEVELS, lowerKronecker } from './lower/kronecker.js';
import { MOST_ENTRIES } from './program.js';
import { setUpBy, type Work } from './set-up.js';
import { after, seeded } from './xoshiro.js';

export interface KroneckerOptions {
  /** Edges for each vertex. The default is 16. */
  readonly edgeFactor?: number;
  /** From 0 to 2^32 - 1. The default is 1. */
  readonly seed?: number;
  /** Gives each edge a weight from 0 up to below 1. The edges stay the same. */
  readonly weighted?: boolean;
}

export interface KroneckerEdges {
  readonly vertices: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  readonly weights?: Float64Array;
}

/** The chances A, B, C and D of the specification. */
const QUADRANTS = [0.57, 0.19, 0.19, 0.05];
const MOST_SCALE = 29;

/** Each round, the names and the weights take their words from one stream, in whole blocks of these. */
const BLOCK = 2 ** 11;

/**
 * Walker's table, with a threshold and an alias for each cell. A cell has the bits of the row above
 * those of the column.
 */
function aliasTable(levels: number): Int32Array {
  const shares = Array.from({ length: CELLS }, (_, cell) => {
    const [row, column] = [cell >> LEVELS, cell % (1 << LEVELS)];
    let share = (row | column) >> levels === 0 ? CELLS : 0;
    for (let bit = 0; bit < levels; bit++)
      share *= QUADRANTS[2 * ((row >> bit) & 1) + ((column >> bit) & 1)];
    return share;
  });
  const table = Int32Array.from({ length: 2 * CELLS }, (_, at) => at >> 1);
  const poor = [...shares.keys()].filter((cell) => shares[cell] < 1);
  const rich = [...shares.keys()].filter((cell) => shares[cell] >= 1);
  for (let cell = poor.pop(); cell !== undefined && rich.length > 0; cell = poor.pop()) {
    const donor = rich[rich.length - 1];
    table.set([Math.round(shares[cell] * 2 ** (32 - CELL_BITS)), donor], 2 * cell);
    shares[donor] -= 1 - shares[cell];
    if (shares[donor] < 1) poor.push(rich.pop() as number);
  }
  return table;
}

const generator = setUpBy('kronecker', lowerKronecker);

/** @internal @param mostEntries An edge has two. */
export function streamOf(
  scale: number,
  { edgeFactor = 16, seed = 1 }: KroneckerOptions,
  mostEntries = MOST_ENTRIES,
): KroneckerStream {
  checkWhole('scale', scale, 0, MOST_SCALE);
  const vertices = 2 ** scale;
  checkWhole(`edgeFactor at scale ${scale}`, edgeFactor, 0, Math.floor(mostEntries / 2 / vertices));
  checkWhole('seed', seed, 0, 2 ** 32 - 1);
  const padded = (count: number): number => BLOCK * Math.ceil(count / BLOCK);
  const edges = vertices * edgeFactor;
  const passes = Array.from({ length: Math.ceil(scale / LEVELS) }, (_, round) => {
    const levels = Math.min(LEVELS, scale - round * LEVELS);
    return { levels, start: round * padded(edges), table: aliasTable(levels) };
  });
  const namesStart = passes.length * padded(edges);
  const weightsStart = namesStart + 2 * padded(vertices);
  return { state: seeded(seed), edges, passes, namesStart, weightsStart };
}

function generated(scale: number, options: KroneckerOptions): Work<KroneckerEdges> {
  const { state, edges, passes, namesStart, weightsStart } = streamOf(scale, options);
  const [vertices, { weighted = false }] = [2 ** scale, options];
  return function* ({ partsFor, zeros }) {
    const tables = new Int32Array(passes.length * 2 * CELLS);
    passes.forEach(({ table }, round) => tables.set(table, round * 2 * CELLS));
    const parts = partsFor(edges);
    const share = Math.ceil(edges / parts);
    const offsets = Array.from({ length: parts }, (_, part) => [
      ...passes.map(({ start }) => start + part * share),
      weightsStart + 2 * part * share,
    ]);
    const states = [namesStart, ...offsets.flat()].flatMap((words) => after(state, words));
    const [sources, targets] = [0, 1].map(() => zeros(Int32Array, edges, true));
    const weights = zeros(Float64Array, weighted ? edges : 1, true);
    const sizes = Int32Array.of(scale, edges, share, weighted ? 1 : 0, parts);
    const arrays = [sizes, Int32Array.from(states), tables, zeros(Int32Array, vertices)];
    yield [0, [...arrays, sources, targets, weights], vertices + 2 * edges];
    return { vertices, sources, targets, ...(weighted && { weights }) };
  };
}

/** 2^scale vertices. As the specification has it, the list has self-loops and repeated edges. */
export const kroneckerEdges = (scale: number, options: KroneckerOptions = {}): KroneckerEdges =>
  generator.now(generated(scale, options));

/** The edges of `kroneckerEdges`, made by the threads of a target. */
export async function generateKronecker(
  scale: number,
  options: KroneckerOptions & SetUpOptions = {},
): Promise<KroneckerEdges> {
  const work = generated(scale, options);
  checkOneProcess(options, 'generateKronecker', 'use DistributedGraph.kronecker');
  return (await generator.on(options))(work);
}
