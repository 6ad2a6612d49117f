import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  checkRules,
  checkSoundness,
  defineDomain,
  EGraph,
  inferRules,
  parseRules,
  rewrite,
  term,
  theoryEvaluator,
  type TheoryName,
} from 'eggwright';
import { theoryNamed } from '../../src/theories/index.js';
import { decide } from '../../src/theories/decide.js';

const check = async (theory: TheoryName, text: string) =>
  (await checkRules(parseRules(text), { theory }))[0];
const example = (name: string) =>
  parseRules(readFileSync(new URL(`../../examples/rules/${name}.rules`, import.meta.url)));

describe('checkRules', () => {
  test.each([
    ['logic', 'bool', /implies|iff/],
    ['algebra', 'rational', /^(power|square|exp|ln|pythagoras|d-)/],
  ] as const)('proves the rules of %s that lie in %s', async (name, theory, outside) => {
    for (const { name: rule, verdict } of await checkRules(example(name), { theory }))
      expect(verdict, rule).toBe(outside.test(rule) ? 'unchecked' : 'proved');
  });

  test.each<[TheoryName, string, string]>([
    ['bv4', '(<< ?a 4) => 0', 'proved'],
    ['bv8', '(<< ?a 4) => 0', 'refuted'],
    ['bv32', '(>> ?a 32) => 0', 'proved'],
    ['bv32', '(not ?a) => (- -1 ?a)', 'proved'],
    ['bv32', '(* ?a (<< ?b ?c)) => (<< (* ?a ?b) ?c)', 'proved'],
    ['bv32', '(>> (<< ?a 1) 1) => ?a', 'refuted'],
    ['rational', '(/ ?a 0) => 0', 'proved'],
    ['rational', '(/ ?a ?a) => 1', 'refuted'],
    ['rational', '(/ ?a ?a) => 1 if (constant ?a)', 'refuted'],
    ['rational', '(/ ?a ?a) => 1 if (nonzero ?a)', 'proved'],
    ['rational', '(/ (- ?a ?b) (- ?a ?b)) => 1 if (distinct ?a ?b)', 'proved'],
    ['rational', '(/ (- ?a ?b) (- ?a ?b)) => 1 if (different-symbols ?a ?b)', 'refuted'],
    ['rational', '(/ x x) => 1', 'refuted'],
    ['rational', 'assume (nonzero x)\n(/ x x) => 1', 'proved'],
    // Only the square root of 2 would refute it.
    ['rational', '(/ (- (* ?a ?a) 2) (- (* ?a ?a) 2)) => 1', 'tested'],
    ['bool', '(?or (and ?a ?a) (not ?a)) => ?a', 'refuted'],
    ['bv8', '(+ ?a (?and ?b 0)) => (- ?a ?b)', 'proved'],
    ['bv8', '?x = (+ ?a ?b), ?y = (+ ?b ?a) => ?x = ?y', 'proved'],
    ['bv8', '?x = (- ?a ?b), ?y = (- ?b ?a) => ?x = ?y', 'refuted'],
    ['rational', '(+ ?a ?b) => ?c where ?c = (+ ?a ?b)', 'proved'],
    ['rational', '(/ ?x ?a) => (* ?x ?c) where ?c = (/ 1 ?a)', 'proved'],
    ['rational', '(abs ?a) => ?a if (>= ?a 0)', 'proved'],
    ['rational', '(abs ?a) => ?a if (> ?a -0.001)', 'refuted'],
    ['rational', '(abs ?a) => ?c where ?c = (max ?a (- ?a))', 'proved'],
    ['rational', '(neg ?a) => ?c where ?c = (- (mod ?a 1) (floor ?a))', 'refuted'],
    ['rational', '(/ ?a ?a) => ?c where ?c = 1 if (nonzero ?a)', 'proved'],
    ['bv32', '(* (* ?x ?a) ?b) => (* ?x ?c) where ?c = (* ?a ?b)', 'proved'],
    ['bv32', '(+ ?x ?a) => ?x if (= ?a 123456789)', 'refuted'],
    ['bv8', '(+ ?a ?a) => ?a if (= ?a 256)', 'proved'],
    // No value of bv8 is below 0, but numerals are.
    ['bv8', '(and ?x ?a) => ?x if (< ?a 0)', 'refuted'],
    ['bv8', '(* ?x ?a) => (* (+ ?x ?x) ?h) where ?h = (/ ?a 2) if (> ?a 0) and (< ?a 9)', 'proved'],
    ['bv8', '(<< (<< ?x ?a) ?b) => (<< ?x ?c) where ?c = (+ ?a ?b)', 'refuted'],
    [
      'bv32',
      '(<< (<< ?x ?a) ?b) => (<< ?x ?c) where ?c = (+ ?a ?b) if (>= (min ?a ?b) 0) and (< ?c 32)',
      'proved',
    ],
    ['bv8', '(+ ?a ?b ?c) => ?a', 'unchecked'],
    ['bv8', '(+[wide] ?a 0) => ?a', 'unchecked'],
    ['bv8', '(* ?a 1/2) => ?a', 'unchecked'],
  ])('in %s, %s is %s', async (theory, text, verdict) => {
    expect(await check(theory, text)).toMatchObject({ verdict });
  });

  test('finds the one value of 32 bits at which a rule fails', async () => {
    const offset = '(- ?a 3735928559)';
    expect(await check('bv32', `(>> (or ${offset} (neg ${offset})) 31) => 1`)).toMatchObject({
      counterexample: { '?a': 3735928559 },
      left: 0,
      right: 1,
    });
  });

  test('only tests what is computed', async () => {
    const rules = [
      rewrite('guarded', '(+ ?a 0)', '?a', { when: () => true }),
      rewrite('computed', '(+ ?a 0)', (_, { classes }) => classes.a, { produces: [] }),
      rewrite('wrong', '(+ ?a 1)', (_, { classes }) => classes.a, { produces: [] }),
    ];
    const domain = defineDomain({ rules, otherComponents: { cost: () => 1 } });
    const checks = await checkRules(domain, { theory: 'bv8' });
    expect(checks.map(({ verdict }) => verdict)).toEqual(['tested', 'tested', 'refuted']);
  });

  test.each(['bv32', 'rational'] as const)('Z3 and evaluation agree on %s', async (name) => {
    const theory = theoryNamed(name);
    const numeral = (value: unknown) => term('number', [], theory.spell(value));
    for (const [component, { arity, apply }] of theory.operators) {
      for (const texts of [
        ['-7', '0'],
        ['-2147483645', '3'],
        ['5', '33'],
      ]) {
        const [a, b] = texts.map((text) => theory.read(text));
        const operands = [term('x'), numeral(b)].slice(0, arity);
        const goal = [term(component, operands), numeral(apply(a, b))] as const;
        const statement = { equal: [[term('x'), numeral(a)] as const], different: [], goal };
        expect(await decide(statement, theory, 60), component).toEqual({
          verdict: 'proved',
          by: 'z3',
        });
      }
    }
  });
});

