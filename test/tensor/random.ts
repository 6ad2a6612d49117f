// Seeded random problems over the whole `.tensor` format, with their answers from plain loops.
// This is the oracle for every target, so it shares no code with the product.
import type { DenseArray } from '../../emit/arrays/dense.js';
import { Random } from '../random.js';

export { Random };

export interface RandomProblem {
  /** Gives every extent in a `range` line, so it needs no shapes. */
  readonly text: string;
  readonly grid: number[];
  /** Exactly the inputs that the outputs depend on. */
  readonly inputs: Record<string, DenseArray>;
  /** Exactly the outputs. No entry of any tensor exceeds 1000, so 1e-9 is a safe tolerance. */
  readonly expected: Record<string, DenseArray>;
  /** The outputs for other inputs, in another arithmetic. */
  evaluate<Value>(
    arithmetic: Arithmetic<Value>,
    inputs: Record<string, DenseArray>,
  ): Record<string, Value[]>;
}

export interface Arithmetic<Value> {
  of(number: number): Value;
  sum(terms: Value[]): Value;
  times(a: Value, b: Value, divides: boolean): Value;
}

export const DOUBLES: Arithmetic<number> = {
  of: (number) => number,
  sum: (terms) => terms.reduce((a, b) => a + b, 0),
  times: (a, b, divides) => (divides ? a / b : a * b),
};

export type Tensor<Value> = { readonly shape: readonly number[]; readonly data: Value[] };
type Access = { readonly tensor: string; readonly indices: readonly string[] };
type Operand = number | Access | Sum;
type Sum = { readonly addends: readonly Addend[] };
type Addend = {
  readonly negated: boolean;
  readonly factors: readonly { readonly operand: Operand; readonly divides: boolean }[];
};
type Statement = { readonly left: Access; readonly right: Sum };

const RANGES = [
  { name: 'occupied', indices: ['i', 'j', 'k', 'l'] },
  { name: 'virtual', indices: ['a', 'b', 'c', 'd'] },
  { name: 'basis', indices: ['μ', 'ν', 'p1', 'p2'] },
];
const rangeOf = (index: string): number => RANGES.findIndex((r) => r.indices.includes(index));

/** Names that mean something to C++, to MPI, to JavaScript or to the format itself. */
const AWKWARD_NAMES = ['int', 'main', 'constructor', 'τ', '振幅', 'MPI_SUM', 'grid', 'output', 'i'];
const LITERALS = [2, 0.5, 3, 0.25, 1.5, 1, 0.1];
const LARGEST_ENTRY = 1000;

export function randomProblem(seed: number, { maxRanks = 12 } = {}): RandomProblem {
  const random = new Random(seed);
  for (;;) {
    const writer = new Writer(random);
    const statements = writer.statements();
    const valuesIn = <Value>(arithmetic: Arithmetic<Value>, given: Record<string, DenseArray>) => {
      const inputs = [...new Map([...writer.inputs, ...Object.entries(given)])];
      const values = new Map(
        inputs.map(([name, { shape, data }]) => [
          name,
          { shape, data: Array.from(data, arithmetic.of) },
        ]),
      );
      for (const statement of statements)
        values.set(statement.left.tensor, evaluate(statement, values, writer.extentOf, arithmetic));
      return values;
    };
    const values = valuesIn(DOUBLES, {});
    const moderate = (entry: number): boolean => Math.abs(entry) <= LARGEST_ENTRY;
    if (![...values.values()].every(({ data }) => data.every(moderate))) continue;

    const assigned = statements.map(({ left }) => left.tensor);
    const used = statements.flatMap(({ right }) => accessesIn(right)).map(({ tensor }) => tensor);
    const named = random.chance(0.6);
    const outputs = assigned.filter((name, position) =>
      named ? position === assigned.length - 1 || random.chance(0.6) : !used.includes(name),
    );
    const needed = new Set(outputs);
    for (const { left, right } of statements.toReversed()) {
      if (needed.has(left.tensor)) accessesIn(right).forEach(({ tensor }) => needed.add(tensor));
    }
    const inputs = [...writer.inputs].filter(([name]) => needed.has(name));
    const constants = inputs.map(([name]) => name).filter(() => random.chance(0.1));
    const lines = [
      ...RANGES.map(
        ({ name, indices }) =>
          `range ${name} = ${writer.extentOf(indices[0])} : ${indices.join(' ')}`,
      ),
      ...(random.chance(0.2) ? random.shuffle(statements) : statements).map(
        ({ left, right }) =>
          `${print(left)} = ${printSum(right, random.chance(0.2) ? '\n  ' : ' ')}`,
      ),
      ...(constants.length > 0 ? [`constant ${constants.join(', ')}`] : []),
      ...(named ? [`output ${outputs.join(', ')}`] : []),
    ];
    return {
      text: `${lines.join('\n')}\n`,
      inputs: Object.fromEntries(inputs),
      expected: Object.fromEntries(
        outputs.map((name) => [
          name,
          { ...values.get(name)!, data: Float64Array.from(values.get(name)!.data) },
        ]),
      ),
      evaluate(arithmetic, given) {
        const all = valuesIn(arithmetic, given);
        return Object.fromEntries(outputs.map((name) => [name, all.get(name)!.data]));
      },
      grid: randomGrid(new Random(~seed), maxRanks),
    };
  }
}

