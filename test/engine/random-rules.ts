// Seeded random rule sets, in the form that both the engine and the naive e-graph take.
import {
  defineDomain,
  type Domain,
  type Match,
  rewrite,
  type Rule,
  term,
  type Term,
} from 'eggwright';
import fc from 'fast-check';
import { print, Reference, type ReferenceRule, type Tree } from './reference.js';

export const COSTS: Record<string, number> = { a: 1, b: 2, f: 3, g: 1, h: 2, task: Infinity };
const MOST_ITERATIONS = 8;

export function trees(
  depth: number,
  variables: string[],
  attributes: string[],
): fc.Arbitrary<Tree> {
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

export type RandomRule = ReferenceRule & { computed: boolean };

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

export const problems = (guarded: boolean) =>
  fc.record({
    start: fc
      .tuple(trees(5, [], []), trees(4, [], []))
      .map((children): Tree => ({ component: 'h', children })),
    rules: fc.array(rules(guarded), { minLength: 2, maxLength: 8, size: 'max' }),
  });

/** Rules with several clauses, which may form cycles, and with built-in guards or else subsumption. */
export const richProblems = (feature: 'guards' | 'subsumption') => {
  const names = ['x', 'y', 'z', 'c0', 'c1', 'c2'];
  const clause = fc
    .constantFrom(1, 1, 1, 2)
    .chain((depth) => trees(depth, [...names, 'x', 'y'], ['k']))
    .filter((tree) => typeof tree !== 'string');
  const rule = fc.array(clause, { minLength: 1, maxLength: 3 }).chain(([left, ...others]) => {
    const text = [left, ...others].map(print).join();
    const variables = ['c0', ...names.filter((name) => text.includes(`?${name}`))];
    const variable = fc.constantFrom(...variables);
    const sometimes = <Value>(wanted: string, values: fc.Arbitrary<Value>) =>
      feature === wanted ? fc.option(values, { nil: undefined, freq: 2 }) : fc.constant(undefined);
    return fc.record({
      left: fc.constant(left),
      others: fc.constant(others),
      right: fc
        .constantFrom(0, 1, 1, 2)
        .chain((depth) => trees(depth, variables, text.includes('?k') ? ['k'] : [])),
      known: sometimes(
        'guards',
        fc.oneof(
          fc.tuple(fc.constant('symbol'), variable),
          fc.tuple(fc.constant('different-symbols'), variable, variable),
        ),
      ),
      subsume: sometimes('subsumption', fc.constantFrom(true, 'matching', 'extraction')),
      computed: fc.boolean(),
    });
  });
  return fc.record({
    start: problems(false).map(({ start }) => start),
    rules: fc.array(feature === 'guards' ? fc.oneof(rule, rule, rules(true)) : rule, {
      minLength: 3,
      maxLength: 8,
      size: 'max',
    }) as fc.Arbitrary<RandomRule[]>,
  });
};

export function build(tree: Tree, bindings: Record<string, number> = {}, match?: Match): Term {
  if (typeof tree === 'string') return match!.classes[tree];
  const children = tree.children.map((child) => build(child, bindings, match));
  const { component, attribute } = tree;
  return term(component, children, typeof attribute === 'string' ? bindings[attribute] : attribute);
}

function toRule(rule: RandomRule, number: number): Rule<number> {
  const { left, others, right, guard, known, subsume, computed } = rule;
  const produces = Object.keys(COSTS).filter((name) =>
    new RegExp(`\\b${name}\\b`).test(print(right)),
  );
  const clauses = (...all: Tree[]) =>
    others ? all.map((tree, at) => `?c${at} = ${print(tree)}`).join(', ') : print(all[0]);
  const when = known
    ? `(${known.join(' ?')})`
    : guard && ((sizes: Record<string, number>) => sizes[guard.variable] <= guard.size);
  return rewrite<number>(
    `rule-${number}`,
    clauses(left, ...(others ?? [])),
    computed ? (bindings, match) => build(right, bindings, match) : clauses(right),
    { when, produces, subsume },
  );
}

/** The analysis is the size of a class's smallest term, which unions keep lowering. */
export function toDomain(random: RandomRule[]): Domain<number> {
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

export function runReference(start: Tree, random: RandomRule[]) {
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
