import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import {
  checkSoundness,
  combine,
  defineDomain,
  foldNumbers,
  formatSoundness,
  formatTerm,
  parseRules,
  rewrite,
  rewriteBothWays,
  term,
  type Evaluator,
  type Rational,
  type Soundness,
} from 'eggwright';
import { arithmetic, booleans, calculus, openDomain, rulesOf } from './evaluators.js';

type Constant = Rational | undefined;
const folding = { analysis: foldNumbers() };
const verdicts = ({ rules }: Soundness) =>
  Object.fromEntries(rules.map(({ name, verdict }) => [name, verdict]));

describe('sampled instances', () => {
  test('a sound set passes, with every kind of pattern', async () => {
    const report = await checkSoundness(
      openDomain([
        rewriteBothWays('distribute', '(* ?a (+ ?b ?c))', '(+ (* ?a ?b) (* ?a ?c))'),
        rulesOf(
          'unit: (?or (* ?a 1) (+ ?a 0)) => ?a',
          'zero: (+ ?some... 0 ?others...) => (+ ?some... ?others...)',
          'named: (+ (?and ?p (* ?a ?b)) ?p) => (* 2 ?p)',
          'pair: ?s = (+ ?a ?b), ?d = (- ?a ?b) => ?s = (+ ?d (* 2 ?b))',
          'numeral: (+ number[?n] ?a) => (+ ?a number[?n])',
        ),
      ]),
      { samples: 20 },
    );
    expect(formatSoundness(report)).toMatch(/^7 of 7 rules passed, on \d+ instances\.$/);
    expect(report.passed).toBe(true);
  });

  test('a counterexample has both sides, the leaves and the results, and repeats', async () => {
    const domain = openDomain(rulesOf('regroup: (- (- ?a ?b) ?c) => (- ?a (- ?b ?c))'));
    const report = await checkSoundness(domain);
    const [rule] = report.rules;
    if (rule.verdict !== 'unsound') throw new Error(rule.verdict);
    const [a, b, c] = rule.counterexample.leaves.map(({ value }) => value as number);
    expect(rule.counterexample.results).toEqual([a - b - c, a - (b - c)]);
    expect(formatSoundness(report).split('\n')).toEqual([
      'rule "regroup" is unsound:',
      '  left   (- (- a b) c)',
      `       = ${a - b - c}`,
      '  right  (- a (- b c))',
      `       = ${a - (b - c)}`,
      `  where  a = ${a}`,
      `         b = ${b}`,
      `         c = ${c}`,
      '0 of 1 rules passed, on 0 instances.',
    ]);
    expect(report.passed).toBe(false);
    expect(await checkSoundness(domain)).toEqual(report);
    expect(await checkSoundness(domain, { seed: 1 })).not.toEqual(report);
  });

  test('the evaluator says whether a division by zero counts', async () => {
    const domain = openDomain(rulesOf('cancel: (/ ?x ?x) => 1'));
    expect(formatSoundness(await checkSoundness(domain))).toContain('= NaN');
    const evaluator: Evaluator<number> = {
      evaluate(node, random) {
        const value = arithmetic.evaluate(node, random);
        return Number.isNaN(value) ? undefined : value;
      },
    };
    expect((await checkSoundness(domain, { evaluator })).passed).toBe(true);
  });

  test('conditions and computed sides act as in a search', async () => {
    const twice = (name: string, component: string) =>
      rewrite<Constant>(name, '(* 2 ?x)', (_, { classes: { x } }) => term(component, [x, x]), {
        produces: [component],
      });
    const rules = [
      rewrite<Constant>('guarded', '(/ (* ?y ?x) ?x)', '?y', { when: ({ x }) => !!x?.numerator }),
      rewrite<Constant>('misguarded', '(/ (* ?y ?x) ?x)', '?y', { when: ({ x }) => !!x }),
      twice('add', '+'),
      twice('multiply', '*'),
    ];
    expect(verdicts(await checkSoundness(openDomain(rules, folding)))).toEqual({
      guarded: 'passed',
      misguarded: 'unsound',
      add: 'passed',
      multiply: 'unsound',
      fold: 'passed',
    });
  });

  test('one wrong alternative or list length is found', async () => {
    const rules = rulesOf('either: (?or (+ ?a 0) (* ?a 0)) => ?a', 'first: (+ ?a ?rest...) => ?a');
    expect(verdicts(await checkSoundness(openDomain(rules)))).toEqual({
      either: 'unsound',
      first: 'unsound',
    });
  });

  test('a closed, typed domain gets its terms from the evaluator', async () => {
    const lists: Evaluator<number[]> = {
      evaluate({ component, attribute, inputs: [xs] }, random) {
        if (component === 'list')
          return Array.from({ length: Number(attribute) }, (_, at) => random(`${at}`));
        return { sort: xs?.toSorted(), reverse: xs?.toReversed() }[component];
      },
      sample: (_, random) => `list[${Math.floor(5 * random())}]`,
    };
    const cost = () => 1;
    const domain = defineDomain({
      components: { list: { cost }, sort: { cost, arity: 1 }, reverse: { cost, arity: 1 } },
      rules: rulesOf(
        'inner: (sort (reverse ?xs)) => (sort ?xs)',
        'outer: (reverse (sort ?xs)) => (sort ?xs)',
      ),
      evaluator: lists,
    });
    expect(verdicts(await checkSoundness(domain))).toEqual({ inner: 'passed', outer: 'unsound' });
    const bare = await checkSoundness(domain, { evaluator: { ...lists, sample: undefined } });
    expect(formatSoundness(bare)).toContain('there is no term for its variables');
  });
});

