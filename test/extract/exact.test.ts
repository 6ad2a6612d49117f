import { describe, expect, test } from 'vitest';
import { Deadline } from '../../src/extract/deadline.js';
import { extractExactly, type Round, type Schedule } from '../../src/extract/exact.js';
import { Frontier } from '../../src/extract/frontier.js';
import type { PricedGraph } from '../../src/extract/graph.js';
import { extract } from '../../src/extract/index.js';
import { toNetwork } from '../../src/extract/network.js';
import { presolve, unreduced } from '../../src/extract/presolve.js';
import { Relaxation } from '../../src/extract/relaxation.js';
import { layeredGraph, tangledGraph } from './graphs.js';
import { exhaustiveOptimum, priceOf } from './oracle.js';

const seeds = (count: number) => Array.from({ length: count }, (_, seed) => seed);
const SMALL = { inputs: 2, results: 2, layouts: 3, conversions: 2, variants: 3, decades: 0 };
const MEDIUM = { inputs: 3, results: 7, layouts: 8, conversions: 3, variants: 8, decades: 1 };

const families: Record<string, (seed: number) => PricedGraph> = {
  acyclic: (seed) => tangledGraph(seed, { classes: 12, cyclic: false, leastCost: 0 }),
  cyclic: (seed) => tangledGraph(seed, { classes: 10, cyclic: true, leastCost: 0 }),
  negative: (seed) => tangledGraph(seed, { classes: 8, cyclic: true, leastCost: -6 }),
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
};

async function solve(graph: PricedGraph, schedule?: Schedule, deadline = new Deadline(Infinity)) {
  const start = await extract(graph, { extractor: 'tree' });
  return extractExactly(toNetwork(graph), start, deadline, schedule);
}

describe.each(Object.entries(families))('on %s graphs', (_, generate) => {
  const cases = seeds(70)
    .map((seed) => ({ seed, graph: generate(seed) }))
    .map((entry) => ({ ...entry, optimum: exhaustiveOptimum(entry.graph) }))
    .filter(({ optimum }) => optimum < Infinity);

  test.each(Object.entries(schedules))('%s equals exhaustive search', async (_, schedule) => {
    expect(cases.length).toBeGreaterThan(30);
    for (const { seed, graph, optimum } of cases) {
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
    for (const { seed, graph, optimum } of cases) {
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

  test.each(seeds(12))(
    'every sweep brackets the optimum of the flow program, seed %i',
    async (seed) => {
      const { graph, optimum } = await solved(seed);
      const { network, offset } = presolve(unreduced(toNetwork(graph)))!;
      const relaxation = new Relaxation(network);
      for (let step = 0; step < 10; step++) relaxation.step();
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

  test('a deadline at any moment leaves a valid choice and a true bound', async () => {
    const { graph, optimum } = await solved(1);
    const schedule = { rounds: [starved, round], flowLimit: 0 };
    const proofs = new Set<boolean>();
    for (let readings = 0; readings < 3000; readings = Math.ceil(1.3 * readings + 1)) {
      let now = 0;
      const deadline = new Deadline(readings * 1e-6, undefined, () => 1e-6 * now++);
      const { choices, cost, lowerBound, optimal } = await solve(graph, schedule, deadline);
      expect(priceOf(graph, choices)).toBe(cost);
      expect(lowerBound).toBeLessThanOrEqual(optimum + 1e-6);
      if (optimal) expect(cost).toBe(optimum);
      proofs.add(optimal);
    }
    expect([...proofs]).toEqual([false, true]);
  });
});
