// Seeded one-process programs that reach what the lowering to loops does by itself: fusion, the
// reuse of storage, and the ways to share work among threads.
import { product } from '../../emit/distributed/layout.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Formula,
  Indexed,
} from '../../emit/distributed/program.js';
import { assemble, type Placed, Random, tensor } from './random-programs.js';

const range = (length: number): number[] => [...Array(length).keys()];

export const inCOrder = (name: string, shape: readonly number[]): DistributedTensor =>
  tensor(name, shape, undefined, range(shape.length).reverse());

/**
 * Element-wise steps that read and overwrite each other's results: transposed, broadcast, summed or
 * along a diagonal. With several extents they are hard to pack.
 */
export function randomChain(seed: number, length: number, extents = [3]): DistributedProgram {
  const random = new Random(seed);
  const shape = (): number[] =>
    range(random.pick([1, 2, 2, 2, 2, 3])).map(() => random.pick(extents));
  const inputs = range(3).map((n) => inCOrder(`input${n}`, shape()));
  const [written, outputs, operations] = [[], [], []] as [
    DistributedTensor[],
    DistributedTensor[],
    Placed[],
  ];
  const setUpLength = random.below(length / 3);
  let writable = 0;
  let place: Pick<Placed, 'loop' | 'once'> = {};
  let loopStart = 0;

  for (let n = 0; n < length; n++) {
    const once = n < setUpLength;
    if (n === setUpLength) writable = written.length;
    if (n === 0 || n === setUpLength || random.chance(0.15)) {
      // What a loop makes ends with its pass.
      if (place.loop) written.length = loopStart;
      writable = Math.min(writable, written.length);
      loopStart = written.length;
      place = { once, loop: random.chance(0.4) ? { count: 2 } : undefined };
    }
    const recent = (from: readonly DistributedTensor[]): DistributedTensor =>
      from[from.length - 1 - (random.chance(0.6) ? 0 : random.below(from.length))];
    const readable = [...(once ? inputs.slice(0, 2) : inputs), ...written];
    const sources = range(1 + random.below(3)).map(() => recent(readable));
    const overwrites = written.length > writable && random.chance(0.4);
    const modes = shape();
    const publishes = !once && !overwrites && (n === length - 1 || random.chance(0.2));
    const result = overwrites
      ? recent(written.slice(writable))
      : publishes
        ? inCOrder(`output${n}`, modes)
        : tensor(`t${n}`, modes, undefined, random.shuffle(range(modes.length)));
    if (publishes) outputs.push(result);
    else if (!overwrites) operations.push({ ...place, op: 'allocate', target: result });
    if (!overwrites) written.push(result);

    const target = { tensor: result, indices: range(result.shape.length) };
    const known = [...result.shape];
    const read = sources.map((source): Indexed => {
      if (source === result) return target;
      const indices: number[] = [];
      for (const extent of source.shape) {
        const fitting = random.shuffle(range(known.length)).filter((i) => known[i] === extent);
        const index = fitting.find((i) => !indices.includes(i)) ?? fitting.at(0);
        indices.push(index === undefined || random.chance(0.04) ? known.push(extent) - 1 : index);
      }
      return { tensor: source, indices };
    });
    const summed = known.slice(result.shape.length);
    const operands = read.filter((operand) => operand !== target || summed.length === 0);
    // Averages keep the values near 1, however long the chain.
    const average = operands.slice(1).reduce<Formula>(
      (left, _, before) => ({
        operator: '*',
        left: { constant: 0.5 },
        right: { operator: '+', left, right: { operand: before + 1 } },
      }),
      {
        operator: '*',
        left: { constant: 0.9 + n / 1000 },
        right: { operand: 0 },
      },
    );
    const formula: Formula = { operator: '/', left: average, right: { constant: product(summed) } };
    operations.push({ ...place, op: 'elementwise', formula, operands, target });
  }
  return { ...assemble([1], inputs, outputs, operations), constants: inputs.slice(0, 2) };
}

/**
 * One contraction for each of the `cases`, such as `['ik,kj->ij', { i: 2, j: 3, k: 4 }]`, on arrays in
 * C order. Every second one adds to an earlier value.
 */
export function contractions(
  cases: readonly (readonly [string, Record<string, number>])[],
): DistributedProgram {
  const [inputs, outputs, operations] = [[], [], []] as [
    DistributedTensor[],
    DistributedTensor[],
    Placed[],
  ];
  cases.forEach(([subscripts, extents], n) => {
    const [left, right, target] = subscripts.split(/,|->/).map((letters, position) => ({
      tensor: inCOrder(
        `${'abc'[position]}${n}`,
        [...letters].map((letter) => extents[letter]),
      ),
      indices: [...letters].map((letter) => Object.keys(extents).indexOf(letter)),
    }));
    inputs.push(left.tensor, right.tensor);
    outputs.push(target.tensor);
    const accumulate = n % 2 === 1;
    if (accumulate)
      operations.push({ op: 'elementwise', formula: { constant: 3 }, operands: [], target });
    const coefficient = (product(target.tensor.shape) / product(Object.values(extents))) * 2;
    operations.push({ op: 'contract', coefficient, left, right, target, accumulate });
  });
  return assemble([1], inputs, outputs, operations);
}

/** Each is just large enough for threads, and is shared among them in another way. */
export const SHARED_CONTRACTIONS = [
  ['ik,kj->ij', { i: 131, j: 67, k: 61 }],
  ['ki,jk->ij', { i: 31, j: 803, k: 23 }],
  ['bik,bkj->bij', { b: 5, i: 50, j: 45, k: 49 }],
  ['bik,bjk->bij', { b: 301, i: 13, j: 11, k: 13 }],
  ['ki,kj->ij', { i: 7, j: 5, k: 15_013 }],
  ['lik,ljk->ij', { i: 9, j: 11, k: 71, l: 77 }],
  ['lik,ljk->ij', { i: 150, j: 130, k: 9, l: 3 }],
  ['ik,kj->ij', { i: 1103, j: 70, k: 7 }],
  ['ki,k->i', { i: 1500, k: 60 }],
  ['ki,jk->ij', { i: 1103, j: 70, k: 7 }],
  ['ik,jk->ij', { i: 150, j: 4, k: 90 }],
  ['ik,kj->ij', { i: 3, j: 2002, k: 12 }],
  ['ij,ji->ij', { i: 100, j: 512 }],
  ['k,k->', { k: 70_001 }],
  ['ki,k->i', { i: 37, k: 2003 }],
  ['ik,k->i', { i: 1201, k: 67 }],
  ['ikb,kjb->ijb', { i: 9, j: 7, k: 11, b: 101 }],
  ['ijk,kji->jik', { i: 37, j: 41, k: 43 }],
] as const;
