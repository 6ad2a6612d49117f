// Seeded scripts and layouts for the graphs of `random.ts`, each with what a plain loop makes of it.
import type { LoopData } from '../../emit/loops/load.js';
import type { TaskGraph } from '../../domains/tasks/graph.js';
import { cutOf } from '../../emit/tasks/layout.js';
import type { TaskCall } from '../../emit/tasks/runner.js';
import { Random } from '../random.js';
import { byCreation, MODULUS, OPERATIONS, SCRIPT_SHAPE } from './random.js';

/** `ranges` and `grain` are options of `optimizeTasks`. What `grain` leaves out is as fine as can be. */
export interface TaskCase {
  readonly ranges: Readonly<Record<string, number>>;
  readonly grain: {
    readonly tiles: Readonly<Record<string, number>>;
    readonly blocks: Readonly<Record<string, readonly number[]>>;
    readonly fusion: Readonly<Record<string, number>>;
  };
  readonly inputs: Readonly<Record<string, { shape: number[]; data: LoopData }>>;
}

export interface RandomCase extends TaskCase {
  readonly expected: { readonly a: Float64Array };
}

const ARRAYS = { f64: Float64Array, f32: Float32Array, i32: Int32Array, u8: Uint8Array };

/** A case as a `TaskRunner` takes it, and the arrays of that call by name. */
export function callOf(
  { program }: TaskGraph,
  { ranges, grain, inputs }: TaskCase,
): TaskCall & { readonly named: Readonly<Record<string, LoopData>> } {
  const layout = {
    extents: program.ranges.map(({ name }) => ranges[name]),
    tiles: program.ranges.map(({ name }) => grain.tiles[name]),
    blocks: program.arrays.map(({ name, axes }) => grain.blocks[name] ?? axes.map(() => 1)),
    fusion: program.fusible.map((name) => grain.fusion[name] ?? 0),
  };
  const arrays = program.arrays.map(
    ({ name, type, axes }) =>
      inputs[name]?.data.slice() ??
      new ARRAYS[type](axes.reduce((all, axis) => all * cutOf(axis, program, layout).extent, 1)),
  );
  const named = Object.fromEntries(program.arrays.map(({ name }, n) => [name, arrays[n]]));
  return { layout, arrays, workers: 2, named };
}

/** A rectangle of a matrix. */
interface Patch {
  readonly values: number[][];
  readonly top: number;
  readonly left: number;
  readonly rows: number;
  readonly columns: number;
}

function patchOf(rows: number, columns: number, value = (): number => 0): Patch {
  const values = Array.from({ length: rows }, () => Array.from({ length: columns }, value));
  return { values, top: 0, left: 0, rows, columns };
}

function change(to: Patch, value: (old: number, i: number, j: number) => number): void {
  for (let i = 0; i < to.rows; i++)
    for (let j = 0; j < to.columns; j++)
      to.values[to.top + i][to.left + j] = value(to.values[to.top + i][to.left + j], i, j);
}

function digest(from: Patch): number {
  let sum = 0;
  for (let i = from.top; i < from.top + from.rows; i++)
    for (let j = from.left; j < from.left + from.columns; j++)
      sum += from.values[i][j] * (1 + 3 * i + j);
  return sum;
}

function mix(from: Patch, to: Patch, extra: number): void {
  const sum = digest(from) + extra;
  change(to, (old, i, j) => (3 * old + sum + i + 2 * j) % MODULUS);
}

type Place = readonly [number, number];

/** A matrix with random contents, cut into tiles of which the last may be short. */
class Board {
  readonly whole: Patch;
  readonly places: Place[] = [];
  private readonly tile: Place;
  private readonly before: Float64Array;

  constructor(random: Random) {
    this.tile = [1 + random.below(3), 1 + random.below(3)];
    const [m, n] = this.tile.map((tile) => tile + random.below(3 * tile + 1));
    this.whole = patchOf(m, n, () => random.below(100));
    this.before = Float64Array.from(this.whole.values.flat());
    for (let i = 0; i * this.tile[0] < m; i++)
      for (let j = 0; j * this.tile[1] < n; j++) this.places.push([i, j]);
  }

