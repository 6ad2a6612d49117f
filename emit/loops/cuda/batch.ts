// Finds the parallel nests of products that cuBLAS takes in one call.
import { times } from '../build.js';
import { namedIn, nestOf } from '../inspect.js';
import type { Expression, For, Gemm } from '../program.js';
import { passesOf, slope } from './nests.js';
import { Substitution } from './substitute.js';

export interface Level {
  readonly count: Expression;
  /** For A, B and C, the elements from one product's matrix to the next one's. */
  readonly distances: readonly number[];
}

interface Batch {
  readonly first: Gemm;
  /** There is a product for each way to take one step of every level. */
  readonly levels: readonly Level[];
}

export function batchOf(loop: For): Batch | undefined {
  const nest = nestOf(loop);
  const [gemm, ...others] = nest[nest.length - 1].body;
  if (loop.schedule !== 'parallel' || others.length > 0 || gemm.kind !== 'gemm' || gemm.lower)
    return undefined;
  const { rows, columns, depth, accumulate, a, b, c } = gemm;
  const strides = [a, b, c].flatMap(({ stride }) => (typeof stride === 'number' ? [] : stride));
  const inSizes = namedIn([rows, columns, depth, accumulate, ...strides]);
  const levels = nest.map((it) => ({
    count: passesOf(it),
    distances: [a, b, c].map(({ start }) => (slope(start.index, it.counter) ?? -1) * it.step),
  }));
  const isEven = levels.every(({ distances }) => distances.every((it) => it >= 0));
  if (!isEven || nest.some(({ counter }) => inSizes.has(counter))) return undefined;
  const [first] = new Substitution(nest.map(({ counter, start }) => [counter, start])).block([
    gemm,
  ]);
  return { first: first as Gemm, levels: joined(levels) };
}

/** Makes one level of two, wherever one goes on where the other ends in all three arrays. */
function joined(levels: readonly Level[]): readonly Level[] {
  for (const fast of levels) {
    const { count, distances } = fast;
    if (count.kind !== 'literal') continue;
    const slow = levels.find(
      (it) => it !== fast && it.distances.every((own, n) => own === distances[n] * count.value),
    );
    if (!slow) continue;
    const rest = levels.filter((it) => it !== fast && it !== slow);
    return joined([...rest, { count: times(slow.count, count), distances }]);
  }
  return levels;
}
