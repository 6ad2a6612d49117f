// Seeded random valid programs. Each is many small pieces, so that one compile tests many steps.
import type { DenseArray } from '../../emit/arrays/dense.js';
import {
  processCount,
  product,
  readTensors,
  writtenTensor,
} from '../../emit/distributed/layout.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Distribution,
  Formula,
  Grid,
  Indexed,
  Move,
  Operation,
  Reduction,
  Step,
} from '../../emit/distributed/program.js';
import { Random } from '../random.js';

export { Random };

const range = (length: number): number[] => [...Array(length).keys()];

export const tensor = (
  name: string,
  shape: readonly number[],
  distribution: Distribution = shape.map(() => []),
  order: readonly number[] = range(shape.length),
): DistributedTensor => ({ name, shape, distribution, order });

export type Placed = Operation & Pick<Step, 'loop' | 'once'>;

/** Completes operations to a program, with each temporary but the residents freed at its last use. */
export function assemble(
  grid: Grid,
  inputs: readonly DistributedTensor[],
  outputs: readonly DistributedTensor[],
  operations: readonly Placed[],
): DistributedProgram {
  const setUp = operations.filter(({ once }) => once).map(writtenTensor);
  const later = operations.filter(({ once }) => !once).flatMap(readTensors);
  const seen = new Set([...inputs, ...outputs, ...setUp.filter((t) => later.includes(t))]);
  const steps = operations.toReversed().map((operation) => {
    const target = writtenTensor(operation);
    const frees = [...new Set([...readTensors(operation), target])].filter((t) => !seen.has(t));
    for (const freed of frees) seen.add(freed);
    return { ...operation, cost: product(target.shape), equation: `write ${target.name}`, frees };
  });
  return { grid, inputs, outputs, steps: steps.reverse() };
}

/** Values in [0.5, 1.5), which are safe to divide by. */
export function randomInputs(program: DistributedProgram, seed = 1): Record<string, DenseArray> {
  const random = new Random(seed);
  const fill = (length: number) => Float64Array.from({ length }, () => 0.5 + random.next());
  return Object.fromEntries(
    program.inputs.map(({ name, shape }) => [name, { shape, data: fill(product(shape)) }]),
  );
}

interface Index {
  readonly extent: number;
  readonly tuple: readonly number[];
}

class Builder {
  readonly inputs: DistributedTensor[] = [];
  readonly outputs: DistributedTensor[] = [];
  readonly constants: DistributedTensor[] = [];
  readonly operations: Placed[] = [];
  private count = 0;
  /** Whether the piece in hand belongs to the set-up. */
  private once = false;

  constructor(
    private readonly grid: Grid,
    private readonly random: Random,
    private readonly extents: readonly number[],
    private readonly room: number,
  ) {}

  program(): DistributedProgram {
    const { grid, inputs, outputs, constants, operations } = this;
    const ordered = [...operations.filter((o) => o.once), ...operations.filter((o) => !o.once)];
    return { ...assemble(grid, inputs, outputs, ordered), constants };
  }

  /** Adds a piece, which now and then is computed in the set-up and only published by each call. */
  piece(build: () => void): void {
    this.once = this.random.chance(0.2);
    build();
  }

  move(op: Move['op']): void {
    const { random } = this;
    const indices = this.indices(op === 'allToAll' ? 2 + random.below(3) : random.below(5));
    const shape = indices.map(({ extent }) => extent);
    const long = indices.map(({ tuple }) => tuple);
    const shorten = (tuple: readonly number[]) => tuple.slice(0, random.below(tuple.length + 1));
    let [from, to] = [long, long];
    if (op === 'allGather') to = long.map(shorten);
    if (op === 'localRedistribute') from = long.map(shorten);
    if (op === 'permutation') to = this.permuted(long);
    if (op === 'allToAll') {
      const takers = random.shuffle(range(long.length)).slice(1 + random.below(long.length - 1));
      const kept = long.map((tuple, mode) => (takers.includes(mode) ? tuple : shorten(tuple)));
      const moved = long.flat().filter((mode) => !kept.flat().includes(mode));
      to = this.appended(kept, moved, takers);
    }
    const source = this.given(shape, from, this.anyOrder(shape));
    const target = this.fresh(shape, to, this.anyOrder(shape));
    this.add({ op, source, target });
    this.publish(target);
  }

