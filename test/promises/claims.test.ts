// `optimal` has one meaning in all six domains, and a time limit never leaves one without a plan.
import { describe, expect, test, vi } from 'vitest';
import { EGraph } from 'eggwright';
import type { Claim } from 'eggwright';
import { sparseFromEntries } from 'eggwright/emit';
import { fitMixture, optimizeMixture } from 'eggwright/gmm';
import { breadthFirstSearch, Graph } from 'eggwright/graph';
import { compileImage, optimizeImage } from 'eggwright/image';
import { htmlReport } from 'eggwright/report';
import { compilePowers } from 'eggwright/sparse';
import { optimizeTasks } from 'eggwright/tasks';
import { optimizeTensors } from 'eggwright/tensor';
import { cholesky } from '../../examples/tasks/cholesky.js';
import { contentsOf } from '../report/contents.js';

type Limit = { timeLimit?: number };
const array = (shape: number[], ...data: number[]) => ({ shape, data: Float64Array.from(data) });
const BLURS = 'input a : f64[n]\nboundary zero\ns = conv(a, [1, 2, 1])\nb = conv(s, [1, 2, 1]) + s';

/** Each gives its plan, what that computes, and what is right. */
const DOMAINS: Record<string, (limit: Limit) => Promise<[Claim, ArrayLike<number>, number[]]>> = {
  async tensor(limit) {
    const plan = await optimizeTensors('range n = 2 : i j k\ny[i] = A[i,j] * A[j,k] * (x[k] + 1)', {
      grid: [2, 2],
      ...limit,
    });
    const { y } = await (
      await plan.compile('js')
    ).run({ A: array([2, 2], 1, 2, 3, 4), x: array([2], 0, 1) });
    return [plan, y.data, [27, 59]];
  },
  async image(limit) {
    const plan = await optimizeImage(BLURS, { ranges: { n: 5 }, ...limit });
    const { b } = await (await plan.compile('js')).run({ a: array([5], 0, 0, 1, 0, 0) });
    return [plan, b.data, [1, 5, 8, 5, 1]];
  },
  async gmm(limit) {
    const size = { events: 1000 + (limit.timeLimit ?? 1), dimensions: 2, components: 1 };
    const plan = await optimizeMixture(size, { target: 'js', ...limit });
    const { mixture } = await fitMixture(array([2, 2], 0, 2, 4, 8), { components: 1, plan });
    return [plan, mixture.means, [2, 5]];
  },
  async sparse(limit) {
    const matrix = sparseFromEntries(2, 2, [0, 0, 1], [0, 1, 1], [1, 2, 3]);
    const plan = await compilePowers(matrix, 2, { target: 'js', ...limit });
    return [plan, (await plan.run(Float64Array.of(1, 1))).vectors[1], [9, 9]];
  },
  async tasks(limit) {
    const inputs = { a: array([2, 2], 4, 0, 2, 10) };
    const plan = await optimizeTasks(cholesky, { inputs, target: 'js', ...limit });
    return [plan, (await (await plan.compile()).run(inputs)).outputs.a.data, [2, 0, 1, 3]];
  },
  async graph() {
    const graph = Graph.fromEdges({ vertices: 3, sources: [0, 1], targets: [1, 2] });
    const run = await breadthFirstSearch(graph, 0, { target: 'js' });
    return [run, run.levels, [0, 1, 2]];
  },
};

describe.each(Object.entries(DOMAINS))('%s', (name, solve) => {
  const planned = async (limit: Limit) => {
    const [plan, found, right] = await solve(limit);
    expect(Array.from(found)).toEqual(right.map((value) => expect.closeTo(value, 9)));
    return plan;
  };

  test('is optimal just if it left nothing out, and the report says what', async () => {
    const plan = await planned({});
    const { optimal, stopReason, droppedCandidates, leftOut } = plan;
    expect([stopReason, optimal]).toEqual(['saturated', leftOut.length === 0]);
    expect(optimal && droppedCandidates).toBe(false);
    const page = contentsOf(await htmlReport(plan));
    for (const text of optimal ? ['proven cheapest under the rules'] : leftOut)
      expect(page).toContain(text);
  });

  // A step of a graph program has an e-graph of a fixed size, and no limit.
  if (name !== 'graph')
    test('has a right plan with no time at all', async () => {
      const plan = await planned({ timeLimit: 0 });
      expect(plan).toMatchObject({ optimal: false, stopReason: 'time-limit' });
      expect(plan.leftOut).toContain('all but the plain plan');
    });
});

test('a schedule that a time limit cut short is not remembered', async () => {
  const options = { ranges: { n: 77 }, target: 'js' } as const;
  const searches = vi.spyOn(EGraph, 'create');
  await compileImage(BLURS, { ...options, timeLimit: 0 });
  await compileImage(BLURS, options);
  expect(searches).toHaveBeenCalledTimes(2);
  await compileImage(BLURS, options);
  expect(searches).toHaveBeenCalledTimes(2);
  searches.mockRestore();
});

test('an intermediate that two products can share is found', async () => {
  const text = `range n = 100 : a b c d e
    x = A[a,b] * T[d,c,a] * B[e,b] * U[c,d,e]
    y = A[a,b] * T[c,d,a] * B[e,b] * U[c,d,e]`;
  const plan = await optimizeTensors(text, { cost: 'multiplications' });
  expect(plan).toMatchObject({ cost: 100 ** 4 + 3 * 100 ** 3, optimal: true });
});

test('a product too long for all its orders claims nothing', async () => {
  const factors = Array.from(
    { length: 30 },
    (_, n) => `x[i${n},i${(n + 1) % 30},i${(n + 7) % 30}]`,
  );
  const plan = await optimizeTensors(`s = ${factors.join(' * ')}`, {
    shapes: { x: [2, 2, 2] },
    cost: 'multiplications',
  });
  expect(plan).toMatchObject({ optimal: false, droppedCandidates: true });
});