function randomGrid(random: Random, maxRanks: number): number[] {
  const sides: number[] = [];
  let room = maxRanks;
  for (let order = random.pick([1, 2, 2, 2, 3, 3, 4]); order > 0; order--) {
    const side = Math.min(room, random.pick([1, 2, 2, 2, 3, 3, 4, 5]));
    sides.push(side);
    room = Math.floor(room / side);
  }
  return random.shuffle(sides);
}

const times = <Item>(count: number, make: () => Item): Item[] =>
  Array.from({ length: count }, make);
const single = (operand: Operand, negated = false): Addend => ({
  negated,
  factors: [{ operand, divides: false }],
});

/** Makes up statements, and the inputs that they read. */
class Writer {
  readonly inputs = new Map<string, DenseArray>();
  private readonly extents: number[];
  private readonly names: string[];
  /** Each tensor so far, under the indices of its first appearance. */
  private readonly tensors: Access[] = [];
  private readonly brackets: Sum[] = [];
  private count = 0;

  constructor(private readonly random: Random) {
    this.extents = RANGES.map(() => random.pick([1, 2, 2, 3, 3, 4, 4, 5, 5]));
    this.names = random.shuffle(AWKWARD_NAMES);
  }

  readonly extentOf = (index: string): number => this.extents[rangeOf(index)];

  statements(): Statement[] {
    const { random } = this;
    const indices = RANGES.slice(0, random.pick([1, 2, 2, 3])).flatMap((range) => range.indices);
    return times(random.pick([1, 1, 2, 2, 3, 4]), () => {
      const pool = random.shuffle(indices).slice(0, random.pick([3, 4, 4, 5, 6]));
      const kept = random.shuffle(pool).slice(0, random.pick([0, 1, 2, 2, 2, 3, 3, 4]));
      const right = random.chance(0.08)
        ? { addends: [single(this.access(random.shuffle(kept)))] }
        : this.sum(kept, pool, 0);
      const left = { tensor: this.name('T'), indices: kept };
      this.tensors.push(left);
      return { left, right };
    });
  }

  private sum(kept: readonly string[], pool: readonly string[], depth: number): Sum {
    const { random } = this;
    const count = random.pick(depth === 0 ? [1, 1, 2, 2, 3] : [1, 2, 2, 2, 3]);
    const addends = times(count, () => this.addend(kept, pool, depth));
    if (random.chance(0.2)) addends.push(renameAddend(random.pick(addends), this.swap(kept)));
    return { addends };
  }