describe('nothing passes in silence', () => {
  const rare = rewrite<Constant>('rare', '(+ ?a ?b)', '?b', {
    when: ({ a }) => a?.numerator === 1234n,
  });

  test('each rule that was not exercised is named, with the reason', async () => {
    const throws = rewrite<Constant>('throws', '(+ ?a ?b)', '?b', {
      when: () => {
        throw new Error('not a matrix');
      },
    });
    const rules = [rare, throws, rulesOf<Constant>('opaque: (f ?a) => ?a', 'same: ?a => ?a')];
    const report = await checkSoundness(openDomain(rules, folding), { samples: 10 });
    expect(report.passed).toBe(false);
    expect(formatSoundness(report).split('\n').slice(0, -1)).toEqual([
      'rule "rare" was not exercised: it applied to no sample and in no example',
      'rule "throws" was not exercised: the domain refused a sample: rule "throws" threw: not a matrix',
      'rule "opaque" was not exercised: the evaluator never gave both of its sides a value',
      'rule "same" was not exercised: it applied to no sample and in no example',
    ]);
  });

  test('an example reaches the rule, though the analysis sees the contradiction first', async () => {
    const { rules } = await checkSoundness(openDomain([rare], folding), {
      examples: '(+ 1234 1)',
      samples: 0,
    });
    const [rule] = rules;
    expect(rule.verdict === 'unsound' && formatTerm(rule.counterexample.left)).toBe('(+ 1234 1)');
  });

  test('a contradiction without a counterexample is thrown', async () => {
    const domain = openDomain(rulesOf<Constant>('wrong: (- ?a ?b) => ?a'), folding);
    await expect(
      checkSoundness(domain, { evaluator: { ...arithmetic, agree: () => true } }),
    ).rejects.toThrow('the rules are unsound');
  });

  test('bad input and a throwing evaluator give errors', async () => {
    const domain = openDomain(rulesOf('drop: (f ?a) => ?a'));
    const evaluator: Evaluator<number> = {
      evaluate({ inputs }) {
        if (inputs.length > 0) throw new Error('no such function');
        return 1;
      },
    };
    await expect(checkSoundness(domain, { evaluator })).rejects.toThrow(
      'rule "drop": the evaluator threw at (f a): no such function',
    );
    await expect(checkSoundness(domain, { trials: 0 })).rejects.toThrow('trials must be');
    await expect(checkSoundness(defineDomain({ rules: [] }))).rejects.toThrow('"evaluator"');
    await expect(checkSoundness(domain, { signal: AbortSignal.abort() })).rejects.toThrow('abort');
  });
});

test('the evaluator goes through withRules and combine', async () => {
  const numbers = openDomain([], { name: 'numbers' }).withRules(
    rulesOf('commute: (+ ?a ?b) => (+ ?b ?a)', 'swap: (- ?a ?b) => (- ?b ?a)'),
  );
  const logic = openDomain(rulesOf('twice: (not (not ?a)) => ?a', 'weaken: (or ?a ?b) => ?a'), {
    name: 'logic',
    evaluator: booleans,
  });
  expect(verdicts(await checkSoundness(combine(numbers, logic)))).toEqual({
    'numbers.commute': 'passed',
    'numbers.swap': 'unsound',
    'logic.twice': 'passed',
    'logic.weaken': 'unsound',
  });
});

describe.each<[string, Evaluator, string]>([
  ['algebra', calculus, '(d ?x (cos ?f)) => (* (sin ?f) (d ?x ?f))'],
  ['logic', booleans, '(implies ?a ?b) => (implies ?b ?a)'],
])('%s.rules', (name, evaluator, mistake) => {
  test('is sound, and a mistake added to it is found', async () => {
    const text = readFileSync(
      new URL(`../../examples/rules/${name}.rules`, import.meta.url),
      'utf8',
    );
    const domain = parseRules(`${text}\nassume (nonzero x)\nmistake: ${mistake}`);
    const examples = name === 'algebra' ? ['(/ x x)'] : [];
    const report = await checkSoundness(domain, { evaluator, examples });
    const findings = Object.entries(verdicts(report)).filter(([, each]) => each !== 'passed');
    expect(findings, formatSoundness(report)).toEqual([['mistake', 'unsound']]);
  });
});

test('the rules are read no more often for more samples', async () => {
  const domain = parseRules('(+ ?a ?b) => (+ ?b ?a)');
  const readings = async (samples: number) => {
    const adopt = vi.spyOn(Object.getPrototypeOf(domain), 'adopt');
    await checkSoundness(domain, { evaluator: arithmetic, samples });
    const { length } = adopt.mock.calls;
    adopt.mockRestore();
    return length;
  };
  expect(await readings(20)).toBe(await readings(1));
});
