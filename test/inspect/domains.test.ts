import { readFileSync } from 'node:fs';
import { type InspectedGraph, type Inspection, priceAlternatives } from 'eggwright';
import { optimizeMixture } from 'eggwright/gmm';
import {
  breadthFirstSearch,
  clusteringCoefficients,
  Graph,
  multiply,
  shortestPaths,
} from 'eggwright/graph';
import { optimizeImage } from 'eggwright/image';
import { compileSolver } from 'eggwright/sparse';
import { optimizeTasks } from 'eggwright/tasks';
import { optimizeTensors, paretoTensors, type TensorPlan } from 'eggwright/tensor';
import { describe, expect, it } from 'vitest';
import { cheapest, nameOf } from '../../domains/graph/plan.js';
import { inspectRun } from '../../domains/graph/inspect.js';
import { cholesky } from '../../examples/tasks/cholesky.js';
import { requestFor } from '../forms.js';
import { expectSound } from './laws.js';

interface Plan {
  readonly cost: number;
  readonly steps?: readonly { readonly cost: number }[];
  readonly inspection?: Inspection;
}

const chosenLabel = ({ texts, nodes, classes }: InspectedGraph, id: number) =>
  texts[nodes.label[classes.chosen[id]]];

/** The labels of the nodes that a plan's steps lead to. */
const stepLabels = ({ inspection }: Plan) =>
  inspection!.stepClasses!.map((id) => chosenLabel(inspection!.graphs.at(-1)!, id));

const stepCosts = ({ inspection }: Plan) => {
  const { nodes, classes } = inspection!.graphs.at(-1)!;
  return inspection!.stepClasses!.map((id) => nodes.cost[classes.chosen[id]]);
};

/** Plans without, with and again without an inspection, so that a cache would show either way. */
async function planned<Result extends Plan>(
  plan: (inspect: boolean) => Promise<Result>,
  choiceOf: (plan: Result) => unknown,
) {
  const [before, watched, after] = [await plan(false), await plan(true), await plan(false)];
  expect([choiceOf(watched), watched.cost]).toEqual([choiceOf(before), before.cost]);
  expect([before.inspection, after.inspection]).toEqual([undefined, undefined]);
  return { plan: watched, graph: expectSound(watched.inspection, watched.cost) };
}

describe('tensor plans', () => {
  const CHAIN = 'range n = 64 : i j k l\nD[i,j] = A[i,k] * B[k,l] * C[l,j] - 2 * E[j,i]';
  const OUTER = 'range n = 16 : i j k\ny[i] = z[j] * x[k] / (a[i] + b[j] + c[k])';

  function expectSteps(plan: TensorPlan) {
    const ops = stepLabels(plan).map((label) => label.split(' ')[0].replace('home', 'allocate'));
    expect(ops).toEqual(plan.steps.map(({ op }) => op));
    stepCosts(plan).forEach((cost, at) => expect(cost).toBeLessThanOrEqual(plan.steps[at].cost));
  }

  it('have their algebra and their layouts, in the names of the equations', async () => {
    const { plan, graph } = await planned(
      (inspect) => optimizeTensors(CHAIN, { grid: [2, 2], cost: 'dxter', inspect }),
      ({ steps }) => steps,
    );
    expectSteps(plan);
    const [algebra] = plan.inspection!.graphs;
    expect([algebra.name, graph.name]).toEqual(['algebra', 'layout']);
    const equation = 'D[i,j] = A[i,k] * B[k,l] * C[l,j] - 2 * E[j,i]';
    expect(algebra.texts[algebra.classes.label[algebra.roots[0]]]).toBe(equation);
    expect(graph.texts[graph.classes.label[graph.roots[0]]]).toBe(`D[0,1]: ${equation}`);
    expect(stepLabels(plan)).toContain('permutation E[1,0] = E[0,1]');
    expect(plan.lowerBound).toBe(plan.cost);
    const others = plan.inspection!.stepClasses!.flatMap((id) => priceAlternatives(graph, id));
    const costs = others.flatMap(({ verdict, cost }) => (verdict === 'possible' ? cost! : []));
    expect(costs.length).toBeGreaterThan(5);
    expect(Math.min(...costs)).toBeGreaterThanOrEqual(plan.cost * (1 - 1e-12));
  });

  it('show costs without the toll on memory, and steps in their new order', async () => {
    const options = { cost: 'dxter', extractor: 'greedy' } as const;
    const front = await paretoTensors(OUTER, { ...options, inspect: true });
    expect(front.length).toBeGreaterThan(1);
    const memoryLimit = front.at(-1)!.peakMemory;
    const limited = await optimizeTensors(OUTER, { ...options, memoryLimit, inspect: true });
    const plain = await optimizeTensors(OUTER, { ...options, memoryLimit });
    expect(limited.steps).toEqual(plain.steps);
    expect(limited.steps.some(({ loop }) => loop)).toBe(true);
    for (const plan of [...front, limited]) {
      const { choice, notes } = expectSound(plan.inspection, plan.cost);
      expect(choice!.surcharge ?? 0).toBeGreaterThanOrEqual(0);
      expect(notes.join().includes('toll')).toBe(plan !== front[0]);
      expectSteps(plan);
    }
  });
});

