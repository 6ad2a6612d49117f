import {
  defineDomain,
  EGraph,
  type ExplanationStep,
  foldNumbers,
  formatTerm,
  NoImplementationError,
  optimize,
  rewrite,
  rewriteBothWays,
  term,
} from 'eggwright';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sumOf, sums } from './domains.js';
import { build, problems, runReference, toDomain } from './random-rules.js';
import { expectChain, toTree } from './rewriting.js';

const otherComponents = { cost: () => 1 };
const told = (steps: Iterable<ExplanationStep>) =>
  [...steps].map(({ rule, direction, term }) => `${rule} ${direction} ${formatTerm(term)}`);

it('every step of every explanation is one application of its rule', async () => {
  let steps = 0;
  await fc.assert(
    fc.asyncProperty(problems(true), async ({ start, rules }) => {
      const { reference, saturated } = runReference(start, rules);
      fc.pre(saturated);
      const egraph = await EGraph.create(toDomain(rules), { explain: true });
      egraph.add(build(start));
      await egraph.saturate();
      const ruleOf = (name: string) => rules[Number(name.split('-')[1])];
      const smallest = reference.cheapest(() => 1);
      const from = reference.nodes.map(({ component, attribute, children }) =>
        term(
          component,
          children.map((child) => smallest.get(child)!.term),
          attribute,
        ),
      );
      reference.nodes.forEach(({ id }, at) => {
        const to = smallest.get(id)!.term;
        steps += expectChain(toTree(from[at]), toTree(to), egraph.explain(from[at], to), ruleOf);
      });
      const result = await egraph.optimize(build(start)).catch(() => undefined);
      if (result)
        steps += expectChain(start, toTree(result.implementation), result.explain(), ruleOf);
      egraph.dispose();
    }),
    { seed: 21, numRuns: 400 },
  );
  expect(steps).toBeGreaterThan(3000);
});

it('leads through subsumed nodes', async () => {
  let steps = 0;
  await fc.assert(
    fc.asyncProperty(problems(false), async ({ start, rules: plain }) => {
      const rules = plain.map((rule) => ({ ...rule, subsume: typeof rule.left !== 'string' }));
      const options = { explain: true, iterationLimit: 4, extractor: 'tree' } as const;
      const result = await optimize(toDomain(rules), build(start), options).catch((error) => {
        if (!(error instanceof NoImplementationError)) throw error;
      });
      const ruleOf = (name: string) => rules[Number(name.split('-')[1])];
      if (result)
        steps += expectChain(start, toTree(result.implementation), result.explain(), ruleOf);
    }),
    { seed: 22, numRuns: 300 },
  );
  expect(steps).toBeGreaterThan(200);
});

it('leads from a specification to its implementation, whose nodes know their rules', async () => {
  const domain = defineDomain({
    otherComponents,
    components: { sort: { interface: true } },
    rules: [
      rewrite('refine', '(sort ?x)', '(quicksort ?x)'),
      rewrite('once', '(quicksort (quicksort ?x))', '(quicksort ?x)'),
    ],
  });
  const result = await optimize(domain, '(sort (sort xs))', { explain: true });
  expect(
    told(result.explain())
      .map((step) => step.split(' ')[0])
      .sort(),
  ).toEqual(['once', 'refine', 'refine']);
  expect(result.implementation.origin).toEqual({ rule: 'refine', iteration: 1 });
  expect(result.implementation.children[0].origin).toBeUndefined();
  expect(() => result.explain(1)).toThrow('no term 1');
  await expect(optimize(domain, '(sort xs)').then((plain) => plain.explain())).rejects.toThrow(
    'explain: true',
  );
});

it('names a two-way rule once, with a direction', async () => {
  const rules = [rewriteBothWays('double', '(twice ?x)', '(+ ?x ?x)')];
  const egraph = await EGraph.create(defineDomain({ otherComponents, rules }), { explain: true });
  egraph.add('(+ a a)');
  await egraph.saturate();
  expect(told(egraph.explain('(+ a a)', '(twice a)'))).toEqual(['double backward (twice a)']);
  expect(told(egraph.explain('(twice a)', '(+ a a)'))).toEqual(['double forward (+ a a)']);
});

it('covers multi-patterns, lists, folding and unions by hand', async () => {
  const rules = [
    rewrite(
      'fuse',
      '?s = (sin ?x), ?c = (cos ?x)',
      '?s = (first (sincos ?x)), ?c = (second (sincos ?x))',
    ),
    rewrite('drop-zero', '(sum ?before... 0 ?after...)', '(sum ?before... ?after...)'),
  ];
  const egraph = await EGraph.create(
    defineDomain({ otherComponents, rules, analysis: foldNumbers() }),
    { explain: true },
  );
  egraph.add('(sum (sin a) (- 2 (+ 1 1)) (cos b))');
  egraph.union('b', 'a', 'given');
  await egraph.saturate();
  expect(
    told(egraph.explain('(sum (sin a) (- 2 (+ 1 1)) (cos b))', '(sum (sin a) (cos b))')).map(
      (step) => step.split(' ')[0],
    ),
  ).toEqual(expect.arrayContaining(['fold', 'fold', 'drop-zero']));
  expect(told(egraph.explain('(- 2 (+ 1 1))', '0'))).toEqual([
    'fold forward (- 2 2)',
    'fold forward 0',
  ]);
  expect(told(egraph.explain('(cos a)', '(second (sincos a))')).at(-1)).toMatch(
    /\(second \(sincos a\)\)$/,
  );
  expect(told(egraph.explain('(cos b)', '(cos a)'))).toEqual(['given forward (cos a)']);
  expect(() => egraph.explain('(sin a)', '(cos a)')).toThrow('not known to be equal');
});

// egg #153 and #340: flattened explanations took gigabytes.
it('gives an explanation of 2^60 steps one step at a time', async () => {
  const tower = (leaf: string) =>
    Array.from({ length: 60 }).reduce((below) => term('+', [below, below]), term(leaf));
  const egraph = await EGraph.create(sums.withRules([rewrite('a-is-b', 'a', 'b')]), {
    explain: true,
  });
  egraph.add(tower('a'));
  await egraph.saturate();
  let count = 0;
  for (const step of egraph.explain(tower('a'), tower('b'))) {
    expect(formatTerm(step.term).length).toBeLessThan(4000);
    if (++count === 1000) break;
  }
  expect(count).toBe(1000);
});

it('explains in a large e-graph, and at a depth of 100,000', async () => {
  const large = await optimize(sums, sumOf(7), { explain: true, extractor: 'tree' });
  const [commute, associate] = [
    {
      left: { component: '+', children: ['a', 'b'] },
      right: { component: '+', children: ['b', 'a'] },
    },
    {
      left: { component: '+', children: ['a', { component: '+', children: ['b', 'c'] }] },
      right: { component: '+', children: [{ component: '+', children: ['a', 'b'] }, 'c'] },
    },
  ];
  expectChain(
    toTree(sumOf(7)),
    toTree(large.implementation),
    large.explain(),
    (name) => ({ commute, associate })[name]!,
  );

  const nest = (leaf: string) => `${'(f '.repeat(100_000)}${leaf}${')'.repeat(100_000)}`;
  const egraph = await EGraph.create(sums.withRules([rewrite('a-is-b', 'a', 'b')]), {
    explain: true,
  });
  egraph.add(nest('a'));
  await egraph.saturate();
  const [step, ...others] = egraph.explain(nest('a'), nest('b'));
  expect([step.path.length, formatTerm(step.term) === nest('b'), others]).toEqual([
    100_000,
    true,
    [],
  ]);
});