  contraction(): void {
    const { random } = this;
    const sizes = [random.below(3), random.below(3), random.below(3), random.pick([0, 0, 0, 1, 2])];
    const indices = this.indices(sizes.reduce((a, b) => a + b));
    const pool = random.shuffle(range(indices.length));
    const [m, n, k, b] = sizes.map((size) => pool.splice(0, size));
    // Groups that stay side by side make one matrix, and scattered ones make loops around products.
    const stored = (...groups: number[][]): number[] =>
      random.chance(0.6) ? random.shuffle(groups).flat() : random.shuffle(groups.flat());
    const [left, right] = [stored(m, k, b), stored(k, n, b)].map((s) => this.operand(indices, s));
    const accumulate = random.chance(0.5);
    const target = this.result(indices, stored(m, n, b), k, accumulate);
    const coefficient = random.pick([1, -1, 0.5, 2]);
    this.add({ op: 'contract', coefficient, left, right, target, accumulate });
    this.finish(target);
  }

  elementwise(): void {
    const { random } = this;
    const indices = this.indices(random.below(5));
    const all = range(indices.length);
    const operands = range(random.below(4)).map(() => {
      const stored = random.shuffle(all).filter(() => random.chance(0.7));
      const diagonal = stored.filter(() => random.chance(0.15));
      return this.operand(indices, random.shuffle([...stored, ...diagonal]));
    });
    const summed = all.filter(
      (index) => operands.some((o) => o.indices.includes(index)) && random.chance(0.3),
    );
    const kept = random.shuffle(all.filter((index) => !summed.includes(index)));
    const inPlace = summed.length === 0 && random.chance(0.3);
    const target = this.result(indices, kept, summed, inPlace);
    if (inPlace) operands.push(target);
    const formula = this.formula(operands.length, 3);
    this.add({ op: 'elementwise', formula, operands, target });
    this.finish(target);
  }

  /** Sums of scaled and transposed tensors, which ROTE has calls for. */
  linearSum(): void {
    const { random } = this;
    const indices = this.indices(random.below(5));
    const all = range(indices.length);
    const inPlace = random.chance(0.4);
    const target = this.result(indices, random.shuffle(all), [], inPlace);
    const operands = range(random.below(3)).map(() => {
      const modes = random.chance(0.6) ? target.indices : random.shuffle(all);
      return this.operand(indices, random.chance(0.5) ? modes : random.shuffle(all), modes);
    });
    if (inPlace) operands.splice(random.below(operands.length + 1), 0, target);
    const terms = operands.map((_, operand): Formula => {
      const constant = random.pick([1, 1, -1, 0.5, 3]);
      return constant === 1
        ? { operand }
        : { operator: '*', left: { constant }, right: { operand } };
    });
    const formula = terms
      .slice(1)
      .reduce<Formula>(
        (left, right) => ({ operator: random.pick(['+', '-'] as const), left, right }),
        terms.at(0) ?? { constant: 0 },
      );
    this.add({ op: 'elementwise', formula, operands, target });
    this.finish(target);
  }

