import {
  combine,
  defineDomain,
  EGraph,
  foldNumbers,
  formatTerm,
  optimize,
  rewrite,
  type Rule,
  term,
} from 'eggwright';
import { describe, expect, it } from 'vitest';

const otherComponents = { cost: () => 1 };
const search = async (start: string, ...rules: Rule[]) => {
  const egraph = await EGraph.create(defineDomain<unknown>({ otherComponents, rules }));
  egraph.add(start);
  return { egraph, ...(await egraph.saturate()).report };
};

describe('derived types', () => {
  const refine = rewrite('refine', '(communicate ?x)', '(gather ?x)');
  const lower = rewrite('lower', '(compute ?x)', '(kernel ?x)');
  const fuse = rewrite('fuse', '(kernel (gather ?x))', '(fused ?x)');

  it('keep parts apart where no data flows between them', async () => {
    const { prunedRules, partitions } = await search(
      '(pair (compute a) (communicate b))',
      refine,
      lower,
      fuse,
    );
    expect(prunedRules).toEqual(['fuse']);
    expect(partitions.map(({ components }) => components)).toEqual([
      ['communicate', 'gather'],
      ['compute', 'kernel'],
    ]);
  });

  it('spare a rule the search among operators that are there, but can never nest', async () => {
    const domain = defineDomain({ otherComponents, rules: [refine, lower, fuse] });
    const searches = async (pruning: boolean) =>
      (await optimize(domain, '(pair (compute a) (communicate b))', { pruning })).report.rules[2]
        .searches;
    expect([await searches(true), await searches(false)]).toEqual([0, 1]);
  });

  it('merge them where a rule can span them', async () => {
    const { egraph, prunedRules, partitions } = await search(
      '(compute (communicate b))',
      refine,
      lower,
      fuse,
    );
    expect([prunedRules, partitions.length, egraph.search('(fused b)').length]).toEqual([[], 1, 1]);
  });

  it('carry across a collapsing rule', async () => {
    const start = '(compute (copy (communicate b)))';
    expect((await search(start, refine, lower, fuse)).prunedRules).toEqual(['fuse']);
    const { egraph } = await search(
      start,
      refine,
      lower,
      fuse,
      rewrite('elide', '(copy ?x)', '?x'),
    );
    expect(egraph.areEqual(start, '(fused b)')).toBe(true);
  });

  it('follow parts that meet in a shared node', async () => {
    const rules = [
      rewrite('left', '(p ?x)', '(common ?x)'),
      rewrite('right', '(q ?x)', '(common ?x)'),
      rewrite('across', '(f (q ?x))', 'met'),
    ];
    const { egraph } = await search('(pair (f (p a)) (q a))', ...rules);
    expect(egraph.areEqual('(f (p a))', 'met')).toBe(true);
  });

  it('settle for thousands of rules in the worst order', async () => {
    const chain = Array.from({ length: 3000 }, (_, n) =>
      rewrite(`step-${n}`, `(f${2999 - n} ?x)`, `(f${3000 - n} ?x)`),
    );
    const { report } = await optimize(defineDomain({ otherComponents, rules: chain }), '(f1 a)', {
      iterationLimit: 2,
    });
    expect(report.prunedRules).toEqual(['step-2999']);
  });

  it('let a saturated partition sleep', async () => {
    const count = rewrite('count', '(down (s ?n))', '(down ?n)');
    const { partitions, rules, iterations } = await search(
      `(pair (compute a) (down ${'(s '.repeat(30)}z${')'.repeat(30)}))`,
      lower,
      count,
    );
    expect(partitions.map(({ slept }) => iterations - slept)).toEqual([1, 31]);
    expect(rules.map(({ searches }) => searches)).toEqual([1, 31]);
  });
});

