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
import {
  build,
  COSTS,
  problems,
  type RandomRule,
  richProblems,
  runReference,
  toDomain,
} from './random-rules.js';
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
  // What egg holds, which is all that extraction sees.
  const spell = (id: unknown, component: string, attribute: unknown, rest: unknown[]) =>
    JSON.stringify([id, component, attribute, rest]);
  const held = egraph.classes().flatMap(({ id, nodes }) =>
    nodes.map(({ component, attribute, children, subsumed }) => {
      const from = ['matching', 'extraction'].map((it) => subsumed === true || subsumed === it);
      return spell(id, component, attribute, [children, from]);
    }),
  );
  const wanted = reference.nodes.map(({ id, component, attribute, children, ...from }) =>
    spell(ours.get(id), component, attribute, [
      children.map((child) => ours.get(child)),
      [!!from.matching, !!from.extraction],
    ]),
  );
  expect(held.sort()).toEqual(wanted.sort());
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

  it('does so with multi-patterns and built-in guards, under every scheduler', async () => {
    const oneRuleAtATime = () => ({
      matchLimit: (rule: string, iteration: number) =>
        Number(rule.split('-')[1]) === iteration % 8 ? Infinity : 0,
    });
    let joins = 0;
    await fc.assert(
      fc.asyncProperty(richProblems('guards'), async ({ start, rules }) => {
        const { reference, saturated } = runReference(start, rules);
        fc.pre(saturated);
        const { report } = await expectSameEGraph(start, rules, reference, {});
        joins += report.rules.filter(({ unions }, at) => unions && rules[at].others?.[0]).length;
        await expectSameEGraph(start, rules, reference, { incremental: false });
        for (const scheduler of ['backoff', HELD_BACK.scheduler, oneRuleAtATime] as const) {
          const options = { scheduler, iterationLimit: 100, nodeLimit: 2000 };
          const probe = await EGraph.create(toDomain(rules));
          probe.add(build(start));
          const { stopReason } = await probe.saturate(options);
          probe.dispose();
          if (stopReason === 'saturated') await expectSameEGraph(start, rules, reference, options);
        }
      }),
      { seed: 5, numRuns: 400 },
    );
    expect(joins).toBeGreaterThan(50);
  });

  it('subsumes the same nodes in each iteration', async () => {
    let subsumed = 0;
    await fc.assert(
      fc.asyncProperty(richProblems('subsumption'), async ({ start, rules }) => {
        const { reference, iterations } = runReference(start, rules);
        subsumed += reference.nodes.filter(({ matching }) => matching).length;
        await expectSameEGraph(start, rules, reference, { iterationLimit: iterations });
      }),
      { seed: 6, numRuns: 400 },
    );
    expect(subsumed).toBeGreaterThan(300);
  });

  it('goes on after each reading and each cut, and gives equal runs equal ids', async () => {
    await fc.assert(
      fc.asyncProperty(richProblems('guards'), async ({ start, rules }) => {
        const { reference, saturated } = runReference(start, rules);
        fc.pre(saturated);
        const run = async () => {
          const egraph = await EGraph.create(toDomain(rules));
          egraph.add(build(start));
          const readings = [];
          for (let room = 1; room < 200; room++) {
            const nodeLimit = egraph.size.nodes + room;
            const { stopReason } = await egraph.saturate({ nodeLimit, timeLimit: Infinity });
            readings.push(egraph.classes());
            if (stopReason === 'saturated') break;
          }
          egraph.dispose();
          return readings;
        };
        const readings = await run();
        expect(await run()).toEqual(readings);
        const nodes = readings.at(-1)!.flatMap(({ nodes }) => nodes);
        expect(nodes).toHaveLength(reference.nodes.length);
      }),
      { seed: 7, numRuns: 150 },
    );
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
