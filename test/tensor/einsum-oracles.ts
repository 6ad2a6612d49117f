// Seeded random einsum problems, and two evaluations that share no code with the product.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import type { DenseArray, FloatArray } from '../../emit/arrays/dense.js';
import { Random } from './random.js';

export type Operand = DenseArray<FloatArray>;

export interface EinsumProblem {
  readonly subscripts: string;
  readonly operands: readonly Operand[];
}

/** A problem with the index at each mode, where the modes of an ellipsis are digits. */
export interface SpelledProblem extends EinsumProblem {
  readonly terms: readonly (readonly string[])[];
  readonly result: readonly string[];
}

const sizeOf = (shape: readonly number[]): number => shape.reduce((size, each) => size * each, 1);

/** Multiples of 1/16, which are exact in both element types. */
export function filled(shape: readonly number[], random: Random, single = false): Operand {
  const data = new (single ? Float32Array : Float64Array)(sizeOf(shape));
  return { shape, data: data.map(() => (random.below(33) - 16) / 16) };
}

export function randomEinsum(seed: number): SpelledProblem {
  const random = new Random(seed);
  const letters = random.shuffle([...'aBcZijK']).slice(0, 2 + random.below(5));
  const hidden = [...'012'].slice(0, random.chance(0.4) ? 1 + random.below(3) : 0);
  const extents = new Map(
    [...letters, ...hidden].map((index) => [
      index,
      random.chance(0.015) ? 0 : random.pick([1, 2, 2, 3, 3, 4]),
    ]),
  );
  const withEllipsis = (own: string[], modes: string[]): [string[], string[]] => {
    const at = random.below(own.length + 1);
    return [own.toSpliced(at, 0, '...'), own.toSpliced(at, 0, ...modes)];
  };
  const singles = random.pick([0, 0, 1, 1, 0.5]);
  const parts = Array.from({ length: 1 + random.below(5) }, () => {
    const own = Array.from({ length: random.below(5) }, () => random.pick(letters));
    const [written, term] =
      hidden.length > 0 && random.chance(0.7)
        ? withEllipsis(own, hidden.slice(random.below(hidden.length + 1)))
        : [own, own];
    const broadcast = term.filter(() => random.chance(0.1));
    const shape = term.map((index) => (broadcast.includes(index) ? 1 : extents.get(index)!));
    return { written, term, operand: filled(shape, random, random.chance(singles)) };
  });
  if (random.chance(0.2)) parts.push(random.pick(parts));

  const used = parts.flatMap(({ term }) => term);
  const batch = hidden.filter((index) => used.includes(index));
  let tokens = parts.flatMap(({ written }, n) => (n > 0 ? [',', ...written] : written));
  const once = letters.filter((letter) => used.filter((each) => each === letter).length === 1);
  let result = [...batch, ...once.sort()];
  if (random.chance(0.7)) {
    const kept = random.shuffle(
      letters.filter((each) => used.includes(each) && random.chance(0.5)),
    );
    const [written, spelled] =
      batch.length > 0 || random.chance(0.1) ? withEllipsis(kept, batch) : [kept, kept];
    [tokens, result] = [[...tokens, '->', ...written], spelled];
  }
  return {
    subscripts: tokens.map((token) => (random.chance(0.1) ? ` ${token}` : token)).join(''),
    operands: parts.map(({ operand }) => operand),
    terms: parts.map(({ term }) => term),
    result,
  };
}

/** For explicit subscripts with no ellipsis. */
export function spelled(problem: EinsumProblem): SpelledProblem {
  const [terms, result] = problem.subscripts.split('->');
  return { ...problem, terms: terms.split(',').map((term) => [...term]), result: [...result] };
}

/** One loop for each index. */
export function byPlainLoops({ terms, result, operands }: SpelledProblem): DenseArray {
  const extents = new Map<string, number>();
  terms.forEach((term, n) =>
    term.forEach((index, mode) => {
      if ((extents.get(index) ?? 1) === 1) extents.set(index, operands[n].shape[mode]);
    }),
  );
  const shape = result.map((index) => extents.get(index)!);
  const data = new Float64Array(sizeOf(shape));
  const at: Record<string, number> = {};
  const offset = (term: readonly string[], own: readonly number[]): number =>
    term.reduce((sum, index, mode) => sum * own[mode] + (own[mode] === 1 ? 0 : at[index]), 0);
  const loop = ([index, ...inner]: string[]): void => {
    if (index === undefined) {
      const factors = operands.map((operand, n) => operand.data[offset(terms[n], operand.shape)]);
      data[offset(result, shape)] += factors.reduce((product, factor) => product * factor);
    } else for (at[index] = 0; at[index] < extents.get(index)!; at[index]++) loop(inner);
  };
  loop([...extents.keys()]);
  return { shape, data };
}

const NUMPY = `
import json, sys
import numpy as np

optimize = ('greedy', 10**9) if sys.argv[1] == 'true' else False
answers = []
for problem in json.load(sys.stdin):
    operands = [np.array(each['data'], float).reshape(each['shape']) for each in problem['operands']]
    try:
        result = np.asarray(np.einsum(problem['subscripts'], *operands, optimize=optimize))
        answers.append({'shape': result.shape, 'data': result.ravel().tolist()})
    except ValueError:
        answers.append(None)
json.dump(answers, sys.stdout)
`;

/** In double precision. Where NumPy refuses a problem, its answer is undefined. */
export function byNumpy(
  problems: readonly EinsumProblem[],
  { optimize = false } = {},
): (DenseArray | undefined)[] {
  const input = JSON.stringify(
    problems.map(({ subscripts, operands }) => ({
      subscripts,
      operands: operands.map(({ shape, data }) => ({ shape, data: [...data] })),
    })),
  );
  const printed = execFileSync('python3', ['-c', NUMPY, String(optimize)], {
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  const answers: ({ shape: number[]; data: number[] } | null)[] = JSON.parse(printed);
  return answers.map((each) => (each ? { ...each, data: new Float64Array(each.data) } : undefined));
}

/** Checks the element type, the shape, the values, and that no input's memory is returned. */
export function expectResult(problem: EinsumProblem, actual: Operand, expected: DenseArray): void {
  const { subscripts, operands } = problem;
  const label = `'${subscripts}' on ${JSON.stringify(operands.map(({ shape }) => shape))}`;
  const single = operands.every(({ data }) => data instanceof Float32Array);
  expect(actual.data, label).toBeInstanceOf(single ? Float32Array : Float64Array);
  expect([actual.shape, actual.data.length], label).toEqual([expected.shape, expected.data.length]);
  for (const { data } of operands) expect(actual.data.buffer === data.buffer, label).toBe(false);
  let [scale, error] = [1, 0];
  expected.data.forEach((value, n) => {
    scale = Math.max(scale, Math.abs(value));
    error = Math.max(error, Math.abs(value - actual.data[n]));
  });
  expect(error / scale, label).toBeLessThan(single ? 1e-4 : 1e-11);
}