  /** Gathers a tensor block by block, inserts each block, and sums its squares. */
  blocked(): void {
    const { random } = this;
    const indices = this.indices(1 + random.below(4));
    const [shape, tuples] = [indices.map((i) => i.extent), indices.map((i) => i.tuple)];
    const mode = random.below(shape.length);
    const size = processCount(this.grid, tuples[mode]) * (1 + random.below(3));
    const loop = { count: Math.max(1, Math.ceil(shape[mode] / size) + random.pick([0, 0, 0, 1])) };
    const shorter = tuples.map((tuple) => tuple.slice(0, random.below(tuple.length + 1)));
    const [block, gathered] = [tuples, shorter].map((distribution) =>
      this.fresh(shape.with(mode, size), distribution, this.anyOrder(shape)),
    );
    const source = this.given(shape, tuples, this.anyOrder(shape));
    const accumulate = random.chance(0.5);
    const target = this.storage(shape, shorter, this.anyOrder(shape), accumulate);
    // The sum over all blocks is right only if the last is filled with zeros.
    const all = range(shape.length);
    const others = all.filter((index) => index !== mode);
    const squares = this.result(indices, random.shuffle(others), [mode], true);
    const factor = { tensor: block, indices: all };
    const body: Operation[] = [
      { op: 'slice', source, target: block, mode },
      { op: 'allGather', source: block, target: gathered },
      { op: 'insert', source: gathered, target, mode, accumulate },
      {
        op: 'contract',
        coefficient: 1,
        left: factor,
        right: factor,
        target: squares,
        accumulate: true,
      },
    ];
    for (const operation of body) this.add({ ...operation, loop });
    this.publish(target);
    this.finish(squares);
  }

  private add(operation: Placed, once = this.once): void {
    this.operations.push(once ? { ...operation, once } : operation);
  }

  private formula(operandCount: number, depth: number): Formula {
    const { random } = this;
    const leaf = (): Formula =>
      operandCount > 0 && random.chance(0.8)
        ? { operand: random.below(operandCount) }
        : { constant: random.pick([2, -3, 0.25]) };
    if (depth === 0 || random.chance(0.15)) return leaf();
    const operator = random.pick(['+', '-', '*', '/'] as const);
    const left = this.formula(operandCount, depth - 1);
    const right: Formula =
      operator === '/'
        ? { operator: '*', left: leaf(), right: leaf() }
        : this.formula(operandCount, depth - 1);
    return { operator, left, right };
  }

  private indices(count: number): Index[] {
    const modes = range(this.grid.length).filter(
      (mode) => this.grid[mode] > 1 && count > 0 && this.random.chance(0.85),
    );
    const empty = range(count).map(() => []);
    let { room } = this;
    return this.appended(empty, modes, range(count)).map((tuple) => {
      const extent = Math.min(this.random.pick(this.extents), Math.ceil(room));
      room /= Math.max(1, extent);
      return { extent, tuple };
    });
  }

  private appended(base: Distribution, modes: number[], takers: number[]): number[][] {
    const tuples = base.map((tuple) => [...tuple]);
    for (const mode of this.random.shuffle(modes)) tuples[this.random.pick(takers)].push(mode);
    return tuples;
  }

  private permuted(from: Distribution): number[][] {
    for (;;) {
      const empty = from.map(() => []);
      const to = this.appended(empty, from.flat(), range(from.length));
      const count = (tuple: readonly number[]) => processCount(this.grid, tuple);
      if (to.every((tuple, mode) => count(tuple) === count(from[mode]))) return to;
    }
  }

  private anyOrder(shape: readonly number[]): number[] {
    return this.random.chance(0.25) ? range(shape.length) : this.random.shuffle([...shape.keys()]);
  }

  private fresh(shape: readonly number[], distribution: Distribution, order?: readonly number[]) {
    return tensor(`t${this.count++}`, shape, distribution, order);
  }

  /** A temporary that holds a new input. One that is only read may be a resident. */
  private given(
    shape: readonly number[],
    distribution: Distribution,
    order: readonly number[],
    written = false,
  ) {
    const [source, target] = [
      this.fresh(shape, distribution),
      this.fresh(shape, distribution, order),
    ];
    this.inputs.push(source);
    const constant = this.once || this.random.chance(0.3);
    if (constant) this.constants.push(source);
    const resident = constant && !written && this.random.chance(0.6);
    this.add({ op: 'transpose', source, target }, this.once || resident);
    return target;
  }

