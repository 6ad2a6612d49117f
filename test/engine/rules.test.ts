import { defineDomain, type Implementation, optimize, rewrite, term, type Term } from 'eggwright';
import { describe, expect, it } from 'vitest';
import { sumOf, sums, unitCosts, withRules } from './domains.js';

const greedy = { extractor: 'greedy', timeLimit: Infinity } as const;

describe('pattern rules', () => {
  it.each([1, 2, 3, 4, 5, 6, 7, 8, 9])(
    'saturate a sum of %d symbols at the known size',
    async (n) => {
      const { report, stopReason } = await optimize(sums, sumOf(n), {
        ...greedy,
        extractor: 'tree',
      });
      expect(stopReason).toBe('saturated');
      expect(report).toMatchObject({ classes: 2 ** n - 1, nodes: 3 ** n - 2 ** (n + 1) + 1 + n });
    },
  );

  it('bind, compare and carry attributes', async () => {
    const domain = withRules(
      rewrite('fuse', '(f[?k] (f[?k] ?x))', '(g[?k] ?x)'),
      rewrite('skip', '(f[{"b": [1], "a": "]"}] ?x)', '?x'),
    );
    const best = async (text: string) => (await optimize(domain, text, greedy)).implementation;
    expect(await best('(f[up] (f["up"] a))')).toMatchObject({ component: 'g', attribute: 'up' });
    expect(await best('(f[1] (f["1"] a))')).toMatchObject({ component: 'f', attribute: 1 });
    expect(await best('(f[{"a": "]", "b": [1]}] a)')).toMatchObject({ component: 'a' });
  });

  it('are pruned if the derived types cannot cover them', async () => {
    const domain = withRules(
      rewrite('second', '(g ?x)', 'b'),
      rewrite('first', '(f ?x)', '(g ?x)'),
      rewrite('never', '(+ ?x (g ?y))', '(f x)'),
      rewrite('only-after-never', '(f x)', 'a'),
    );
    const { report, implementation } = await optimize(domain, '(f a)', greedy);
    expect(report.prunedRules).toEqual(['never', 'only-after-never']);
    expect(implementation.component).toBe('b');
  });

  it('stop at a goal, without adding it', async () => {
    const goal = '(+ (+ x[1] x[0]) (+ x[3] x[2]))';
    expect((await optimize(sums, sumOf(4), { ...greedy, goal })).stopReason).toBe('goal');
    const missed = await optimize(sums, sumOf(4), { ...greedy, goal: '(+ x[0] x[1])' });
    expect(missed.stopReason).toBe('saturated');
    const absent = await optimize(sums, sumOf(4), { ...greedy, goal: '(f a)' });
    expect([absent.stopReason, absent.report.nodes]).toEqual(['saturated', missed.report.nodes]);
  });
});

describe('computed rules', () => {
  it('add every candidate, and report those that they drop', async () => {
    const tiling = (keep: number) =>
      defineDomain<number>({
        components: {
          loop: { interface: true },
          tiled: {
            cost: ({ attribute, inputs }) => Number(attribute) + inputs[0] / Number(attribute),
          },
        },
        analysis: { make: ({ attribute, inputs }) => inputs[0] ?? Number(attribute) },
        rules: [
          rewrite(
            'tile',
            '(loop ?n)',
            ({ n }, { classes, dropped }) => {
              const sizes = [2, 4, 8, 16].filter((size) => n % size === 0);
              if (sizes.length > keep) dropped();
              return sizes.slice(0, keep).map((size) => term('tiled', [classes.n], size));
            },
            { produces: ['tiled'] },
          ),
        ],
      });
    const all = await optimize(tiling(4), '(loop 64)');
    expect(all).toMatchObject({ cost: 16, implementations: 4n, droppedCandidates: false });
    const few = await optimize(tiling(2), '(loop 64)');
    expect(few).toMatchObject({ cost: 20, implementations: 2n, droppedCandidates: true });
  });

  it('see a match once, however often its classes are renamed', async () => {
    const calls: unknown[] = [];
    const domain = withRules(
      rewrite('watch', '(f[?k] ?x)', ({ k }) => void calls.push(k), { produces: [] }),
      // Each class of the chain has more parents than the last, so each union renames the last.
      rewrite(
        'climb',
        'x[?n]',
        ({ n }) => (Number(n) < 5 ? term('x', [], Number(n) + 1) : undefined),
        {
          produces: ['x'],
        },
      ),
      rewrite('join', 'x[5]', 'a'),
    );
    const parents = [1, 2, 3].map((k) => term('g', [term('a')], k));
    const { report } = await optimize(
      domain,
      [term('f', [term('x', [], 0)], 'only'), ...parents],
      greedy,
    );
    expect(report.classes).toBe(5);
    expect(calls).toEqual(['only']);
  });

  it('are asked again when data changes far below, and only then', async () => {
    const seen: (number | undefined)[] = [];
    const domain = defineDomain<{ value?: number }>({
      components: unitCosts('+', 'f', 'a', 'b', 'x'),
      analysis: {
        make({ component, attribute, inputs: [a, b] }) {
          if (component === 'number') return { value: Number(attribute) };
          const known = component === '+' && a.value !== undefined && b.value !== undefined;
          return { value: known ? a.value! + b.value! : undefined };
        },
        merge: (a, b) => ({ value: a.value ?? b.value }),
      },
      rules: [
        rewrite('late', 'a', 'b'),
        rewrite('later', 'b', '2'),
        rewrite('cycle', '2', '(+ 2 0)'),
        rewrite('fire', '(f ?y)', 'x', {
          when: ({ y }) => (seen.push(y.value), y.value === 7),
        }),
      ],
    });
    const { implementation, stopReason } = await optimize(domain, '(f (+ 1 (+ 4 a)))', greedy);
    expect([implementation.component, stopReason]).toEqual(['x', 'saturated']);
    expect(seen).toEqual([undefined, 7]);
  });

  it('may build on the matched class', async () => {
    const domain = withRules(
      rewrite('wrap', 'a', (_, { root }) => term('f', [root]), { produces: ['f'] }),
    );
    const result = await optimize(domain, 'a', greedy);
    expect(result.report).toMatchObject({ classes: 1, nodes: 2 });
    expect(result).toMatchObject({ implementations: 1n, implementationsExact: false });
  });
});

