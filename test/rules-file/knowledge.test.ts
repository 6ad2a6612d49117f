// Rules prove only what follows from them and from what was assumed.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { backoff, ContradictionError, EGraph, formatTerm, optimize, parseRules } from 'eggwright';
import { Random } from '../random.js';

const ALGEBRA = readFileSync(
  new URL('../../examples/rules/algebra.rules', import.meta.url),
  'utf8',
);
const COMMUTE = '(+ ?a ?b) => (+ ?b ?a)';
const Z = '(- (+ z w) (+ w z))';
const LIMITS = { iterationLimit: 6, nodeLimit: 20_000, extractor: 'tree' } as const;

async function proves(rules: string, one: string, other: string): Promise<boolean> {
  const egraph = await EGraph.create(parseRules(rules));
  const roots = [egraph.add(one), egraph.add(other)];
  await egraph.saturate(LIMITS);
  const areEqual = egraph.areEqual(roots[0], roots[1]);
  egraph.dispose();
  return areEqual;
}
const simplify = async (rules: string, term: string) =>
  formatTerm((await optimize(parseRules(rules), term, LIMITS)).implementation);

test.each([
  [COMMUTE, '(+[8] x y)', '(+[16] x y)', false],
  [COMMUTE, '(+[8] x y)', '(+ y x)', false],
  ['(+[?n] ?a ?b) => (+[?n] ?b ?a)', '(+[8] x y)', '(+[8] y x)', true],
  [COMMUTE, '(const[18446744073709551615] x)', '(const[18446744073709551614] x)', false],
  [COMMUTE, 'f[0]', 'f[-0]', false],
  ['(· ?a ?b) => (· ?b ?a)', '(× a b)', '(× b a)', false],
  ['(· ?a ?b) => (· ?b ?a)\n(× ?a ?a) => 0', '(· a (× b b))', '(· 0 a)', true],
  [
    ALGEBRA,
    `(if (= ${Z} 0) x (/ (* x ${Z}) ${Z}))`,
    `(if (= ${Z} 0) y (/ (* y ${Z}) ${Z}))`,
    false,
  ],
  [ALGEBRA, '(/ (* 0 x) (* 0 x))', '1', false],
  [ALGEBRA, `(if (= ${Z} 0) 5 (+ (/ (* 2 ${Z}) ${Z}) (/ ${Z} ${Z})))`, '(if (= 0 0) 5 3)', false],
])('proof %#', async (rules, one, other, expected) => {
  expect(await proves(rules, one, other)).toBe(expected);
});

test.each([
  ['fold numbers', '(+[wrap8] 200 100)'],
  ['(- ?a ?a) => 0', '(- 9007199254740993 9007199254740992)'],
  ['(- ?a ?a) => 0', '(- n[9007199254740993] n[9007199254740992])'],
  [COMMUTE, 'f[-0]'],
])('%s leaves %s as it is', async (rules, term) => {
  expect(await simplify(rules, term)).toBe(term);
});

test('distinct waits until two numbers are known', async () => {
  const rules = [
    '(f ?a) => (+ ?a 1)',
    '(= ?a ?b) => false if (constant ?a) and (constant ?b) and (distinct ?a ?b)',
  ];
  for (const order of [rules, rules.toReversed()]) {
    const text = ['fold numbers', ...order].join('\n');
    expect([await simplify(text, '(= (f 1) 2)'), await simplify(text, '(= (f 1) 3)')]).toEqual([
      '(= 2 2)',
      'false',
    ]);
  }
});

describe('assumptions', () => {
  test('are listed where the result rests on them', async () => {
    const domain = parseRules(`${ALGEBRA}\nassume (nonzero x)`);
    const run = async (term: string) => {
      const result = await optimize(domain, term, { ...LIMITS, assume: ['(nonzero y)', 'w = 2'] });
      return [formatTerm(result.implementation), result.assumptions];
    };
    expect(await run('(/ (* z x) x)')).toEqual(['z', ['(nonzero x)']]);
    expect(await run('(/ (* z y) y)')).toEqual(['z', ['(nonzero y)']]);
    expect(await run('(+ w 1)')).toEqual(['3', ['w = 2']]);
    expect(await run('(* z 1)')).toEqual(['z', []]);
    expect(await run('(/ z z)')).toEqual(['(/ z z)', []]);
  });

  test('that are false end in a contradiction, which names them', async () => {
    const search = optimize(parseRules(ALGEBRA), 'x', { ...LIMITS, assume: '(nonzero (- x x))' });
    await expect(search).rejects.toMatchObject({ assumptions: ['(nonzero (- x x))'] });
  });
});

test('a contradiction comes with its proof', async () => {
  const rules = parseRules('fold numbers\nself: (/ ?a ?a) => 1\nzero: (/ 0 ?a) => 0');
  const error = await optimize(rules, '(/ 0 0)').catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ContradictionError);
  expect(error.proof.steps.map(({ rule }: { rule: string }) => rule).sort()).toEqual([
    'self',
    'zero',
  ]);
});

/** Each is true of the rationals, with `=` and `ne` giving 1 or 0, and together they saturate. */
const SOUND = [
  COMMUTE,
  '(* ?a ?b) => (* ?b ?a)',
  '(- ?a ?a) => 0',
  '(* ?a 0) => 0',
  '(* ?a 1) => ?a',
  '(+ ?a 0) => ?a',
  '(f ?a) => (+ ?a 1)',
  '(/ ?a ?a) => 1 if (nonzero ?a)',
  '(/ 0 ?a) => 0 if (nonzero ?a)',
  '(/ (* ?a ?b) ?b) => ?a if (nonzero ?b)',
  '(= ?a ?a) => 1',
  '(= ?a ?b) => 0 if (distinct ?a ?b)',
  '(ne ?a ?b) => 1 if (distinct ?a ?b)',
  '(ne ?a ?a) => 0',
];

test('at saturation, every order of the rules and every scheduler gives one e-graph', async () => {
  const schedulers = ['simple', 'backoff', backoff({ matchLimit: 1, banLength: 2 })] as const;
  for (let seed = 0; seed < 60; seed++) {
    const random = new Random(seed);
    const terms = ['x', 'y', 'z', '0', '1', '2'];
    while (terms.length < 30) {
      const [a, b, op] = [
        random.pick(terms),
        random.pick(terms),
        random.pick(['+', '*', '-', '/', '=', 'ne', 'f']),
      ];
      // Two spellings of one sum, which only a rule shows to be equal.
      const [left, right] = random.chance(0.3) ? [`(+ ${a} ${b})`, `(+ ${b} ${a})`] : [a, b];
      if (left.length < 80) terms.push(op === 'f' ? `(f ${left})` : `(${op} ${left} ${right})`);
    }
    const outcomes = new Set<string>();
    for (const scheduler of [...schedulers, ...schedulers]) {
      const lines = [
        'fold numbers',
        'assume (nonzero x)',
        'assume (distinct x y)',
        ...random.shuffle(SOUND),
      ];
      const egraph = await EGraph.create(parseRules(lines.join('\n')));
      const roots = terms.map((term) => egraph.add(term));
      expect((await egraph.saturate({ scheduler })).stopReason).toBe('saturated');
      const partition = roots.map((root) =>
        roots.findIndex((other) => egraph.areEqual(root, other)),
      );
      outcomes.add(JSON.stringify([partition, egraph.size]));
      egraph.dispose();
    }
    expect([...outcomes], `seed ${seed}`).toHaveLength(1);
  }
});
