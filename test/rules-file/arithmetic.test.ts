import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkSoundness, EGraph, formatTerm, optimize, parseRules } from 'eggwright';

const SHIFTS = '(<< (<< ?x ?a) ?b) => (<< ?x ?c) where ?c = (+ ?a ?b) if (< ?c 32)';
const TILES = 'cost t[?n] (/ 64 ?n)\n(t[?n] ?x) => (t[?m] ?x) where ?m = (* 2 ?n) if (<= ?m 16)';

describe.each(['', 'fold numbers\n'])('arithmetic after %j', (start) => {
  test.each([
    [SHIFTS, '(<< (<< x 3) 4)', '(<< x 7)'],
    [SHIFTS, '(<< (<< x 30) 2)', '(<< (<< x 30) 2)'],
    [SHIFTS, '(<< (<< x y) 2)', '(<< (<< x y) 2)'],
    ['(f ?a) => ?c where ?c = (/ 1 ?a)', '(g (f 0) (f 3))', '(g (f 0) 1/3)'],
    [
      '(f ?a ?r...) => (g ?d ?r...) where ?c = (floor ?a) and ?d = (mod ?c 3)\ncost f 2',
      '(f -3.5 x y)',
      '(g 2 x y)',
    ],
    [
      '(f ?a) => ?a if (nonzero ?a) and (< (abs ?a) 2)',
      '(g (f 0) (f -1) (f 2))',
      '(g (f 0) -1 (f 2))',
    ],
    ['(f ?a) <=> (g ?a) if (≥ ?a 0)\ncost g 2', '(h (g 1) (g -1))', '(h (f 1) (g -1))'],
    ['(f ?a) => (g (g ?c)) where ?c = (- ?a) subsume', '(f 1)', '(g (g -1))'],
    ['(f ?a) => where', '(f x)', 'where'],
    [TILES, '(t[2] x)', '(t[16] x)'],
    [`${TILES}\ncost t[4] 0`, '(t[2] x)', '(t[4] x)'],
    [TILES, '(t[wide] x)', '(t[wide] x)'],
  ])('%j on %s', async (rules, term, expected) => {
    const result = await optimize(parseRules(start + rules), term, { explain: true });
    expect(formatTerm(result.implementation)).toBe(expected);
    expect([...result.explain()].length > 0).toBe(term !== expected);
  });

  test.each([
    '(f ?a) => y if (> ?a 1)',
    '(f ?a) => y if (> ?a 1) and (constant ?a)',
    '(f ?a) => ?c where ?c = (+ ?a 1)',
  ])('%s names its assumption', async (rule) => {
    const { assumptions } = await optimize(parseRules(`${start}assume n = 2\n${rule}`), '(f n)');
    expect(assumptions).toEqual(['n = 2']);
  });
});

test.each([
  ['(f ?a) => ?c where ?c = (sin ?a)', '1:26: "sin" cannot be computed'],
  ['(f ?a) => ?c where ?c = ?b', '1:25: ?b is not a number that'],
  ['(f ?a) => ?a where ?a = 1', '1:20: ?a is already bound'],
  ['(f ?a) => ?c where ?c', '1:14: expected "where ?name = VALUE"'],
  ['(f ?a) <=> ?c where ?c = 1', '1:8: a rule with "where" goes one way'],
  ['(f ?a) => ?a if (< ?a)', '1:18: "<" compares two numbers'],
  ['(f ?a) => ?a if (< ?a 1) and', '1:29: expected a guard after "and"'],
  ['cost t[?n] ?m', '1:12: this cost can use only ?n'],
  ['include "other.rules"', '1:9: these rules do not come from a file'],
  ['include other.rules', '1:9: expected include "FILE"'],
])('%j is refused', (text, message) => {
  expect(() => parseRules(text, { file: 'my.rules' })).toThrow(`my.rules:${message}`);
});

test('a computed cost must be in range', async () => {
  await expect(optimize(parseRules('cost t[?n] (- ?n)'), 't[2]')).rejects.toThrow(
    'is -2 for ?n = 2',
  );
});

describe('include', () => {
  const read = (files: Record<string, string>) =>
    parseRules(files.a, { file: 'a', include: (file) => ({ file, source: files[file] }) });

  test('a file is read once, and its phases end with it', () => {
    const { rules } = read({
      a: 'phase p\ninclude "b"\ninclude "c"\nx => y',
      b: 'include "c"\nphase q\ny => z',
      c: 'z => w',
    });
    expect(rules.map(({ name, phases }) => `${name} ${phases[0]}`)).toEqual([
      'c:line-1 p',
      'b:line-3 q',
      'line-4 p',
    ]);
  });

  test('errors name the file', () => {
    expect(() => read({ a: 'include "b"', b: 'include "a"' })).toThrow(
      'b:1:9: these files form a cycle: a includes b includes a',
    );
    expect(() => read({ a: 'r: x => y\ninclude "b"', b: 'r: y => z' })).toThrow('line 1 of a');
  });
});

test.each([
  ['(+ (* 2 y) (* y 5))', '(* 7 y)'],
  ['(- (* y 1) y)', '0'],
  ['(* (pow y 3) (pow y -2))', 'y'],
  ['(* (+ y 2) (+ y -2))', '(+ (* y y) -4)'],
  ['(d x (+ (sin x) (* 4 y)))', '(cos x)'],
  ['(d x (* x (ln x)))', '(+ (ln x) 1)'],
  ['(d x (pow x 5))', '(* 5 (pow x 4))'],
  ['(i (pow x 6) x)', '(/ (pow x 7) 7)'],
  ['(i (- (cos x) 1) x)', '(- (sin x) x)'],
  ['(i (* y (cos y)) y)', '(+ (cos y) (* y (sin y)))'],
])('math.rules: %s = %s', async (from, to) => {
  const math = parseRules(readFileSync('examples/rules/math.rules'));
  const egraph = await EGraph.create(math, { assume: '(nonzero x)' });
  egraph.add(from);
  const { stopReason } = await egraph.saturate({
    scheduler: 'backoff',
    until: () => egraph.areEqual(from, to),
  });
  expect(stopReason).toBe('goal');
});

test('a soundness check honours comparisons and computed sides', async () => {
  const domain = parseRules(`right: (+ ?a ?b) => ?c where ?c = (+ ?a ?b)
    wrong: (+ ?a ?b) => ?c where ?c = (+ ?a ?b 1)
    guarded: (+ ?x ?a) => ?x if (= ?a 0)`);
  const valueOf = (numeral: unknown) =>
    String(numeral)
      .split('/')
      .map(Number)
      .reduce((top, bottom) => top / bottom);
  const { rules } = await checkSoundness<unknown, number>(domain, {
    examples: ['(+ (+ x 0) (+ 1 2))'],
    samples: 10,
    evaluator: {
      evaluate: ({ component, attribute, inputs: [a, b] }, random) =>
        component === '+' ? a + b : component === 'number' ? valueOf(attribute) : random(component),
    },
  });
  expect(rules.map(({ verdict }) => verdict)).toEqual(['passed', 'unsound', 'passed']);
});