  /** Deals each index to the factors: mostly as in a contraction, at times to more or to none. */
  private addend(kept: readonly string[], pool: readonly string[], depth: number): Addend {
    const { random } = this;
    if (random.chance(0.04)) return single(random.pick(LITERALS), random.chance(0.3));
    const count = random.pick(depth === 0 ? [1, 1, 2, 2, 2, 2, 3, 3, 4] : [1, 1, 1, 1, 2]);
    const hands = times<string[]>(count, () => []);
    const deal = (index: string, copies: number): void => {
      const open = random.shuffle(hands.filter(({ length }) => length < 4));
      for (const hand of open.slice(0, copies)) hand.push(index);
    };
    for (const index of kept) deal(index, random.pick([0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3]));
    for (const index of pool) {
      if (kept.includes(index) || !random.chance(count === 1 ? 0.15 : 0.6)) continue;
      deal(index, random.pick([1, 2, 2, 2, 2, 2, 3]));
    }

    const factors = hands.map((hand) => {
      if (hand.length > 0 && hand.length < 4 && random.chance(0.1)) hand.push(random.pick(hand));
      const indices = random.shuffle(hand);
      if (random.chance(0.08)) return { operand: this.divisor(indices), divides: true };
      const nests = depth < 2 && random.chance(depth === 0 ? 0.2 : 0.08);
      const operand = nests ? this.bracket(indices, pool, depth + 1) : this.access(indices);
      return { operand: operand as Operand, divides: false };
    });
    if (factors[0].divides || random.chance(0.3)) {
      factors.unshift({ operand: random.pick(LITERALS), divides: false });
    }
    if (random.chance(0.08)) {
      factors.push({ operand: random.pick(LITERALS), divides: random.chance(0.6) });
    }
    return { negated: random.chance(0.3), factors };
  }

  /** A new bracket, or an earlier one again, perhaps with two of its indices swapped. */
  private bracket(indices: readonly string[], pool: readonly string[], depth: number): Sum {
    const { random } = this;
    const fitting = this.brackets.filter((sum) => indicesIn(sum).every((i) => pool.includes(i)));
    if (fitting.length > 0 && random.chance(0.6)) {
      const swap = this.swap(random.chance(0.5) ? pool : []);
      return { addends: random.pick(fitting).addends.map((each) => renameAddend(each, swap)) };
    }
    const bracket = this.sum([...new Set(indices)], pool, depth);
    this.brackets.push(bracket);
    return bracket;
  }

  /** Never near zero: an input whose entries lie between 1 and 2, or a sum of such. */
  private divisor(indices: readonly string[]): Operand {
    const { random } = this;
    const positive = (part: readonly string[]): Access => this.input(part, 1, 2);
    if (random.chance(0.5)) return positive(indices);
    const cut = random.below(indices.length + 1);
    const parts = [positive(indices.slice(0, cut)), positive(indices.slice(cut))];
    return { addends: [...parts, ...(random.chance(0.3) ? [2] : [])].map((part) => single(part)) };
  }

  /** Prefers a tensor that exists, in any order of the indices that its shape allows. */
  private access(indices: readonly string[]): Access {
    const { random } = this;
    const signature = (list: readonly string[]): string => list.map(rangeOf).sort().join();
    const fitting = this.tensors.filter((old) => signature(old.indices) === signature(indices));
    if (fitting.length === 0 || random.chance(0.25)) return this.input(indices, -1, 1);
    const computed = fitting.filter(({ tensor }) => !this.inputs.has(tensor));
    const old = random.pick(computed.length > 0 && random.chance(0.8) ? computed : fitting);
    const left = [...indices];
    const take = (like: string): string =>
      left.splice(
        left.findIndex((index) => rangeOf(index) === rangeOf(like)),
        1,
      )[0];
    return { tensor: old.tensor, indices: old.indices.map(take) };
  }

  private input(indices: readonly string[], low: number, high: number): Access {
    const access = { tensor: this.name('x'), indices };
    const shape = indices.map(this.extentOf);
    const length = shape.reduce((product, extent) => product * extent, 1);
    const data = Float64Array.from({ length }, () => low + (high - low) * this.random.next());
    this.inputs.set(access.tensor, { shape, data });
    this.tensors.push(access);
    return access;
  }

  private name(prefix: string): string {
    return (this.random.chance(0.08) && this.names.pop()) || `${prefix}${++this.count}`;
  }