  at([i, j]: Place): Patch {
    const [{ values, rows, columns }, [height, width]] = [this.whole, this.tile];
    const [top, left] = [i * height, j * width];
    return {
      values,
      top,
      left,
      rows: Math.min(height, rows - top),
      columns: Math.min(width, columns - left),
    };
  }

  finish(rows: readonly (readonly number[])[]): RandomCase {
    const script = new Int32Array(SCRIPT_SHAPE[0] * SCRIPT_SHAPE[1]);
    rows.forEach((row, n) => script.set(row, n * SCRIPT_SHAPE[1]));
    const { rows: m, columns: n, values } = this.whole;
    return {
      ranges: { m, n },
      grain: { tiles: { m: this.tile[0], n: this.tile[1] }, blocks: {}, fusion: {} },
      inputs: {
        script: { shape: [...SCRIPT_SHAPE], data: script },
        a: { shape: [m, n], data: this.before },
      },
      expected: { a: Float64Array.from(values.flat()) },
    };
  }
}

/** For `byCreation`, with random blocks and fusion. */
export function creationCase(seed: number): RandomCase {
  const random = new Random(seed);
  const board = new Board(random);
  const rows: number[][] = [];
  let gates = 1;

  const phase = (owned: Place[], gate: number, inherited: Patch, depth: number): number => {
    const header = [0, 0, 0, 0];
    const at = rows.push(header) - 1;
    const memo = patchOf(2, 1 + (at % 3));
    memo.values[1][0] = at;
    if (depth > 0 && owned.length > 1 && gates < 6 && random.chance(0.4)) {
      const [shuffled, cut] = [random.shuffle(owned), 1 + random.below(owned.length - 1)];
      header[3] = gates++;
      header[1] = phase(shuffled.slice(0, cut), gate + 1, memo, depth - 1);
      header[2] = phase(shuffled.slice(cut), 1, inherited, depth - 1);
      return at;
    }
    header[0] = random.below(9);
    const { mix: mixes, fill, total, save, restore, inherit } = OPERATIONS;
    const choices = [mixes, mixes, mixes, fill, save, restore, restore, inherit];
    if (owned.length === board.places.length) choices.push(total);
    for (let k = 0; k < header[0]; k++) {
      const [operation, from, to] = [random.pick(choices), random.pick(owned), random.pick(owned)];
      const row = rows.push([operation, ...from, ...to]) - 1;
      if (operation === mixes) mix(board.at(from), board.at(to), gate);
      if (operation === fill) change(board.at(to), (_, i, j) => row + gate + i * j);
      if (operation === total) mix(board.whole, memo, gate);
      if (operation === save) mix(board.at(from), memo, gate);
      if (operation === restore) mix(memo, board.at(to), gate);
      if (operation === inherit) mix(inherited, board.at(to), gate);
    }
    if (depth > 0) header[1] = phase(owned, gate + 1, memo, depth - 1);
    return at;
  };
  phase(board.places, 1, patchOf(1, 1), 4);

  const made = board.finish(rows);
  const side = (): number => random.pick([1, 1, 2, 3]);
  const { fusible } = byCreation.program;
  return {
    ...made,
    ranges: { ...made.ranges, phases: 16 },
    grain: {
      tiles: { ...made.grain.tiles, phases: 1 },
      blocks: { a: [side(), side()], gates: [side()] },
      fusion: Object.fromEntries(fusible.map((name) => [name, random.pick([0, 0, 1, 2, 5])])),
    },
  };
}

const fibonacci = (k: number): number => (k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2));

/**
 * For `byEvents`. A task waits only for what it does not follow already, so most conflicts are
 * ordered by long paths. Some events carry blocks, which later tasks read and write.
 * @param loses The chance that a task does not wait for one that it must. `races` says if any did.
 */