describe('terms', () => {
  it('have attributes compared by structure, and get the first one back', async () => {
    const first = { grid: [[0, 1], []], name: 'v' };
    const same = [first, { name: 'v', grid: [[0, 1], []], extra: undefined }];
    const different = [0, -0, '0', 0n, [0], ['0'], [[0]], { 0: 0 }, null, [null], [NaN], '-0'];
    const terms = [...same, ...different].map((attribute) => term('x', [], attribute));
    const { roots, cost } = await optimize(withRules(), terms, greedy);
    expect(roots[1]).toBe(roots[0]);
    expect(roots[1].attribute).toBe(first);
    expect(roots.slice(2).map(({ attribute }) => attribute)).toEqual(different);
    expect(cost).toBe(1 + different.length);
  });

  it('keep their sharing, in and out', async () => {
    let doubled: Term = term('a');
    for (let level = 0; level < 200; level++) doubled = term('+', [doubled, doubled]);
    const { implementation, cost } = await optimize(withRules(), doubled, greedy);
    expect(cost).toBe(201);
    expect(implementation.children[0] === implementation.children[1]).toBe(true);
  });

  it('may be 100,000 deep, with data that changes at the bottom', async () => {
    const depth = 100_000;
    const domain = defineDomain<number>({
      components: { ...unitCosts('g', 'a'), f: { interface: true } },
      analysis: {
        make: ({ component, inputs }) => (component === 'a' ? Infinity : (inputs[0] ?? 0) + 1),
        merge: Math.min,
      },
      rules: [rewrite('refine', '(f ?x)', '(g ?x)'), rewrite('learn', 'a', '0')],
    });
    const text = `${'(f '.repeat(depth)}a${')'.repeat(depth)}`;
    const { implementation, cost } = await optimize(domain, text, greedy);
    let length = 0;
    for (let node: Implementation = implementation; node.component === 'g'; node = node.children[0])
      length++;
    expect([length, cost, implementation.data]).toEqual([depth, depth, depth + 1]);
  });
});

describe('pricing', () => {
  it('asks only for nodes that can be part of an implementation', async () => {
    const priced: unknown[] = [];
    const domain = defineDomain({
      components: {
        task: { interface: true },
        step: {
          cost: ({ attribute }) => (priced.push(attribute), attribute === 'banned' ? Infinity : 1),
        },
      },
      rules: [
        rewrite('good', '(task[top] ?x)', 'step[good]'),
        rewrite('stuck', '(task[top] ?x)', '(step[stuck] task[open])'),
        rewrite('banned', '(task[top] ?x)', '(step[above] step[banned])'),
      ],
    });
    const { graph, implementation } = await optimize(domain, '(task[top] step[operand])');
    expect(priced.sort()).toEqual(['above', 'banned', 'good']);
    expect([graph.costs.length, implementation.attribute]).toEqual([1, 'good']);
  });
});