  private publish(source: DistributedTensor): void {
    const target = this.fresh(source.shape, source.distribution);
    this.outputs.push(target);
    this.add({ op: 'transpose', source, target }, false);
  }

  private operand(
    indices: readonly Index[],
    stored: readonly number[],
    modes: readonly number[] = this.random.shuffle(stored),
  ): Indexed {
    const order: number[] = [];
    for (const index of stored)
      order.push(modes.findIndex((other, mode) => other === index && !order.includes(mode)));
    const shape = modes.map((index) => indices[index].extent);
    const tuples = modes.map((index, m) => (modes.indexOf(index) < m ? [] : indices[index].tuple));
    return { tensor: this.given(shape, tuples, order), indices: modes };
  }

  private result(indices: Index[], stored: number[], summed: number[], filled: boolean): Indexed {
    const modes = this.random.shuffle(stored);
    const partial = summed.map((index) => indices[index].tuple);
    const extra = partial.flat().length > 0 ? partial : [];
    const shape = [
      ...modes.map((index) => indices[index].extent),
      ...extra.map((tuple) => processCount(this.grid, tuple)),
    ];
    const tuples = [...modes.map((index) => indices[index].tuple), ...extra];
    const order = [
      ...stored.map((index) => modes.indexOf(index)),
      ...extra.map((_, offset) => modes.length + offset),
    ];
    return { tensor: this.storage(shape, tuples, order, filled), indices: modes };
  }

  private storage(shape: number[], tuples: Distribution, order: number[], filled: boolean) {
    if (filled) return this.given(shape, tuples, order, true);
    const target = this.fresh(shape, tuples, order);
    this.add({ op: 'allocate', target });
    return target;
  }

  /** Reduces the partial modes of a result, if it has any, and makes it an output. */
  private finish({ tensor: source, indices: { length } }: Indexed): void {
    if (source.shape.length === length) return this.publish(source);
    const op: Reduction['op'] =
      length > 0 && this.random.chance(0.6) ? 'reduceScatter' : 'allReduce';
    const scattered = op === 'allReduce' ? [] : source.distribution.slice(length).flat();
    const tuples = this.appended(source.distribution.slice(0, length), scattered, range(length));
    const shape = source.shape.slice(0, length);
    const accumulate = this.random.chance(0.5);
    const target = this.storage(shape, tuples, this.anyOrder(shape), accumulate);
    this.add({ op, source, target, accumulate });
    this.publish(target);
  }
}

/** Small extents leave ranks empty, and those above 32 cross a tile of the C++ loops. */
const EXTENTS = [1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 7, 7, 13, 37, 70];

/**
 * Each round adds one piece of every kind.
 * @param room About the most elements in one tensor.
 */
export function randomProgram(
  grid: Grid,
  seed: number,
  rounds: number,
  extents: readonly number[] = EXTENTS,
  room = 6000,
): DistributedProgram {
  const builder = new Builder(grid, new Random(seed), extents, room);
  for (let round = 0; round < rounds; round++) {
    for (const op of ['allGather', 'allToAll', 'permutation', 'localRedistribute'] as const)
      builder.piece(() => builder.move(op));
    for (const kind of [
      'contraction',
      'contraction',
      'elementwise',
      'linearSum',
      'blocked',
    ] as const)
      builder.piece(() => builder[kind]());
  }
  return builder.program();
}

/** Contractions large enough for the BLAS, with extents that leave some ranks one index or none. */
export function randomContractions(grid: Grid, seed: number, count: number): DistributedProgram {
  const builder = new Builder(grid, new Random(seed), [2, 4, 5, 11, 14, 17], 100_000);
  for (let piece = 0; piece < count; piece++) builder.contraction();
  return builder.program();
}
