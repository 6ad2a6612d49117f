import {
  analyses,
  combine,
  defineDomain,
  EGraph,
  foldNumbers,
  formatTerm,
  optimize,
  parseRules,
  rewrite,
  term,
} from 'eggwright';
import { expect, it } from 'vitest';

const otherComponents = { cost: () => 1 };

it.each([
  ['', '(f x)', true, true],
  ['subsume', '(big (big x))', false, false],
  ['subsume matching', '(f x)', false, false],
  ['subsume extraction', '(late x)', true, true],
  ['if (symbol ?a) subsume extraction', '(late x)', true, true],
  ['subsume if (constant ?a)', '(f x)', true, true],
])('a rule that ends in "%s"', async (words, answer, isMatchedLater, optimal) => {
  const domain = parseRules(`
    cost late 1.5
    phase first
    (f ?a) => (big (big ?a)) ${words}
    phase second
    (f ?a) => (late ?a)`);
  const result = await optimize(domain, '(f x)', { schedule: { phases: ['first', 'second'] } });
  expect(formatTerm(result.implementation)).toBe(answer);
  expect([result.report.rules[1].nodes > 0, result.optimal]).toEqual([isMatchedLater, optimal]);
});

it('reads the word as a symbol where a pattern is due', async () => {
  const domain = parseRules('(f ?a) => subsume\n?x = (g ?a) => ?x = subsume');
  const { implementation } = await optimize(domain, '(h (f x) (g x))');
  expect(formatTerm(implementation)).toBe('(h subsume subsume)');
});

it('keeps a node subsumed when congruence finds it a twin, or it is added again', async () => {
  for (const [one, other] of ['ab', 'ba']) {
    const egraph = await EGraph.create();
    egraph.add('(f a)');
    egraph.add('(f b)');
    egraph.subsume(`(f ${one})`);
    expect(egraph.search('(f ?x)').map(({ classes }) => classes.x)).toEqual([egraph.lookup(other)]);
    egraph.union('a', 'b');
    egraph.add('(f a)');
    expect(egraph.search('(f ?x)')).toEqual([]);
    const nodes = Object.values(egraph.serialize().nodes);
    expect(nodes.filter(({ subsumed }) => subsumed).map(({ op }) => op)).toEqual(['f']);
    await expect(egraph.extract('(f a)')).rejects.toThrow('"f" is subsumed, with no other term');
    egraph.dispose();
  }
});

it('a computed rule subsumes only where it gave a term', async () => {
  const wrap = rewrite(
    'wrap',
    '(f[?n] ?x)',
    ({ n }, { classes }) => (n === 1 ? term('g', [term('g', [classes.x])]) : []),
    {
      produces: ['g'],
      subsume: true,
    },
  );
  const result = await optimize(
    defineDomain({ otherComponents, rules: [wrap] }),
    '(f[1] (f[2] x))',
  );
  expect(formatTerm(result.implementation)).toBe('(g (g (f[2] x)))');
});

const LAWS = `
  (+ ?a ?b) => (+ ?b ?a)
  (+ ?a ?b) => (+ (- ?a 1) (+ ?b 1))`;

it('folding that subsumes ends a search that would write a constant in ever more ways', async () => {
  const run = (fold: string) =>
    optimize(parseRules(fold + LAWS), '(f (+ 2 3))', { iterationLimit: 5, explain: true });
  expect((await run('fold numbers')).stopReason).toBe('iteration-limit');
  const result = await run('fold numbers subsume');
  expect([result.stopReason, formatTerm(result.implementation)]).toEqual(['saturated', '(f 5)']);
  expect([...result.explain()].map(({ rule }) => rule)).toEqual(['fold']);
});

it('an analysis subsumes a node whose class learns later, also within others', async () => {
  const value = foldNumbers({ subsume: 'extraction' });
  const make = (name: string, analysis: never) =>
    defineDomain({
      name,
      otherComponents,
      components: { number: { cost: () => 100 } },
      analysis,
      rules: [rewrite('know', 'two', '2')],
    });
  const alone = make('alone', value as never);
  const several = make('several', analyses({ value }) as never);
  for (const domain of [alone, several]) {
    const { implementation } = await optimize(domain, '(* two two)');
    expect(formatTerm(implementation)).toBe('4');
  }
  const joint = combine(alone, defineDomain({ name: 'other', rules: [] }));
  const { implementation } = await optimize(joint, '(alone.* alone.two alone.two)');
  expect(formatTerm(implementation)).toBe('4');
});

it.each([
  [() => parseRules('(f ?a) <=> (g ?a) subsume'), /1:1.*both ways cannot subsume/],
  [() => parseRules('?a => (g ?a) subsume'), /1:1.*matches a whole class/],
  [() => parseRules('fold numbers subsume all'), /expected "fold numbers"/],
  [() => rewrite('r', '(f ?a)', '?a', { subsume: 'both' as never }), /and not both/],
])('refuses misuse %#', (misuse, message) => {
  expect(misuse).toThrow(message);
});
