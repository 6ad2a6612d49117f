// The Graph500 generator. An edge picks one quadrant of the matrix for each bit of its ends, and the
// vertices are then renamed at random. Five levels are drawn at once, from an alias table.
import { checkWhole } from './checks.js';
import { MOST_ENTRIES } from './program.js';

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
const LEVELS = 5;
const MOST_SCALE = 29;

/** xoshiro128**, whose words it gives as signed integers. */
function randomWords(seed: number): () => number {
  const state = Int32Array.from([1, 2, 3, 4], (at) => {
    let mixed = seed + Math.imul(at, 0x9e3779b9);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return mixed ^ (mixed >>> 16);
  });
  return () => {
    const second = state[1];
    const third = state[2] ^ state[0];
    const fourth = state[3] ^ second;
    state[1] = second ^ third;
    state[0] ^= fourth;
    state[2] = third ^ (second << 9);
    state[3] = (fourth << 11) | (fourth >>> 21);
    const scaled = Math.imul(second, 5);
    return Math.imul((scaled << 7) | (scaled >>> 25), 9);
  };
}

/** The low bits of a word pick a cell, and the others decide between the cell and its alias. */
const CELL_BITS = 2 * LEVELS;
const CELLS = 1 << CELL_BITS;

/**
 * Walker's table, with a threshold and an alias for each cell. A cell has the bits of the row above
 * those of the column.
 */
function aliasTable(levels: number): Int32Array {
  const shares = Array.from({ length: CELLS }, (_, cell) => {
    const [row, column] = [cell >> LEVELS, cell % (1 << LEVELS)];
    let share = (row | column) >> levels === 0 ? CELLS : 0;
    for (let bit = 0; bit < levels; bit++) share *= QUADRANTS[2 * ((row >> bit) & 1) + ((column >> bit) & 1)];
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

/** Appends `levels` bits to both ends of every edge. */
function descend(sources: Int32Array, targets: Int32Array, levels: number, random: () => number): void {
  const table = aliasTable(levels);
  for (let edge = 0; edge < sources.length; edge++) {
    const word = random();
    const own = word & (CELLS - 1);
    const alias = table[2 * own + 1];
    // All ones if the cell itself is taken. A branch here could not be predicted.
    const takesOwn = ((word >>> CELL_BITS) - table[2 * own]) >> 31;
    const cell = alias ^ ((own ^ alias) & takesOwn);
    sources[edge] = (sources[edge] << levels) | (cell >> LEVELS);
    targets[edge] = (targets[edge] << levels) | (cell & ((1 << LEVELS) - 1));
  }
}

function rename(ends: Int32Array, names: Int32Array): void {
  for (let edge = 0; edge < ends.length; edge++) ends[edge] = names[ends[edge]];
}

/** 2^scale vertices. As the specification has it, the list has self-loops and repeated edges. */
export function kroneckerEdges(scale: number, { edgeFactor = 16, seed = 1, weighted = false }: KroneckerOptions = {}): KroneckerEdges {
  checkWhole(scale, 'scale', 0, MOST_SCALE);
  const vertices = 2 ** scale;
  checkWhole(edgeFactor, `edgeFactor at scale ${scale}`, 0, Math.floor(MOST_ENTRIES / 2 / vertices));
  checkWhole(seed, 'seed', 0, 2 ** 32 - 1);
  const random = randomWords(seed);
  const fraction = (): number => ((random() >>> 5) * 2 ** 26 + (random() >>> 6)) / 2 ** 53;
  const [sources, targets] = [0, 1].map(() => new Int32Array(vertices * edgeFactor));
  for (let level = 0; level < scale; level += LEVELS) descend(sources, targets, Math.min(LEVELS, scale - level), random);
  const names = new Int32Array(vertices);
  for (let vertex = 0; vertex < vertices; vertex++) {
    const other = Math.floor(fraction() * (vertex + 1));
    names[vertex] = names[other];
    names[other] = vertex;
  }
  for (const ends of [sources, targets]) rename(ends, names);
  if (!weighted) return { vertices, sources, targets };
  const weights = new Float64Array(sources.length);
  for (let edge = 0; edge < weights.length; edge++) weights[edge] = fraction();
  return { vertices, sources, targets, weights };
}