test('a theory is an evaluator', async () => {
  const domain = parseRules('(+ ?a 16) => ?a');
  const passes = async (name: TheoryName) =>
    (await checkSoundness(domain, { evaluator: theoryEvaluator(name) })).passed;
  expect([await passes('bv4'), await passes('bv8')]).toEqual([true, false]);
});

describe('inferRules', () => {
  test('finds few rules that derive the laws of Boolean algebra', async () => {
    const { rules, text, stopReason } = await inferRules({ theory: 'bool', size: 3 });
    expect([rules.length <= 40, stopReason]).toEqual([true, 'finished']);
    const domain = parseRules(text);
    for (const { verdict } of await checkRules(domain, { theory: 'bool' }))
      expect(verdict).toBe('proved');
    for (const { name, left, right } of example('logic').rules) {
      if (/implies|iff/.test(name) || typeof right === 'function') continue;
      const sides = [left, right].map(({ source }) => source.text.replaceAll('?', ''));
      const egraph = await EGraph.create(domain);
      const [one, other] = sides.map((side) => egraph.add(side));
      const { stopReason } = await egraph.saturate({
        iterationLimit: 8,
        until: () => egraph.areEqual(one, other),
      });
      egraph.dispose();
      expect(stopReason, name).toBe('goal');
    }
  });

  test('writes only what it has proved, where samples cannot be all values', async () => {
    const { text } = await inferRules({
      theory: 'bv32',
      operators: ['<<', '>>', 'neg'],
      variables: 2,
    });
    const checks = await checkRules(parseRules(text), { theory: 'bv32' });
    expect(new Set(checks.map(({ verdict }) => verdict))).toEqual(new Set(['proved']));
  });

  test('stops with the rules so far', async () => {
    const controller = new AbortController();
    const { rules, stopReason } = await inferRules({
      theory: 'bool',
      size: 8,
      signal: controller.signal,
      onProgress: ({ size }) => size === 2 && controller.abort(),
    });
    expect([rules.length > 0, stopReason]).toEqual([true, 'aborted']);
    expect(await inferRules({ theory: 'bv4', size: 8, timeLimit: 0.01 })).toMatchObject({
      stopReason: 'time-limit',
    });
  });
});
