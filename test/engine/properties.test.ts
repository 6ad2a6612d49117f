import {
  defineDomain,
  type Domain,
  type Implementation,
  type Match,
  NoImplementationError,
  optimize,
  rewrite,
  type Rule,
  term,
  type Term,
} from 'eggwright';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { EGraph } from '../../src/egraph/egraph.js';
import { pruneRules } from '../../src/saturate/derived-types.js';
import { saturate } from '../../src/saturate/saturate.js';
import { print, Reference, type ReferenceRule, type Tree } from './reference.js';

const COSTS: Record<string, number> = { a: 1, b: 2, f: 3, g: 1, h: 2, task: Infinity };
const MOST_ITERATIONS = 8;

function trees(depth: number, variables: string[], attributes: string[]): fc.Arbitrary<Tree> {
  const attribute = fc.constantFrom(undefined, undefined, 1, ...attributes, ...attributes);
  const node = (components: string[], children: fc.Arbitrary<Tree[]>): fc.Arbitrary<Tree> =>
    fc.record({ component: fc.constantFrom(...components), attribute, children });
  const constant = fc.constantFrom<Tree>(
    ...['a', 'b'].map((component) => ({ component, children: [] })),
  );
  const leaf = fc.oneof(constant, ...[...variables, ...variables].map((name) => fc.constant(name)));
  if (depth === 0) return leaf;
  const child = trees(depth - 1, variables, attributes);
  return fc.oneof(
    leaf,
    { arbitrary: node(['f', 'f', 'g', 'task'], fc.tuple(child)), weight: 3 },
    { arbitrary: node(['h'], fc.tuple(child, child)), weight: 2 },
  );
}

type RandomRule = ReferenceRule & { computed: boolean };

const rules = (guarded: boolean): fc.Arbitrary<RandomRule> =>
  fc
    .constantFrom(1, 1, 2, 2, 3, 6)
    .chain((depth) => trees(depth, ['x', 'y'], ['k']))
    .chain((left) => {
      const bound = (names: string[]) => names.filter((name) => print(left).includes(`?${name}`));
      const variables = bound(['x', 'y']);
      const guard =
        guarded && variables.length > 0
          ? fc.record({
              variable: fc.constantFrom(...variables),
              size: fc.integer({ min: 1, max: 3 }),
            })
          : fc.constant(undefined);
      return fc.record({
        left: fc.constant(left),
        right: fc.constantFrom(0, 1, 2).chain((depth) => trees(depth, variables, bound(['k']))),
        guard: fc.option(guard, { nil: undefined, freq: 2 }),
        computed: fc.boolean(),
      });
    });

const problems = (guarded: boolean) =>
  fc.record({
    start: fc
      .tuple(trees(5, [], []), trees(4, [], []))
      .map((children): Tree => ({ component: 'h', children })),
    rules: fc.array(rules(guarded), { minLength: 2, maxLength: 8, size: 'max' }),
  });

function build(tree: Tree, bindings: Record<string, number> = {}, match?: Match): Term {
  if (typeof tree === 'string') return match!.classes[tree];
  const children = tree.children.map((child) => build(child, bindings, match));
  const { component, attribute } = tree;
  return term(component, children, typeof attribute === 'string' ? bindings[attribute] : attribute);
}

function toRule({ left, right, guard, computed }: RandomRule, number: number): Rule<number> {
  const produces = Object.keys(COSTS).filter((name) =>
    new RegExp(`\\b${name}\\b`).test(print(right)),
  );
  return rewrite<number>(
    `rule-${number}`,
    print(left),
    computed ? (bindings, match) => build(right, bindings, match) : print(right),
    { when: guard && ((sizes) => sizes[guard.variable] <= guard.size), produces },
  );
}

/** The analysis is the size of a class's smallest term, which unions keep lowering. */
function toDomain(random: RandomRule[]): Domain<number> {
  const components = Object.entries(COSTS).map(([name, cost]) => [
    name,
    cost === Infinity ? { interface: true } : { cost: () => cost },
  ]);
  return defineDomain<number>({
    components: Object.fromEntries(components),
    analysis: {
      make: ({ inputs }) => inputs.reduce((sum, size) => sum + size, 1),
      merge: Math.min,
    },
    rules: random.map(toRule),
  });
}

function runReference(start: Tree, random: RandomRule[]) {
  const reference = new Reference();
  const root = reference.add(start);
  reference.rebuild();
  let iterations = 0;
  let changed: boolean | undefined = true;
  while (changed && iterations < MOST_ITERATIONS) {
    changed = reference.step(random, 400);
    if (changed !== undefined) iterations++;
  }
  return { reference, root: reference.find(root), iterations, saturated: changed === false };
}

/** Saturates with pruning, and checks that the e-graph and its data are the reference's. */
function expectSameEGraph(
  start: Tree,
  random: RandomRule[],
  reference: Reference,
  iterations: number,
) {
  const domain = toDomain(random);
  return EGraph.with(domain, async (egraph) => {
    egraph.add([build(start)]);
    const { live } = pruneRules(domain.rules, egraph.components());
    const limits = {
      clock: () => 0,
      deadline: 1,
      nodes: 1e5,
      bytes: Infinity,
      iterations,
      signal: undefined,
    };
    const saturation = await saturate(egraph, live, { limits });

    const smallest = reference.cheapest(() => 1);
    const size = { classes: smallest.size, nodes: reference.nodes.length };
    expect(egraph.size()).toEqual(size);
    const ids = egraph.add([...smallest.values()].map((one) => one.term));
    const ours = new Map([...smallest.keys()].map((id, at) => [id, ids[at]]));
    const nodes = reference.nodes.map(({ component, attribute, children }) =>
      term(
        component,
        children.map((child) => smallest.get(child)!.term),
        attribute,
      ),
    );
    expect(egraph.add(nodes)).toEqual(reference.nodes.map(({ id }) => ours.get(id)));
    expect(new Set(ids).size).toBe(size.classes);
    expect(egraph.size()).toEqual(size);
    expect(ids.map((id) => egraph.data(id))).toEqual(
      [...smallest.values()].map(({ cost }) => cost),
    );
    return saturation;
  });
}

const treeCost = ({ cost, children }: Implementation): number =>
  children.reduce((sum, child) => sum + treeCost(child), cost);

describe('on random rule sets, against a naive e-graph', () => {
  it('builds the same e-graph in the same number of iterations', async () => {
    let long = 0;
    await fc.assert(
      fc.asyncProperty(problems(false), async ({ start, rules }) => {
        const { reference, iterations, saturated } = runReference(start, rules);
        if (iterations > 3) long++;
        const { stopReason } = await expectSameEGraph(start, rules, reference, iterations);
        expect(stopReason).toBe(saturated ? 'saturated' : 'iteration-limit');
      }),
      { seed: 1, numRuns: 500 },
    );
    expect(long).toBeGreaterThan(50);
  });

  it('reaches the same fixed point under conditions on changing data', async () => {
    await fc.assert(
      fc.asyncProperty(problems(true), async ({ start, rules }) => {
        const { reference, saturated } = runReference(start, rules);
        fc.pre(saturated);
        const { stopReason } = await expectSameEGraph(start, rules, reference, 100);
        expect(stopReason).toBe('saturated');
      }),
      { seed: 2, numRuns: 800 },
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
