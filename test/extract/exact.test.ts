import { describe, expect, test } from 'vitest';
import { Deadline, withoutPause } from '../../src/extract/deadline.js';
import { extractExactly, SCHEDULE, type Round, type Schedule } from '../../src/extract/exact.js';
import { Program, solveProgram } from '../../src/extract/exact/highs.js';
import { Landmarks } from '../../src/extract/exact/landmarks.js';
import { separate } from '../../src/extract/exact/separation.js';
import { Frontier } from '../../src/extract/exact/frontier.js';
import type { PricedGraph } from '../../src/extract/graph.js';
import { findUnit } from '../../src/extract/incumbent.js';
import { extract } from '../../src/extract/index.js';
import { toNetwork } from '../../src/extract/network.js';
import { exclude, presolve, unreduced } from '../../src/extract/presolve.js';
import { Relaxation } from '../../src/extract/exact/relaxation.js';
import { Random } from '../../src/extract/random.js';
import { TreeSolver } from '../../src/extract/tree.js';
import { validate } from '../../src/extract/validate.js';
import { coverGraph, disjointUnion, knottedGraph, layeredGraph, tangledGraph } from './graphs.js';
import { allExtractions, exhaustiveOptimum, priceOf } from './oracle.js';

const seeds = (count: number) => Array.from({ length: count }, (_, seed) => seed);
const SMALL = { inputs: 2, results: 2, layouts: 3, conversions: 2, variants: 3, decades: 0 };
const MEDIUM = { inputs: 3, results: 7, layouts: 8, conversions: 3, variants: 8, decades: 1 };

const families: Record<string, (seed: number) => PricedGraph> = {
  acyclic: (seed) => tangledGraph(seed, { classes: 12, cyclic: false, leastCost: 0 }),
  cyclic: (seed) => tangledGraph(seed, { classes: 10, cyclic: true, leastCost: 0 }),
  negative: (seed) => tangledGraph(seed, { classes: 8, cyclic: true, leastCost: -6 }),
  knotted: (seed) => knottedGraph(seed, 9, 0),
  'knotted and negative': (seed) => knottedGraph(seed, 6, -4),
  covering: (seed) => coverGraph(seed, 7, 6),
  'two-part': (seed) => disjointUnion([knottedGraph(seed, 5, 0), coverGraph(seed, 3, 3)]),
  layered: (seed) => layeredGraph(seed, SMALL),
  'layered, over twelve decades': (seed) => layeredGraph(seed, { ...SMALL, decades: 7 }),
};

const round: Round = { steps: 1, beam: 1, width: 1e4, terminals: 9, work: 1e9, window: 0 };
const starved: Round = { steps: 2, beam: 1, width: 1, terminals: 1, work: 500, window: 2 };

// Small graphs fall to the first stage that meets them, so each schedule hands them to another.
const schedules: Record<string, Schedule | undefined> = {
  'the default schedule': undefined,
  'the dynamic program': { rounds: [round], flowLimit: 0 },
  'a starved beam and windows': { rounds: [starved, starved], flowLimit: Infinity },
  'a truncated unfolding': { rounds: [round], flowLimit: 0, unfolding: { nodes: 20, branches: 4 } },
  'the flow program': { rounds: [], flowLimit: Infinity },
  'the program with cycle cuts': { rounds: [], flowLimit: 0 },
  'cuts on fractional points': { rounds: [], flowLimit: 0, cutRounds: 20 },
  'landmarks and elimination': { rounds: [], flowLimit: 0, landmarkWork: 1e9 },
  'a starved ascent and local search': { rounds: [], flowLimit: 0, landmarkWork: 60, turns: 1 },
  'presolve by necessity': {
    rounds: [round],
    flowLimit: 0,
    unfolding: { nodes: 0, branches: 0 },
    necessity: true,
  },
};

async function solve(graph: PricedGraph, schedule?: Schedule, deadline = new Deadline(Infinity)) {
  const network = toNetwork(graph);
  const start = validate(network, new TreeSolver(network).solve(network.costs).choices);
  return extractExactly(network, start, deadline, schedule);
}

