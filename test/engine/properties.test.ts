import {
  backoff,
  EGraph,
  type Implementation,
  NoImplementationError,
  optimize,
  type SaturateOptions,
  term,
} from 'eggwright';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { build, COSTS, problems, type RandomRule, runReference, toDomain } from './random-rules.js';
import { print, type Reference, type Tree } from './reference.js';

/** Saturates, and checks that the e-graph and its data are the reference's. */
async function expectSameEGraph(
  start: Tree,
  random: RandomRule[],
  reference: Reference,
  options: SaturateOptions,
) {
  const egraph = await EGraph.create(toDomain(random));
  egraph.add(build(start));
  const saturation = await egraph.saturate({ timeLimit: Infinity, ...options });

  const smallest = reference.cheapest(() => 1);
  expect(egraph.size).toEqual({ classes: smallest.size, nodes: reference.nodes.length });
  const ours = new Map([...smallest].map(([id, one]) => [id, egraph.lookup(one.term)]));
  expect(new Set(ours.values()).size).toBe(smallest.size);
  for (const { component, attribute, children, id } of reference.nodes) {
    const node = term(
      component,
      children.map((child) => smallest.get(child)!.term),
      attribute,
    );
    expect(egraph.lookup(node) ?? 'absent').toBe(ours.get(id));
    expect(egraph.data(node)).toBe(smallest.get(id)!.cost);
  }
  egraph.dispose();
  return saturation;
}

const HELD_BACK = {
  scheduler: backoff({ matchLimit: 1, banLength: 2 }),
  iterationLimit: 30,
  nodeLimit: 2000,
};

const WAYS: SaturateOptions[] = [
  {},
  { pruning: false },
  { incremental: false },
  { pruning: false, incremental: false },
];

const treeCost = ({ cost, children }: Implementation): number =>
  children.reduce((sum, child) => sum + treeCost(child), cost);

describe('on random rule sets, against a naive e-graph', () => {
  it('builds the same e-graph in the same number of iterations', async () => {
    let long = 0;
    await fc.assert(
      fc.asyncProperty(problems(false), async ({ start, rules }) => {
        const { reference, iterations, saturated } = runReference(start, rules);
        if (iterations > 3) long++;
        const { stopReason } = await expectSameEGraph(start, rules, reference, {
          iterationLimit: iterations,
        });
        expect(stopReason).toBe(saturated ? 'saturated' : 'iteration-limit');
      }),
      { seed: 1, numRuns: 500 },
    );
    expect(long).toBeGreaterThan(50);
  });

  it('reaches the same fixed point under conditions on changing data, however it searches', async () => {
    let pruned = 0;
    await fc.assert(
      fc.asyncProperty(problems(true), async ({ start, rules }) => {
        const { reference, saturated } = runReference(start, rules);
        fc.pre(saturated);
        for (const way of WAYS) {
          const { stopReason, report } = await expectSameEGraph(start, rules, reference, way);
          expect(stopReason).toBe('saturated');
          pruned += report.prunedRules.length;
        }
        // A rule that is held back may be the one that ends another's growth.
        const probe = await EGraph.create(toDomain(rules));
        probe.add(build(start));
        const { stopReason } = await probe.saturate(HELD_BACK);
        probe.dispose();
        if (stopReason === 'saturated') await expectSameEGraph(start, rules, reference, HELD_BACK);
      }),
      { seed: 2, numRuns: 500 },
    );
    expect(pruned).toBeGreaterThan(500);
  });

  it('finds the same optimal cost however it searches', async () => {
    await fc.assert(
      fc.asyncProperty(problems(true), async ({ start, rules }) => {
        fc.pre(runReference(start, rules).saturated);
        const costs = new Set();
        for (const way of WAYS) {
          const result = await optimize(toDomain(rules), print(start), way).catch((error) => {
            if (!(error instanceof NoImplementationError)) throw error;
          });
          expect(result?.optimal).not.toBe(false);
          costs.add(result?.cost);
        }
        expect(costs.size).toBe(1);
      }),
      { seed: 4, numRuns: 200 },
    );
  });

  it('extracts the same tree cost, or agrees that there is no implementation', async () => {
    await fc.assert(
      fc.asyncProperty(problems(true), async ({ start, rules }) => {
        const { reference, root, saturated } = runReference(start, rules);
        fc.pre(saturated);
        const best = reference.cheapest((component) => COSTS[component]).get(root);
        const result = optimize(toDomain(rules), print(start), {
          extractor: 'tree',
          timeLimit: Infinity,
        });
        if (best) expect(treeCost((await result).implementation)).toBe(best.cost);
        else await expect(result).rejects.toThrow(NoImplementationError);
      }),
      { seed: 3, numRuns: 300 },
    );
  });
});
