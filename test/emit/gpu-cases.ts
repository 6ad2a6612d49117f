// Single tensor steps by their subscripts, with a reference. Their elements are small whole numbers, so
// every order of a sum gives the same bits, in either precision.
import type { FloatType } from '../../emit/distributed/compiled.js';
import { product } from '../../emit/distributed/layout.js';
import { lowerToLoops } from '../../emit/distributed/loops/lower.js';
import type { DistributedProgram, Formula } from '../../emit/distributed/program.js';
import type { LoadedLoops } from '../../emit/loops/load.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import { traitsOf } from '../forms.js';
import { inCOrder } from './loops-programs.js';
import { assemble, type Placed, Random } from './random-programs.js';

/**
 * The operands are multiplied, and the products added up. A `product` may go to the BLAS, `adds` does so
 * onto threes, and a `gram` has one array for both operands.
 */
export type Case = readonly [
  subscripts: string,
  extents: Readonly<Record<string, number>>,
  kind?: 'max' | 'min' | 'product' | 'adds' | 'gram',
];

export const titleOf = ([subscripts, extents, kind = 'sum']: Case): string =>
  `${kind} ${subscripts} ${Object.entries(extents).flat().join(' ')}`;

function programOf([subscripts, extents, kind]: Case): DistributedProgram {
  const [read, written] = subscripts.split('->');
  // The target's indices come first.
  const letters = [...new Set(written + Object.keys(extents).join(''))];
  const [target, ...operands] = [written, ...read.split(',')].map((own, n) => ({
    tensor: inCOrder(
      `t${n}`,
      [...own].map((letter) => extents[letter]),
    ),
    indices: [...own].map((letter) => letters.indexOf(letter)),
  }));
  if (kind === 'gram') operands[1].tensor = operands[0].tensor;
  const [left, right] = operands;
  const formula = operands
    .map((_, operand): Formula => ({ operand }))
    .reduce((a, b) => ({ operator: '*', left: a, right: b }));
  const [accumulate, symmetric] = [kind === 'adds', kind === 'gram'];
  const steps: Placed[] = [
    kind === undefined || kind === 'max' || kind === 'min'
      ? { op: 'elementwise', formula, operands, target, extreme: kind }
      : { op: 'contract', coefficient: 1, left, right, target, accumulate, symmetric },
  ];
  if (accumulate)
    steps.unshift({ op: 'elementwise', formula: { constant: 3 }, operands: [], target });
  return assemble([1], [...new Set(operands.map(({ tensor }) => tensor))], [target.tensor], steps);
}

export const loopsFor = (given: Case, type: FloatType = 'f64', target = 'cuda'): LoopProgram =>
  lowerToLoops(programOf(given), type, 'plan', traitsOf(target)).loops;

function reference([subscripts, extents, kind]: Case, inputs: ArrayLike<number>[]): Float64Array {
  const [read, written] = subscripts.split('->');
  const arrays = [written, ...read.split(',')].map((own) => [...own]);
  const sizeOf = (own: readonly string[]): number => product(own.map((it) => extents[it]));
  const result = new Float64Array(sizeOf(arrays[0]));
  result.fill(kind === 'max' ? -Infinity : kind === 'min' ? Infinity : kind === 'adds' ? 3 : 0);
  const join = kind === 'max' || kind === 'min' ? Math[kind] : (a: number, b: number) => a + b;
  const loops = Object.entries(extents).map(([letter, extent]) => ({
    extent,
    strides: arrays.map((own) =>
      own.reduce((sum, it, mode) => sum + (it === letter ? sizeOf(own.slice(mode + 1)) : 0), 0),
    ),
  }));
  const at = arrays.map(() => 0);
  function visit(depth: number): void {
    if (depth === loops.length) {
      let term = 1;
      for (let n = 1; n < at.length; n++) term *= inputs[Math.min(n, inputs.length) - 1][at[n]];
      result[at[0]] = join(result[at[0]], term);
      return;
    }
    const { extent, strides } = loops[depth];
    for (let pass = 0; pass < extent; pass++) {
      visit(depth + 1);
      for (let n = 0; n < at.length; n++) at[n] += strides[n];
    }
    for (let n = 0; n < at.length; n++) at[n] -= extent * strides[n];
  }
  visit(0);
  return result;
}

/** The first place at which an entry's result is wrong, or -1. */
export function firstWrong(given: Case, type: FloatType, loaded: LoadedLoops, entry = 0): number {
  const [random, Type] = [new Random(1), type === 'f32' ? Float32Array : Float64Array];
  const { inputs, outputs } = programOf(given);
  const isExtreme = given[2] === 'max' || given[2] === 'min';
  // An extreme must be rare, so that a term that is left out shows.
  const reach = isExtreme ? Math.floor(2 ** (23 / inputs.length)) : 3;
  const arrays = inputs.map(({ shape }) =>
    new Type(product(shape)).map(() => (1 + random.below(reach)) * (random.chance(0.5) ? 1 : -1)),
  );
  if (isExtreme && product(outputs[0].shape) > 1 && arrays[0].length > 0) arrays[0][0] = NaN;
  const result = new Type(product(outputs[0].shape)).fill(0.5);
  loaded.callSync(entry, [...arrays, result, new Type(0)]);
  return reference(given, arrays).findIndex((it, at) => !Object.is(it + 0, result[at] + 0));
}

/** One to three operands with their modes in any order, of which some are summed or broadcast. */
export function randomCase(seed: number): Case {
  const random = new Random(seed);
  const letters = [...'ijklm'.slice(0, 1 + random.below(5))];
  let room = random.pick([3000, 40_000, 150_000]);
  const extents = letters.map((letter, n) => {
    const fair = Math.ceil(room ** (1 / (letters.length - n)));
    const extent = Math.min(random.pick([1, 2, 3, 5, 32, 33, 70, fair, fair, fair]), room);
    room = Math.max(Math.floor(room / extent), 1);
    return [letter, extent] as const;
  });
  const some = (share: number): string =>
    random.shuffle(letters.filter(() => random.chance(share))).join('');
  const operands = [some(1), some(0.8), some(0.8)].slice(0, 1 + random.below(3));
  const written = some(random.pick([0.3, 0.6, 1]));
  const kind =
    written.length < letters.length
      ? random.pick(['max', 'min', undefined, undefined] as const)
      : undefined;
  return [`${operands.join()}->${written}`, Object.fromEntries(extents), kind];
}
