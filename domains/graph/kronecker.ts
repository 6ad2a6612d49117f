// The Graph500 generator. An edge picks one quadrant of the matrix for each bit of its ends, and the
// vertices are then renamed at random. Five levels are drawn at once, from an alias table.
import { checkWhole } from '../../src/whole.js';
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

/** Random words are made so many at a time, with the generator's state in registers. */
const BLOCK = 2 ** 11;

const seeded = (seed: number): Int32Array =>
  Int32Array.from([1, 2, 3, 4], (at) => {
    let mixed = seed + Math.imul(at, 0x9e3779b9);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return mixed ^ (mixed >>> 16);
  });

/** The next words of xoshiro128**. */
function fillRandom(state: Int32Array, words: Int32Array): void {
  let a = state[0] | 0;
  let b = state[1] | 0;
  let c = state[2] | 0;
  let d = state[3] | 0;
  for (let at = 0; at < words.length; at++) {
    const scaled = Math.imul(b, 5);
    words[at] = Math.imul((scaled << 7) | (scaled >>> 25), 9);
    const shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = (d << 11) | (d >>> 21);
  }
  state[0] = a;
  state[1] = b;
  state[2] = c;
  state[3] = d;
}

/** From 0 up to below 1, with 53 random bits each. */
function fractions(state: Int32Array, count: number): Float64Array {
  const [values, words] = [new Float64Array(count), new Int32Array(2 * BLOCK)];
  for (let at = 0; at < count; at++) {
    const pair = 2 * (at & (BLOCK - 1));
    if (pair === 0) fillRandom(state, words);
    values[at] = ((words[pair] >>> 5) * 2 ** 26 + (words[pair + 1] >>> 6)) / 2 ** 53;
  }
  return values;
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

/** Appends `levels` bits to both ends of the edges from `start` on, one for each word. */
function append(
  sources: Int32Array,
  targets: Int32Array,
  start: number,
  levels: number,
  table: Int32Array,
  words: Int32Array,
): void {
  const count = Math.min(words.length, sources.length - start);
  for (let at = 0; at < count; at++) {
    const own = words[at] & (CELLS - 1);
    const alias = table[2 * own + 1];
    // All ones if the cell itself is taken. A branch here could not be predicted.
    const takesOwn = ((words[at] >>> CELL_BITS) - table[2 * own]) >> 31;
    const cell = alias ^ ((own ^ alias) & takesOwn);
    sources[start + at] = (sources[start + at] << levels) | (cell >> LEVELS);
    targets[start + at] = (targets[start + at] << levels) | (cell & ((1 << LEVELS) - 1));
  }
}

function rename(ends: Int32Array, names: Int32Array): void {
  for (let edge = 0; edge < ends.length; edge++) ends[edge] = names[ends[edge]];
}

/** 2^scale vertices. As the specification has it, the list has self-loops and repeated edges. */
export function kroneckerEdges(
  scale: number,
  { edgeFactor = 16, seed = 1, weighted = false }: KroneckerOptions = {},
): KroneckerEdges {
  checkWhole('scale', scale, 0, MOST_SCALE);
  const vertices = 2 ** scale;
  const mostFactor = Math.floor(MOST_ENTRIES / 2 / vertices);
  checkWhole(`edgeFactor at scale ${scale}`, edgeFactor, 0, mostFactor);
  checkWhole('seed', seed, 0, 2 ** 32 - 1);
  const state = seeded(seed);
  const [sources, targets] = [0, 1].map(() => new Int32Array(vertices * edgeFactor));
  const words = new Int32Array(BLOCK);
  for (let left = scale; left > 0; left -= LEVELS) {
    const levels = Math.min(LEVELS, left);
    const table = aliasTable(levels);
    for (let start = 0; start < sources.length; start += BLOCK) {
      fillRandom(state, words);
      append(sources, targets, start, levels, table, words);
    }
  }
  const names = new Int32Array(vertices);
  fractions(state, vertices).forEach((fraction, vertex) => {
    const other = Math.floor(fraction * (vertex + 1));
    names[vertex] = names[other];
    names[other] = vertex;
  });
  for (const ends of [sources, targets]) rename(ends, names);
  return {
    vertices,
    sources,
    targets,
    ...(weighted && { weights: fractions(state, sources.length) }),
  };
}