describe.each(Object.entries(families))('on %s graphs', (_, generate) => {
  const cases = seeds(360)
    .map((seed) => ({ seed, graph: generate(seed) }))
    .map((entry) => ({ ...entry, optimum: exhaustiveOptimum(entry.graph) }))
    .filter(({ optimum }) => optimum < Infinity);

  test.each(Object.entries(schedules))('%s equals exhaustive search', async (_, schedule) => {
    expect(cases.length).toBeGreaterThan(150);
    // The other schedules end in HiGHS far more often, which takes some milliseconds each time.
    for (const { seed, graph, optimum } of schedule ? cases.slice(0, 12) : cases) {
      const { choices, cost, lowerBound, optimal } = await solve(graph, schedule);
      expect([priceOf(graph, choices), cost, lowerBound, optimal], `seed ${seed}`).toEqual([
        optimum,
        optimum,
        optimum,
        true,
      ]);
    }
  });

  test('no extractor gives an invalid choice, or a bound above the optimum', async () => {
    for (const { seed, graph, optimum } of cases.slice(0, 70)) {
      for (const extractor of ['tree', 'greedy'] as const) {
        const { choices, cost, lowerBound, optimal } = await extract(graph, { extractor });
        expect(priceOf(graph, choices), `seed ${seed}`).toBe(cost);
        expect(lowerBound).toBeLessThanOrEqual(optimum);
        if (optimal) expect(cost).toBe(optimum);
      }
    }
  });
});

describe('on layered graphs too large for exhaustive search', () => {
  const solved = async (seed: number) => {
    const graph = layeredGraph(seed, MEDIUM);
    const { cost, optimal } = await solve(graph, schedules['the flow program']);
    expect(optimal).toBe(true);
    return { graph, optimum: cost };
  };

  test.each(seeds(4))(
    'every sweep brackets the optimum of the flow program, seed %i',
    async (seed) => {
      const { graph, optimum } = await solved(seed);
      const { network, offset } = withoutPause(presolve(unreduced(toNetwork(graph))))!;
      const relaxation = withoutPause(Relaxation.of(network));
      for (let step = 0; step < 10; step++) withoutPause(relaxation.step());
      expect(relaxation.bound + offset).toBeLessThanOrEqual(optimum + 1e-6);
      const cutoff = optimum - offset + 20;
      for (const limits of [
        starved,
        { ...round, once: true, width: 2 },
        { ...round, width: 3 },
        { ...round, terminals: 2 },
        round,
      ]) {
        const sweep = await new Frontier(relaxation).sweep(cutoff, limits, new Deadline(Infinity));
        const found = sweep.choices ? priceOf(network, sweep.choices) + offset : Infinity;
        expect(found).toBeGreaterThanOrEqual(optimum);
        expect(Math.min(found, sweep.horizon + offset)).toBeLessThanOrEqual(optimum + 1e-6);
        if (limits === round) expect(found).toBe(optimum);
      }
      expect(await extract(graph)).toMatchObject({ cost: optimum, optimal: true });
    },
  );
});

describe('on knotted graphs', () => {
  const cases = seeds(300).map((seed) => {
    const graph = toNetwork(knottedGraph(seed, 8, 0));
    const { network } = withoutPause(
      exclude(unreduced(graph), new Uint8Array(graph.nodeCount).fill(1)),
    );
    const extractions = allExtractions(network);
    return { seed, network, extractions };
  });

  test('every extraction meets every landmark, and pays the bound of each of its nodes', () => {
    const random = new Random();
    for (const { seed, network, extractions } of cases) {
      const bounds = new Float64Array(network.nodeCount);
      const first = new Landmarks(network);
      withoutPause(first.ascend(Infinity, Infinity));
      withoutPause(first.boundNodes(bounds));
      const landmarks = new Landmarks(
        network,
        first.cuts.filter((_, index) => index % 2),
        random,
      );
      withoutPause(landmarks.ascend(Infinity, Infinity));
      withoutPause(landmarks.boundNodes(bounds));
      const breaks = (nodes: number[]) => {
        const cost = nodes.reduce((sum, node) => sum + network.costs[node], 0);
        return (
          nodes.some((node) => bounds[node] > cost) ||
          [...first.cuts, ...landmarks.cuts].some(
            (cut) => !cut.nodes.some((node) => nodes.includes(node)),
          )
        );
      };
      expect(extractions.find(breaks), `seed ${seed}`).toBeUndefined();
    }
  });

  test('a cut separates the fractional point from every extraction', () => {
    let count = 0;
    for (const { seed, network, extractions } of cases) {
      const { firstNode, owners } = network;
      const point = network.costs.map(
        (_, node) => 1 / (firstNode[owners[node] + 1] - firstNode[owners[node]]),
      );
      for (const { nodes, target } of withoutPause(separate(network, point, seed))) {
        expect(nodes.reduce((sum, node) => sum + point[node], 0)).toBeLessThan(1);
        const breaks = (chosen: number[]) =>
          chosen.some((node) => owners[node] === target) &&
          !chosen.some((node) => nodes.includes(node));
        expect(extractions.find(breaks), `seed ${seed}`).toBeUndefined();
        count++;
      }
    }
    expect(count).toBeGreaterThan(300);
  });
});