  /** Exchanges two of the indices that lie in one range, if there are such. */
  private swap(indices: readonly string[]): (index: string) => string {
    const [one, ...others] = this.random.shuffle(indices);
    const other = others.find((index) => rangeOf(index) === rangeOf(one)) ?? one;
    return (index) => (index === one ? other : index === other ? one : index);
  }
}

function renameAddend({ negated, factors }: Addend, rename: (index: string) => string): Addend {
  const renamed = (operand: Operand): Operand => {
    if (typeof operand === 'number') return operand;
    if ('tensor' in operand) return { ...operand, indices: operand.indices.map(rename) };
    return { addends: operand.addends.map((addend) => renameAddend(addend, rename)) };
  };
  return { negated, factors: factors.map((each) => ({ ...each, operand: renamed(each.operand) })) };
}

function accessesIn(operand: Operand): Access[] {
  if (typeof operand === 'number') return [];
  if ('tensor' in operand) return [operand];
  return operand.addends.flatMap(({ factors }) => factors.flatMap((f) => accessesIn(f.operand)));
}

function indicesIn(operand: Operand): string[] {
  return [...new Set(accessesIn(operand).flatMap(({ indices }) => indices))];
}

function print(operand: Operand): string {
  if (typeof operand === 'number') return operand === 0.1 ? '1e-1' : String(operand);
  if ('addends' in operand) return `(${printSum(operand, ' ')})`;
  return operand.tensor + (operand.indices.length > 0 ? `[${operand.indices.join(',')}]` : '');
}

function printSum({ addends }: Sum, gap: string): string {
  const printed = addends.map(({ negated, factors }, position) => {
    const sign = position === 0 ? (negated ? '-' : '') : `${gap}${negated ? '-' : '+'} `;
    const [first, ...others] = factors;
    const rest = others.map(({ operand, divides }) => ` ${divides ? '/' : '*'} ${print(operand)}`);
    return sign + print(first.operand) + rest.join('');
  });
  return printed.join('');
}

/** The format's definition, taken literally: an index is summed by the first addend that shares it. */
export function evaluate<Value>(
  { left, right }: Statement,
  values: ReadonlyMap<string, Tensor<Value>>,
  extentOf: (index: string) => number,
  { of, sum, times }: Arithmetic<Value>,
): Tensor<Value> {
  const at: Record<string, number> = {};

  function loop(indices: readonly string[], body: () => void, depth = 0): void {
    if (depth === indices.length) return body();
    const index = indices[depth];
    for (at[index] = 0; at[index] < extentOf(index); at[index]++) loop(indices, body, depth + 1);
  }

  function valueOf(operand: Operand, bound: readonly string[]): () => Value {
    if (typeof operand === 'number') return () => of(operand);
    if ('tensor' in operand) {
      const { shape, data } = values.get(operand.tensor)!;
      return () => data[operand.indices.reduce((sum, i, mode) => sum * shape[mode] + at[i], 0)];
    }
    const addends = operand.addends.map((addend) => valueOfAddend(addend, bound));
    return () => sum(addends.flatMap((addend) => addend()));
  }

  function valueOfAddend({ negated, factors }: Addend, bound: readonly string[]): () => Value[] {
    const operands = factors.map(({ operand }) => operand);
    // An index that occurs in one bracket and nowhere else is left for that bracket to sum.
    const summed = [...new Set(operands.flatMap(indicesIn))].filter((index) => {
      const holders = operands.filter((operand) => indicesIn(operand).includes(index));
      return !bound.includes(index) && (holders.length > 1 || 'tensor' in Object(holders[0]));
    });
    const parts = operands.map((operand) => valueOf(operand, [...bound, ...summed]));
    return () => {
      const terms: Value[] = [];
      const sign = of(negated ? -1 : 1);
      loop(summed, () =>
        terms.push(parts.reduce((all, part, k) => times(all, part(), factors[k].divides), sign)),
      );
      return terms;
    };
  }

  const entry = valueOf(right, left.indices);
  const entries: Value[] = [];
  loop(left.indices, () => entries.push(entry()));
  return { shape: left.indices.map(extentOf), data: entries };
}