export function eventCase(seed: number, loses = 0): RandomCase & { readonly races: boolean } {
  const random = new Random(seed);
  const board = new Board(random);
  // The rows are in no order. Each has the rows that it follows, itself among them.
  const free = random.shuffle(Array.from({ length: 79 }, (_, n) => n + 1));
  const rows = Array.from({ length: 80 }, () => [OPERATIONS.join]);
  rows[0] = [rows.length];
  const follows = new Map([[0, new Set([0])]]);
  const add = (columns: number[], x = 0, y = 0, value = 0, slots: number[] = []): number => {
    const row = free.pop()!;
    rows[row] = [...columns, x, y, value];
    follows.set(row, new Set([row, ...[x, y, ...slots].flatMap((it) => [...follows.get(it)!])]));
    return row;
  };

  /** What a task may be given: a tile by its place, or a tile or a block by the event of a row. */
  type Given = { readonly patch: Patch; readonly columns: Place; readonly slot?: number };
  const tiles = board.places.map((place): Given => ({ patch: board.at(place), columns: place }));
  const carried: Given[] = [];
  const done: { row: number; reads: readonly Patch[]; writes?: Patch }[] = [];
  const { mix: mixes, fill, total, join, fibonacci: recurs, extract, lend } = OPERATIONS;
  const { fromSlot, toSlot, slots } = OPERATIONS;
  let races = false;
  while (free.length > board.places.length + 8) {
    const operation = random.pick([
      ...[mixes, mixes, mixes, fill, fill, total, recurs, extract, extract, lend],
      ...(carried.length > 0 ? [fromSlot, fromSlot, fromSlot, toSlot, toSlot, slots] : []),
    ]);
    const from = random.pick([fromSlot, slots].includes(operation) ? carried : tiles);
    const to = random.pick([toSlot, slots].includes(operation) ? carried : tiles);
    const read =
      operation === total ? tiles : [fill, recurs, lend].includes(operation) ? [] : [from];
    const reads = read.map(({ patch }) => patch);
    const writes = [extract, lend].includes(operation) ? undefined : to.patch;
    const conflicts = done
      .filter(
        (it) =>
          (writes && (it.writes === writes || it.reads.includes(writes))) ||
          (it.writes && reads.includes(it.writes)),
      )
      .map(({ row }) => row);
    const awaited = [from.slot ?? [], to.slot ?? []].flat();
    const waits = conflicts
      .filter((row) => !conflicts.some((later) => later !== row && follows.get(later)!.has(row)))
      .filter((row) => !awaited.some((slot) => follows.get(slot)!.has(row)))
      .filter(() => !random.chance(loses));
    if (waits.length > free.length) break;
    while (waits.length > 2) waits.push(add([join, 0, 0, 0, 0], waits.shift(), waits.shift()));
    const value = random.below(7);
    const columns = [operation, ...from.columns, ...to.columns];
    const row = add(columns, waits[0], waits[1], value, awaited);
    races ||= conflicts.some((earlier) => !follows.get(row)!.has(earlier));
    done.push({ row, reads, writes });

    const { patch } = to;
    if ([mixes, fromSlot, toSlot, slots].includes(operation)) mix(from.patch, patch, 0);
    if (operation === total) mix(board.whole, patch, 0);
    if (operation === fill) change(patch, (_, i, j) => value + i * j);
    if (operation === recurs) patch.values[patch.top][patch.left] = fibonacci(value);
    if (operation === lend) carried.push({ patch: from.patch, columns: [row, 0], slot: row });
    if (operation === extract) {
      const sum = digest(from.patch);
      const made = patchOf(sum % 4, 1 + (sum % 3));
      mix(from.patch, made, 0);
      carried.push({ patch: made, columns: [row, 0], slot: row });
    }
  }
  return { ...board.finish(rows), races };
}
