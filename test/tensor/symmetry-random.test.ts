// Random specifications with random symmetries, against plain loops over whole arrays.
import { expect, test } from 'vitest';
import type { DenseArray, DistributedTarget } from 'eggwright/emit';
import { optimizeTensors } from 'eggwright/tensor';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import type { Definition, Value } from '../../domains/tensor/values.js';
import { wholeBlock } from '../../emit/distributed/js/blocks.js';
import { repack } from '../../emit/distributed/js/repack.js';
import { Deadline } from '../../src/extract/deadline.js';
import { hasMpi, hasOpenmp } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { elementOf, randomSymmetricProblem, tuplesOf } from './random-symmetric.js';

const seeds = (count: number) => [...Array(count * Number(process.env.SAMPLES ?? 1)).keys()];
const toleranceOf = (arrays: Record<string, DenseArray>): number =>
  1e-9 * Math.max(1, ...Object.values(arrays).flatMap(({ data }) => [...data].map(Math.abs)));

test.for<[DistributedTarget, number[], number, boolean]>([
  ['js', [1], 40, true],
  ['js', [2, 2], 6, true],
  ['wasm', [1], 12, true],
  ['openmp', [1], 2, hasOpenmp],
  ['mpi', [2], 1, hasMpi],
])('plans for %s on the grid %j', async ([target, grid, count, isInstalled], { skip }) => {
  skip(!isInstalled);
  for (const seed of seeds(count)) {
    const { text, inputs, expected } = randomSymmetricProblem(seed + 1000 * count);
    const cost = seed % 2 ? 'machine' : 'multiplications';
    const plan = await optimizeTensors(text, { grid, cost, extractor: 'greedy' });
    const program = await plan.compile(target);
    const found = await program.run(inputs).finally(() => program.dispose());
    expectClose(found, expected, toleranceOf(expected), text);
  }
});

function evaluated(
  { shape }: Value,
  { kernel, accumulator }: Definition,
  arrays: ReadonlyMap<Value, DenseArray>,
): DenseArray {
  const summed = tuplesOf(kernel.extents.slice(kernel.order));
  const data = Float64Array.from(tuplesOf(shape), (free) => {
    let sum = accumulator ? elementOf(arrays.get(accumulator)!, free) : 0;
    for (const point of summed.map((inner) => [...free, ...inner])) {
      for (const { coefficient, factors } of kernel.monomials) {
        sum += factors.reduce((all, { operand }) => {
          const { value, indices } = kernel.operands[operand];
          return (
            all *
            elementOf(
              arrays.get(value)!,
              indices.map((index) => point[index]),
            )
          );
        }, coefficient);
      }
    }
    return sum;
  });
  return { shape, data };
}

const repacked: typeof evaluated = ({ shape }, { kernel, accumulator }, arrays) => {
  const start = accumulator && arrays.get(accumulator)!.data;
  const array = { shape, data: Float64Array.from(tuplesOf(shape), (_, at) => start?.[at] ?? 0) };
  const source = wholeBlock(arrays.get(kernel.operands[0].value)!);
  Array.from(repack(kernel.refolding!, source, wholeBlock(array), true));
  return array;
};

test('all the ways to compute a value agree, and it has every symmetry that is claimed', async () => {
  const options = { cost: 'multiplications' } as const;
  const request = await requestFor(options);
  const counts = { derived: 0, factored: 0 };
  for (const seed of seeds(60)) {
    const { text, inputs, expected } = randomSymmetricProblem(seed);
    const { task } = readOptions(text, options, request);
    const { graph, report } = await findValues(task.equations, task, new Deadline(Infinity));
    const arrays = new Map(graph.inputs.map((value) => [value, inputs[value.name]]));
    for (const value of graph.values) {
      const ways = value.definitions.map((definition) =>
        (definition.kernel.refolding ? repacked : evaluated)(value, definition, arrays),
      );
      const array = arrays.get(value) ?? ways[0];
      arrays.set(value, array);
      const images = value.symmetries.map(({ permutation, sign }) => ({
        shape: value.shape,
        data: Float64Array.from(
          tuplesOf(value.shape),
          (tuple) =>
            sign *
            elementOf(
              array,
              permutation.map((mode) => tuple[mode]),
            ),
        ),
      }));
      for (const other of [...ways.slice(1), ...images])
        expectClose(
          { array: other },
          { array },
          toleranceOf({ array }),
          `${value.name} of ${text}`,
        );
      if (ways.length > 0 && images.length > 0) counts.derived++;
    }
    const outputs = Object.fromEntries(graph.outputs.map((it) => [it.name, arrays.get(it)!]));
    expectClose(outputs, expected, toleranceOf(expected), text);
    if (report.rules.some(({ name, unions }) => name === 'find-intermediates' && unions > 0))
      counts.factored++;
  }
  expect(counts.derived).toBeGreaterThan(100);
  expect(counts.factored).toBeGreaterThan(5);
});