it('an image plan leads from each step to its pass', async () => {
  const text = readFileSync('examples/image/sobel.image', 'utf8');
  const ranges = { rows: 256, columns: 256 };
  const { plan } = await planned(
    (inspect) => optimizeImage(text, { ranges, inspect }),
    ({ steps }) => steps,
  );
  expect(stepCosts(plan)).toEqual(plan.steps.map(({ cost }) => cost));
  expect(stepLabels(plan)).toEqual(
    plan.steps.map(({ output, tile }) =>
      expect.stringContaining(`pass ${output.name} in tiles of ${tile.join('×')}`),
    ),
  );
});

it('a mixture plan is inspected even if its search was remembered', async () => {
  const size = { events: 256, dimensions: 2, components: 2 };
  const { plan, graph } = await planned(
    (inspect) => optimizeMixture(size, { target: 'js', inspect }),
    ({ variant }) => variant,
  );
  expect(chosenLabel(graph, graph.roots[0])).toContain(`blocks of ${plan.variant.block}`);
});

it('a sparse plan names its layout', async () => {
  const matrix = {
    ...{ rows: 3, columns: 3, values: Float64Array.of(1, 2, 3) },
    ...{ rowStarts: Int32Array.of(0, 1, 2, 3), columnIndices: Int32Array.of(0, 1, 2) },
  };
  const { graph } = await planned(
    (inspect) => compileSolver(matrix, { target: 'js', variant: { tile: 'ell' }, inspect }),
    ({ variant }) => variant,
  );
  const labels = graph.classes.chosen.flatMap((node, id) =>
    node < 0 ? [] : chosenLabel(graph, id),
  );
  expect(labels).toContain('tiled[ell]');
  expect(labels).toContainEqual(expect.stringMatching(/^sweeps\[\d+\] of the matrix as ell/));
});

it('a task plan and each of its alternatives lead from phases to grains', async () => {
  const { plan } = await planned(
    (inspect) =>
      optimizeTasks(cholesky, { ranges: { n: 256 }, workers: 4, alternatives: 1, inspect }),
    ({ grain }) => grain,
  );
  expect(plan.alternatives).toHaveLength(1);
  for (const each of [plan, ...plan.alternatives]) {
    const { choice } = expectSound(each.inspection, each.cost);
    expect(choice!.lowerBound).toBeLessThanOrEqual(plan.cost * (1 + 1e-12));
    expect(stepCosts(each)).toEqual(each.steps.map(({ cost }) => cost));
    expect(stepLabels(each)).toEqual(
      each.steps.map(({ name }) =>
        expect.stringContaining(`launch ${name} with tiles of n = ${each.grain.tiles.n}`),
      ),
    );
  }
});

describe('a run on a graph', () => {
  const variantOf = (graph: InspectedGraph, id = graph.roots[0]): string => {
    const { firstChild, children } = graph.nodes;
    const node = graph.classes.chosen[id];
    if (firstChild[node] === firstChild[node + 1]) return '';
    return `${variantOf(graph, children[firstChild[node]])} ${chosenLabel(graph, id)}`.trim();
  };

  it('has an e-graph for each kind of step that ran', async () => {
    const graph = Graph.fromEdges({
      vertices: 5,
      sources: [0, 1, 2, 3, 0],
      targets: [1, 2, 3, 4, 2],
    });
    const runs = [
      (inspect: boolean) => breadthFirstSearch(graph, 0, { target: 'js', inspect }),
      (inspect: boolean) => shortestPaths(graph, 0, { target: 'js', inspect }),
      (inspect: boolean) => clusteringCoefficients(graph, { target: 'js', inspect }),
      (inspect: boolean) =>
        multiply(graph, new Float64Array(5), 'plus-times', { target: 'js', inspect }),
    ];
    for (const run of runs) {
      const [plain, { inspection, ...watched }] = [await run(false), await run(true)];
      expect(plain).toStrictEqual(watched);
      for (const each of inspection!.graphs) expectSound({ graphs: [each] });
      expect(new Set(inspection!.graphs.map((each) => variantOf(each)))).toEqual(
        new Set(plain.variants.map(({ variant }) => variant)),
      );
    }
  });

  it("shows a tuner's pick, which need not be the cheapest", async () => {
    const situation = {
      machine: (await requestFor('js')).machine,
      traits: {
        ...{ takesAny: false, independent: false, settles: false },
        ...{ hasOtherwise: false, hasPriority: false, stateBytes: 8 },
      },
      ...{ vertices: 1000, edges: 9000, frontier: 10, frontierEdges: 90, openEdges: 8000 },
      ...({ held: 'list', isEveryone: false } as const),
    };
    const [best, second] = await cheapest('step', situation, 2);
    const variant = nameOf(second.implementation);
    const inspection = await inspectRun([{ root: 'step', situation, variant, steps: 1 }]);
    const graph = expectSound(inspection, second.cost);
    expect(variantOf(graph)).toBe(variant);
    expect(graph.choice).toMatchObject({ lowerBound: best.cost, optimal: false });
  });
});
