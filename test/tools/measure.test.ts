import { describe, expect, test } from 'vitest';
import { ablateRules, defineDomain, formatRuleProfile, profileRules, rewrite } from 'eggwright';
import { openDomain, rulesOf } from './evaluators.js';

describe('profileRules', () => {
  const domain = openDomain([
    rulesOf(
      'commute: (+ ?a ?b) => (+ ?b ?a)',
      'double: (+ ?a ?a) => (* 2 ?a)',
      'cancel: (exp (ln ?a)) => ?a',
    ),
    rewrite('refused', '(+ ?a ?b)', '?a', { when: () => false }),
  ]);
  const outcomes = async (specifications: string | string[]) =>
    (await profileRules(domain, specifications)).rules.map(({ outcome }) => outcome);

  test('tells apart the ways of never firing', async () => {
    expect(await outcomes('(+ x y)')).toEqual(['fired', 'never-matched', 'pruned', 'no-effect']);
    expect((await outcomes(['x', '(+ x y)']))[1]).toBe('never-matched');
  });

  test('sums over specifications, and shares an e-graph among the roots of one', async () => {
    const apart = await profileRules(domain, ['(+ x y)', '(+ x y)']);
    expect(apart.rules[0]).toMatchObject({ matches: 4, nodes: 2, unions: 2 });
    expect(apart.stopReasons).toEqual(['saturated', 'saturated']);
    const together = await profileRules(domain, [['(+ x y)', '(+ x y)']]);
    expect(together.rules[0]).toMatchObject({ matches: 2, nodes: 1, unions: 1 });
  });

  test('the table warns of a search that was cut short', async () => {
    const table = formatRuleProfile(await profileRules(domain, '(+ x y)', { iterationLimit: 1 }));
    expect(table).toMatch(/^rule +outcome +matches +new nodes +unions +ms\n/);
    expect(table).toMatch(/^commute +fired +1 +1 +1 +\d+\.\d\d$/m);
    expect(table).toContain('1 of 1 searches did not saturate (iteration-limit)');
  });

  test('a mistake names its specification', async () => {
    await expect(profileRules(domain, ['x', '(+ x'])).rejects.toThrow('specification 2');
    await expect(profileRules(domain, [])).rejects.toThrow('at least one specification');
  });
});

describe('ablateRules', () => {
  const domain = defineDomain({
    components: {
      list: { cost: () => 0 },
      sort: { interface: true },
      slow: { cost: () => 9 },
      fast: { cost: () => 2 },
    },
    rules: [
      rewrite('refine', '(sort ?xs)', '(slow ?xs)'),
      rewrite('speed-up', '(slow ?xs)', '(fast ?xs)', { phase: 'optimize' }),
      rewrite('sort-once', '(sort (sort ?xs))', '(sort ?xs)'),
    ],
  });
  const specifications = ['(sort (sort list))', '(slow list)'];

  test.each([undefined, { phases: ['optimize'] }])('under the schedule %j', async (schedule) => {
    const rows = await ablateRules(domain, specifications, { schedule });
    expect(rows.map(({ without, cost, costs, exact }) => [without, cost, costs, exact])).toEqual([
      [[], 4, [2, 2], true],
      [['refine'], Infinity, [Infinity, 2], true],
      [['speed-up'], 18, [9, 9], true],
      [['sort-once'], 6, [4, 2], true],
    ]);
  });

  test('leaves out a group together, and knows its rules', async () => {
    const rows = await ablateRules(domain, specifications, {
      without: [['speed-up', 'sort-once']],
    });
    expect(rows.map(({ cost }) => cost)).toEqual([4, 27]);
    await expect(ablateRules(domain, 'list', { without: ['sped-up'] })).rejects.toThrow(
      '"sped-up"',
    );
  });

  test('a cost under a limit is not exact', async () => {
    const [row] = await ablateRules(domain, '(sort list)', { iterationLimit: 1, without: [] });
    expect(row).toMatchObject({ cost: 9, exact: false, stopReasons: ['iteration-limit'] });
  });
});
