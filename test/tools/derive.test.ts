import { expect, test } from 'vitest';
import {
  defineDomain,
  findDerivableRules,
  foldNumbers,
  formatTerm,
  parseRules,
  rewrite,
  rewriteBothWays,
  term,
  type Derivation,
  type Derivations,
  type Rational,
} from 'eggwright';
import { openDomain, rulesOf } from './evaluators.js';

const summary = (rule: Derivation) => {
  if (rule.verdict === 'derivable') return rule.steps.map((step) => step.rule);
  return rule.verdict === 'unknown' ? rule.reason : rule.verdict;
};
const summaries = ({ rules }: Derivations) =>
  Object.fromEntries(rules.map((rule) => [rule.name, summary(rule)]));

test('of two rules that derive each other, only one can be dropped', async () => {
  const found = await findDerivableRules(
    openDomain(
      rulesOf(
        'commute: (+ ?a ?b) => (+ ?b ?a)',
        'right-zero: (+ ?a 0) => ?a',
        'left-zero: (+ 0 ?a) => ?a',
      ),
    ),
  );
  expect(summaries(found)).toEqual({
    commute: 'independent',
    'right-zero': ['commute', 'left-zero'],
    'left-zero': ['commute', 'right-zero'],
  });
  expect(found.droppable).toEqual(['left-zero']);
  const [, rule] = found.rules;
  expect(rule.verdict === 'derivable' && rule.steps.map((step) => formatTerm(step.term))).toEqual([
    '(+ 0 ?a)',
    '?a',
  ]);
});

test('a reverse is needed to reach its right-hand side, but not to prove it', async () => {
  const domain = openDomain([rewriteBothWays('double', '(* 2 ?a)', '(+ ?a ?a)')]);
  expect((await findDerivableRules(domain)).droppable).toEqual([]);
  expect((await findDerivableRules(domain, { from: 'both' })).droppable).toEqual([
    'double-reversed',
  ]);
});

test('symbols pass a closed vocabulary, arities and an analysis that would choke on them', async () => {
  const cost = () => 1;
  const domain = defineDomain<number[]>({
    components: { matrix: { cost, arity: 0 }, transpose: { cost, arity: 1 } },
    analysis: {
      make: ({ component, attribute, inputs }) =>
        component === 'matrix' ? (attribute as number[]) : inputs[0].toReversed(),
    },
    rules: rulesOf<number[]>(
      'twice: (transpose (transpose ?a)) => ?a',
      'thrice: (transpose (transpose (transpose matrix[?shape]))) => (transpose matrix[?shape])',
    ),
  });
  expect(summaries(await findDerivableRules(domain))).toEqual({
    twice: 'independent',
    thrice: ['twice'],
  });
});

test('constants still fold, and a condition on constants is still asked', async () => {
  type Constant = Rational | undefined;
  const rules = [
    rewrite<Constant>('cancel', '(f ?a)', '?a', { when: ({ a }) => !!a?.numerator }),
    rulesOf<Constant>('special: (* ?x (f (+ 1 1))) => (* ?x 2)'),
  ];
  const found = summaries(await findDerivableRules(openDomain(rules, { analysis: foldNumbers() })));
  expect(found.cancel).toBe('it has a condition');
  expect([...found.special].sort()).toEqual(['cancel', 'fold']);
});

test('a guard that a symbol would pass proves nothing of every term', async () => {
  const found = await findDerivableRules(
    parseRules('guarded: (/ ?a ?a) => 1 if (nonzero ?a)\nbare: (/ ?a ?a) => 1'),
  );
  expect(summaries(found).bare).toBe('it may follow by rules that need real terms: guarded');
  expect(found.droppable).toEqual([]);
});

test('a limit, a computed side and a list each give unknown', async () => {
  const rules = [
    rewrite<undefined>('computed', '(h ?a)', () => term('c'), { produces: ['c'] }),
    rulesOf('grow: (f ?a) => (f (s ?a))', 'far: (f ?a) => ?a', 'list: (k ?rest...) => c'),
  ];
  expect(summaries(await findDerivableRules(openDomain(rules), { iterationLimit: 5 }))).toEqual({
    computed: 'its right-hand side is computed',
    grow: 'independent',
    far: 'the search stopped: iteration-limit',
    list: 'it takes any number of operands',
  });
});

test('every alternative and every clause must follow, for any attribute', async () => {
  const last = async (...lines: string[]) =>
    summary((await findDerivableRules(openDomain(rulesOf(...lines)))).rules.at(-1)!);
  const [f, g] = ['f: (f ?a) => ?a', 'g: (g ?a) => ?a'];
  const either = 'either: (?or (f ?a) (g ?a)) => ?a';
  const pair = 'pair: ?x = (f ?a), ?y = (g ?a) => ?x = ?a, ?y = ?a';
  expect(await last(f, g, either)).toEqual(['f', 'g']);
  expect(await last(f, either)).toBe('independent');
  expect(await last(f, g, pair)).toEqual(['f', 'g']);
  expect(await last(f, pair)).toBe('independent');
  expect(await last(f, 'both: (?and (g ?b) (f ?a)) => ?a')).toEqual(['premise', 'f']);
  expect(await last('keep: (f[?n] ?a) => (g[?n] ?a)', 'lose: (f[?n] ?a) => (g ?a)')).toBe(
    'independent',
  );
});
