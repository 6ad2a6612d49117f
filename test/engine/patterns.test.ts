// Multi-patterns, and AOG's and, or and rest patterns.
import {
  defineDomain,
  EGraph,
  formatTerm,
  optimize,
  rewrite,
  rewriteBothWays,
  type Rule,
  term,
} from 'eggwright';
import { describe, expect, it } from 'vitest';

const domainOf = (...rules: (Rule | Rule[])[]) =>
  defineDomain<unknown>({ rules, otherComponents: { cost: () => 1 } });

async function saturated(start: string, ...rules: (Rule | Rule[])[]) {
  const egraph = await EGraph.create(domainOf(...rules));
  egraph.add(start);
  expect((await egraph.saturate()).stopReason).toBe('saturated');
  return egraph;
}

describe('a multi-pattern', () => {
  const clauses = '?s = (sin ?x), ?c = (cos ?x)';
  const fuse = rewrite('fuse', clauses, '?s = (first (sincos ?x)), ?c = (second (sincos ?x))');
  const computed = rewrite(
    'fuse',
    clauses,
    (_, { classes }) => {
      const both = term('sincos', [classes.x]);
      return [term('first', [both]), { of: classes.c, is: term('second', [both]) }];
    },
    { produces: ['first', 'second', 'sincos'] },
  );

  it.each([fuse, computed])('spans two consumers of one input, and saturates', async (rule) => {
    const costs = { sin: 10, cos: 10, sincos: 12 };
    const components = Object.fromEntries(
      Object.entries(costs).map(([name, cost]) => [name, { cost: () => cost }]),
    );
    const domain = defineDomain<unknown>({
      components,
      otherComponents: { cost: () => 0 },
      rules: [rule],
    });
    const { implementation, cost, stopReason } = await optimize(
      domain,
      '(all (sin a) (cos a) (cos b))',
    );
    expect([formatTerm(implementation), cost, stopReason]).toEqual([
      '(let $1 (sincos a) (all (first $1) (second $1) (cos b)))',
      22,
      'saturated',
    ]);
  });

  it('matches once its second clause appears, or its inputs are united', async () => {
    const late = await saturated(
      '(all (sin a) (k (k2 a)) (cos b))',
      fuse,
      rewrite('one', '(k (k2 ?x))', '(k3 ?x)'),
      rewrite('two', '(k3 ?x)', '(cos ?x)'),
    );
    expect(late.areEqual('(k (k2 a))', '(second (sincos a))')).toBe(true);
    const united = await saturated('(all (sin a) (cos b))', fuse);
    expect(united.lookup('(sincos a)')).toBeUndefined();
    united.union('a', 'b');
    await united.saturate();
    expect(united.areEqual('(cos b)', '(second (sincos a))')).toBe(true);
  });

  it('may have clauses that share nothing', async () => {
    const egraph = await saturated(
      '(all (f a) (f b) (g c))',
      rewrite('pairs', '?x = (f ?a), ?y = (g ?b)', '?x = (h ?a ?b)'),
    );
    expect(egraph.search('(h ?a c)')).toHaveLength(2);
  });
});

it('?or matches either pattern', async () => {
  const egraph = await saturated(
    '(all (+ a 0) (* 1 b) (+ c 1))',
    rewrite('unit', '(?or (+ ?x 0) (* (?or 1 one) ?x))', '?x'),
  );
  expect(
    ['(+ a 0)', '(* 1 b)', '(+ c 1)'].map((text, at) => egraph.areEqual(text, 'abc'[at])),
  ).toEqual([true, true, false]);
});

it('?and matches both in one class, and names a subterm', async () => {
  const rules = [
    rewrite('both', '(f (?and ?whole (g ?x) (h ?y)))', '(seen ?whole ?x ?y)'),
    rewrite('meet', '(g a)', '(h b)'),
  ];
  const egraph = await saturated('(all (f (g a)) (f (g c)))', ...rules);
  expect(egraph.search('(seen ?all...)')).toHaveLength(1);
  expect(egraph.areEqual('(f (g a))', '(seen (h b) a b)')).toBe(true);
});

describe('a rest pattern', () => {
  it('matches any number of operands, anywhere among them', async () => {
    const flatten = rewrite(
      'flatten',
      '(sum ?before... (sum ?inner...) ?after...)',
      '(sum ?before... ?inner... ?after...)',
    );
    const egraph = await saturated('(sum a (sum b (sum) (sum c d)) e)', flatten);
    expect(egraph.areEqual('(sum a (sum b (sum) (sum c d)) e)', '(sum a b c d e)')).toBe(true);
  });

  it('that could divide a node in too many ways is refused, and does not outrun the limits', async () => {
    const rule = rewrite('drop', '(sum ?before... 0 ?after...)', '(sum ?before... ?after...)');
    await expect(saturated(`(sum 0 ${'x '.repeat(5000)})`, rule)).rejects.toThrow(
      'rule "drop": its lists can divide a node of 5001 operands',
    );
  });

  it('must be the same list where it repeats', async () => {
    const egraph = await saturated(
      '(all (= (f a b) (f a b)) (= (f a) (f a b)))',
      rewrite('same', '(= (f ?xs...) (f ?xs...))', 'yes'),
    );
    expect(egraph.classes().find(({ id }) => id === egraph.lookup('yes'))!.nodes).toHaveLength(2);
  });

  it('gives callbacks its classes and their data', async () => {
    const reverse = rewrite<number, { xs: number[] }>(
      'reverse',
      '(list ?xs...)',
      (_, { lists }) => term('list', lists.xs.toReversed()),
      {
        produces: ['list'],
        when: ({ xs }) => xs.every((operands) => operands === 0),
      },
    );
    const domain = defineDomain<number>({
      rules: [reverse],
      otherComponents: { cost: () => 1 },
      analysis: { make: ({ inputs }) => inputs.length },
    });
    const egraph = await EGraph.create(domain);
    egraph.add('(list (list a b c) d)');
    await egraph.saturate();
    expect([egraph.areEqual('(list a b c)', '(list c b a)'), egraph.search('(list d ?x)')]).toEqual(
      [true, []],
    );
  });
});

it('a two-way rule runs both ways', async () => {
  const egraph = await saturated(
    '(all (twice a) (+ b b))',
    rewriteBothWays('double', '(twice ?x)', '(+ ?x ?x)'),
  );
  expect([
    egraph.areEqual('(twice a)', '(+ a a)'),
    egraph.areEqual('(twice b)', '(+ b b)'),
  ]).toEqual([true, true]);
});

it.each([
  ['(?or (f ?x) (g ?y))', '?x', '1:1: rule "r": ?x is not bound'],
  ['(f ?x)', '(?or ?x a)', '1:2: rule "r": ?or can only match'],
  ['(f ?x...)', '(g ?x)', 'cannot stand for both a class and a list of operands'],
  ['?x...', 'a', 'only among the operands'],
  ['?x = (f ?a), (g ?a)', '?a', '1:14: rule "r": expected ?name = pattern'],
  ['?x = (f ?a)', '?y = ?a', '?y is not bound'],
  [`(f ${'(?or a b) '.repeat(9)})`, 'a', 'more than 256 alternatives'],
])('%s => %s is refused', (left, right, message) => {
  expect(() => rewrite('r', left, right)).toThrow(message);
});

it('a rule that loses a variable cannot be two-way', () => {
  expect(() => rewriteBothWays('r', '(f ?x ?y)', '?x')).toThrow(
    '1:7: rule "r", from right to left: ?y is not bound',
  );
});