test.each([
  [[6, -9, 0], 3],
  [[0.25, 1.5], 0.25],
  [[0.001, 13.51], 0.001],
  [[1, 1 / 3], 0],
  [[0, 0], 0],
])('the unit of the costs %j is %d', (costs, unit) => {
  expect(findUnit(Float64Array.from(costs))).toBe(unit);
});

describe('the deadline', () => {
  const parts = [knottedGraph(3, 40, 0), coverGraph(2, 30, 14), knottedGraph(5, 30, 0)];

  test.each<[string, PricedGraph, Schedule | undefined]>([
    ['a layered graph', layeredGraph(1, MEDIUM), { rounds: [starved, round], flowLimit: 0 }],
    ['several parts', disjointUnion(parts), { ...SCHEDULE, turns: 2 }],
  ])('leaves a valid choice and a true bound at any moment, on %s', async (_, graph, schedule) => {
    const { cost: optimum } = await solve(graph, schedule);
    let proven = false;
    let stops = 0;
    for (let readings = 0; !proven; readings = Math.ceil(1.3 * readings + 1), stops++) {
      let now = 0;
      const deadline = new Deadline(readings * 1e-6, undefined, () => 1e-6 * now++);
      const { choices, cost, lowerBound, optimal } = await solve(graph, schedule, deadline);
      expect(priceOf(graph, choices)).toBe(cost);
      expect(lowerBound).toBeLessThanOrEqual(optimum + 1e-6);
      if (optimal) expect(cost).toBe(optimum);
      proven = optimal;
    }
    expect(stops).toBeGreaterThan(10);
  });

  test('stops HiGHS in the middle of a search, keeps its reports, and lets it start again', async () => {
    // Covering the lines of the affine space of 81 points takes HiGHS hours.
    const program = new Program();
    const third = (a: number, b: number) =>
      [1, 3, 9, 27].reduce(
        (sum, digit) => sum + digit * ((300 - Math.floor(a / digit) - Math.floor(b / digit)) % 3),
        0,
      );
    for (const a of seeds(81)) {
      program.addColumn(1);
      for (const b of seeds(a)) if (third(a, b) < b) program.addRow(1, [a, b, third(a, b)], [], 3);
    }
    const controller = new AbortController();
    let [cost, bound] = [Infinity, -Infinity];
    const last = await solveProgram(
      program,
      { integerCount: 81, unit: 1 },
      new Deadline(Infinity, controller.signal),
      ({ point, lowerBound = bound }) => {
        cost = point?.reduce((sum, value) => sum + value, 0) ?? cost;
        bound = lowerBound;
        if (cost < 81 && bound > 26) controller.abort();
      },
    );
    expect(last).toEqual({ finished: false });
    expect(bound).toBeLessThan(cost);
    const relaxed = await solveProgram(
      program,
      { integerCount: 0, unit: 1 },
      new Deadline(Infinity),
    );
    expect(relaxed.lowerBound).toBeCloseTo(27);
  });
});

test('searches at the same time give the choices that each gives alone', async () => {
  const graphs = seeds(2).map((seed) => coverGraph(seed, 14, 9));
  const schedule = schedules['the program with cycle cuts'];
  const alone = [];
  for (const graph of graphs) alone.push(await solve(graph, schedule));
  expect(await Promise.all(graphs.map((graph) => solve(graph, schedule)))).toEqual(alone);
});
