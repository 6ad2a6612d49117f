// The engine's optimum against the paper's BasicSearch, which lists every graph.
import { NoImplementationError, optimize } from 'eggwright';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { COSTS, problems, type RandomRule, toDomain, trees } from './random-rules.js';
import { print, type Tree } from './reference.js';
import { expand } from './rewriting.js';

/** Equal subterms are one node. */
function sharedCost(tree: Tree): number {
  const nodes = new Map<string, number>();
  const visit = (node: Tree) => {
    if (typeof node === 'string') return;
    nodes.set(print(node), COSTS[node.component]);
    node.children.forEach(visit);
  };
  visit(tree);
  return [...nodes.values()].reduce((sum, cost) => sum + cost);
}

async function optimum(start: Tree, rules: RandomRule[]) {
  try {
    const { cost, optimal, stopReason } = await optimize(toDomain(rules), print(start), {
      nodeLimit: 3000,
    });
    fc.pre(stopReason === 'saturated');
    expect(optimal).toBe(true);
    return cost;
  } catch (error) {
    if (!(error instanceof NoImplementationError)) throw error;
    fc.pre(!error.message.includes('stopped early'));
    return Infinity;
  }
}

async function compare(start: Tree, rules: RandomRule[]) {
  const graphs = expand(start, rules, 300);
  fc.pre(graphs !== undefined);
  const basic = Math.min(...graphs!.map(sharedCost));
  return { ours: await optimum(start, rules), basic, improves: basic < sharedCost(start) };
}

it('never costs more', async () => {
  let improved = 0;
  await fc.assert(
    fc.asyncProperty(problems(false), async ({ start, rules }) => {
      const { ours, basic, improves } = await compare(start, rules);
      expect(ours).toBeLessThanOrEqual(basic);
      improved += Number(improves);
    }),
    { seed: 11, numRuns: 400 },
  );
  expect(improved).toBeGreaterThan(50);
});

it('costs the same when every rule is two-way', async () => {
  // With no attributes, and the same variables on both sides, a rule can be turned round.
  const bare = (tree: Tree): Tree =>
    typeof tree === 'string'
      ? tree
      : { component: tree.component, children: tree.children.map(bare) };
  const variables = (tree: Tree) => [...new Set(print(tree).match(/\?\w/g))].sort().join();
  const side = fc.constantFrom(1, 1, 2).chain((depth) => trees(depth, ['x', 'y'], []).map(bare));
  const pair = fc
    .tuple(side, side)
    .filter(
      (sides) =>
        sides.every((each) => typeof each !== 'string') &&
        variables(sides[0]) === variables(sides[1]),
    );
  const start = fc
    .tuple(trees(3, [], []), trees(2, [], []))
    .map((children) => bare({ component: 'h', children }));
  let improved = 0;
  await fc.assert(
    fc.asyncProperty(start, fc.array(pair, { minLength: 2, maxLength: 4 }), async (tree, pairs) => {
      const rules = pairs.flatMap(([left, right]) => [
        { left, right, computed: false },
        { left: right, right: left, computed: false },
      ]);
      const { ours, basic, improves } = await compare(tree, rules);
      expect(ours).toBe(basic);
      improved += Number(improves);
    }),
    { seed: 12, numRuns: 250 },
  );
  expect(improved).toBeGreaterThan(25);
});