describe('incremental matching', () => {
  it('looks only where something changed', async () => {
    const domain = defineDomain({
      otherComponents,
      rules: [rewrite('count', '(down (s ?n))', '(down ?n)')],
    });
    const matches = async (incremental: boolean) =>
      (await optimize(domain, `(down ${'(s '.repeat(30)}z${')'.repeat(30)})`, { incremental }))
        .report.rules[0].matches;
    expect([await matches(true), await matches(false)]).toEqual([30, (30 * 31) / 2 + 30]);
  });
});

describe('combine', () => {
  const tried: unknown[] = [];
  const numbers = defineDomain({
    name: 'numbers',
    otherComponents,
    analysis: foldNumbers(),
    rules: [rewrite('unit', '(* ?x 1)', '?x'), rewrite('idle', '(+ ?x 0)', '?x')],
  });
  const lists = defineDomain<number | undefined>({
    name: 'lists',
    components: {
      list: { cost: () => 0 },
      '+': { cost: ({ output }) => output! },
      sort: { interface: true },
      quick: { cost: ({ inputs }) => 10 * inputs[0]! },
    },
    analysis: {
      make: ({ component, attribute, inputs }) =>
        component === 'list'
          ? Number(attribute)
          : component === 'number'
            ? undefined
            : inputs.reduce((a, b) => a! + b!),
    },
    rules: [
      rewrite<number | undefined>(
        'refine',
        '(sort ?xs)',
        (_, { classes }) => term('quick', [classes.xs]),
        { produces: ['quick'] },
      ),
      rewrite<number | undefined>('swap', '(+ ?a ?b)', '(+ ?b ?a)', {
        when: ({ a, b }) => tried.push(a, b) > 0,
      }),
    ],
  });
  const both = combine(numbers, lists, {
    components: { length: { interface: true }, repeat: { cost: () => 0 } },
    make: ({ component, inputs }) => (component === 'repeat' ? { lists: inputs[0].lists } : {}),
    rules: [
      rewrite<{ lists?: unknown }>(
        'length',
        '(length ?xs)',
        ({ xs }) => term('number', [], Number(xs.lists)),
        { produces: ['number'] },
      ),
    ],
  });

  it("tries no domain's rules on another's part, and keeps their data apart", async () => {
    tried.length = 0;
    const { implementation, cost, report } = await optimize(
      both,
      '(sort (repeat (lists.+ list[2] list[3]) (numbers.+ (* n 1) m)))',
    );
    expect(formatTerm(implementation)).toMatch(
      /^\(lists.quick \(repeat \(lists.\+ .*\) \(numbers.\+ n m\)\)\)$/,
    );
    expect(cost).toBe(50 + 5 + 3);
    expect(new Set(tried)).toEqual(new Set([2, 3]));
    for (const { components, rules } of report.partitions) {
      expect(new Set([...components, ...rules].map((name) => name.split('.')[0])).size).toBe(1);
    }
  });

  it('takes bridging rules', async () => {
    const result = await optimize(both, '(numbers.+ 1 (length (sort (lists.+ list[2] list[3]))))', {
      explain: true,
    });
    expect(formatTerm(result.implementation)).toBe('6');
    expect([...result.explain()].map(({ rule }) => rule)).toEqual(['length', 'numbers.fold']);
  });

  it('keeps a rule for any class to its own domain', async () => {
    const wrap = defineDomain({
      name: 'wrap',
      components: { a: otherComponents, box: otherComponents },
      rules: [rewrite('box', '?x', '(box ?x)')],
    });
    const plain = defineDomain({ name: 'plain', components: { f: otherComponents }, rules: [] });
    const egraph = await EGraph.create(combine(wrap, plain));
    egraph.add('(f a)');
    await egraph.saturate();
    expect(egraph.search('(box ?x)').map(({ root }) => root)).toEqual([egraph.lookup('a')]);
  });

  it('refuses an ambiguous name, and domains without names of their own', async () => {
    await expect(optimize(both, '(+ 1 2)')).rejects.toThrow(/1:2: .*Write numbers.\+ or lists.\+/);
    expect(() => combine(numbers, numbers)).toThrow('different names');
    expect(() => combine(numbers, defineDomain({ rules: [] }))).toThrow('needs a name');
  });
});
