import { expect, test } from 'vitest';
import { Deadline } from '../../src/extract/deadline.js';
import { extractExactly, type Schedule } from '../../src/extract/exact.js';
import { toNetwork } from '../../src/extract/network.js';
import { TreeSolver } from '../../src/extract/tree.js';
import { validate } from '../../src/extract/validate.js';
import { extract, type PricedGraph } from '../../src/index.js';
import { Random } from '../random.js';
import { coverGraph, knottedGraph, tangledGraph } from './graphs.js';
import { allExtractions } from './oracle.js';

const SEEDS = Number(process.env.SEEDS ?? 60);

/** Whole numbers, so that bigints add them exactly. */
const wildCosts: Record<string, (cost: number, random: Random) => number> = {
  'a few huge costs': (cost, random) =>
    random.chance(0.12) ? 10 ** (12 + random.below(29)) : cost,
  'huge costs of both signs': (cost, random) =>
    random.chance(0.15) ? random.pick([-1, 1, 2]) * random.pick([1e15, 1e30, 1e40]) : cost,
  'costs of every magnitude': (cost, random) => cost * 10 ** random.below(41),
};
const shapes = [
  (seed: number) => tangledGraph(seed, { classes: 8, cyclic: true, leastCost: -6 }),
  (seed: number) => tangledGraph(seed, { classes: 9, cyclic: false, leastCost: 0 }),
  (seed: number) => knottedGraph(seed, 6, -4),
  (seed: number) => knottedGraph(seed, 7, 0),
  (seed: number) => coverGraph(seed, 5, 4),
];

const bySchedule = (schedule: Schedule) => (graph: PricedGraph) => {
  const network = toNetwork(graph);
  const start = validate(network, new TreeSolver(network).solve(network.costs).choices);
  return extractExactly(network, start, new Deadline(Infinity), schedule);
};
const extractors = {
  'by default': (graph: PricedGraph) => extract(graph),
  'as a flow': bySchedule({ rounds: [], flowLimit: Infinity }),
  'with cuts': bySchedule({ rounds: [], flowLimit: 0, cutRounds: 20 }),
};

for (const [how, solve] of Object.entries(extractors))
  test.each(Object.entries(wildCosts))(
    `with %s, extraction ${how} equals brute force`,
    async (_, wild) => {
      let checked = 0;
      for (let seed = 0; seed < SEEDS; seed++) {
        const [tame, random] = [shapes[seed % shapes.length](seed), new Random(seed)];
        const graph = { ...tame, costs: tame.costs.map((cost) => Math.round(wild(cost, random))) };
        const all = allExtractions(graph);
        if (all.length === 0) continue;
        const sum = (nodes: number[], of = (cost: number) => cost) =>
          nodes.reduce((total, node) => total + BigInt(of(graph.costs[node])), 0n);
        const { choices, optimal } = await solve(graph);
        const chosen = [...choices].filter((node) => node >= 0);
        const [cost, size] = [sum(chosen), sum(chosen, Math.abs)];
        // A double cannot tell two sums apart that differ by far less than their terms.
        const cheaper = all.filter(
          (it) => (cost - sum(it)) * 10n ** 11n > size + sum(it, Math.abs),
        );
        expect([optimal, cheaper.slice(0, 1)], `seed ${seed}`).toEqual([true, []]);
        checked++;
      }
      expect(checked).toBeGreaterThan(SEEDS / 2);
    },
  );
