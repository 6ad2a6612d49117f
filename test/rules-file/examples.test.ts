import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { EGraph, formatTerm, optimize, parseRules, type Term } from 'eggwright';

const load = (name: string) =>
  parseRules(readFileSync(new URL(`../../examples/rules/${name}.rules`, import.meta.url), 'utf8'));
const LIMITS = { scheduler: 'backoff', iterationLimit: 10, timeLimit: 100 } as const;

/** What each rule said on the way, for a check that does not trust the rules. */
async function applicationsOf(
  domain: ReturnType<typeof load>,
  terms: readonly string[],
  assume: string[] = [],
) {
  const applications = [];
  for (const term of terms) {
    const egraph = await EGraph.create(domain, { explain: true, assume });
    egraph.add(term);
    await egraph.saturate({ ...LIMITS, iterationLimit: 5 });
    applications.push(...egraph.applications());
    egraph.dispose();
  }
  const fired = new Set(applications.map(({ rule }) => rule));
  const idle = domain.rules.filter(({ name, reverses }) => !fired.has(reverses ?? name));
  expect(idle.map(({ name }) => name)).toEqual([]);
  return applications;
}

describe('algebra', () => {
  const algebra = load('algebra');
  const assume = ['(nonzero x)', '(nonzero y)'];
  const ANSWERS = [
    ['(+ (* x 1) (* y 0))', 'x'],
    ['(- (+ x y) y)', 'x'],
    ['(/ (* x 2) 2)', 'x'],
    ['(* y (/ x y))', 'x'],
    ['(/ (/ x x) 1)', '1'],
    ['(/ 0 0)', '(/ 0 0)'],
    ['(+ (+ x x) (* 3 x))', '(* 5 x)'],
    ['(ln (* (exp x) (exp (- 0 x))))', '0'],
    ['(+ (* (cos x) (cos x)) (* (sin x) (sin x)))', '1'],
    ['(d x (+ (* 3 x) y))', '3'],
    ['(d x (pow x 3))', '(* 3 (* x x))'],
    ['(d x (pow x 1))', '1'],
    ['(d x (pow x 2))', '(+ x x)'],
    ['(d x (ln x))', '(/ 1 x)'],
    ['(d x (sin x))', '(cos x)'],
    ['(d x (cos y))', '0'],
    ['(d x (exp x))', '(exp x)'],
    ['(d x (/ x 2))', '1/2'],
    ['(d x (d y (* x y)))', '1'],
  ];

  test.each(ANSWERS)('%s is %s', async (term, answer) => {
    const egraph = await EGraph.create(algebra, { assume });
    const { cost } = await egraph.optimize(term, LIMITS);
    expect(egraph.areEqual(term, answer)).toBe(true);
    expect(cost).toBe((await optimize(algebra.withRules([]), answer)).cost);
    egraph.dispose();
  });

  function evaluate(term: Term, point: Record<string, number>): number {
    const { component, attribute, children } = term;
    if (component === 'number') {
      const [numerator, denominator = 1] = String(attribute).split('/').map(Number);
      return numerator / denominator;
    }
    if (component === 'd') {
      const { component: name } = children[0];
      const at = (step: number) => evaluate(children[1], { ...point, [name]: point[name] + step });
      return (at(1e-4) - at(-1e-4)) / 2e-4;
    }
    const [a, b] = children.map((child) => evaluate(child, point));
    const { exp, log, sin, cos } = Math;
    const binary = { '+': a + b, '-': a - b, '*': a * b, '/': a / b, pow: a ** b };
    const unary = { exp: exp(a), ln: log(a), sin: sin(a), cos: cos(a) };
    return { ...point, ...binary, ...unary }[component as 'exp'];
  }

  test('every rule fires, and each application holds numerically', async () => {
    const terms = [...ANSWERS.map(([term]) => term), '(* x (+ y (+ x 2)))', '(exp 0)', '(- x x)'];
    const point = { x: 0.7, y: -1.3 };
    for (const { rule, before, after } of await applicationsOf(algebra, terms, assume)) {
      const [left, right] = [evaluate(before, point), evaluate(after, point)];
      if (!(Math.abs(left - right) < 1e-4))
        expect.fail(
          `${rule}: ${formatTerm(before)} is ${left}, but ${formatTerm(after)} is ${right}`,
        );
    }
  });
});

describe('logic', () => {
  const logic = load('logic');
  const THEOREMS = [
    ['(implies p q)', '(implies (not q) (not p))'],
    ['(implies (and p q) r)', '(implies p (implies q r))'],
    ['(implies (and p (implies p q)) q)', 'true'],
    ['(implies (implies (implies p q) p) p)', 'true'],
    ['(iff p p)', 'true'],
    ['(iff p (not p))', 'false'],
    ['(or (and p q) (and p (not q)))', 'p'],
    ['(and (and p (or p q)) (and r (not false)))', '(and r p)'],
    ['(not (or (not true) (and q false)))', 'true'],
  ];

  async function proves(from: string, to: string): Promise<boolean> {
    const egraph = await EGraph.create(logic);
    const [one, other] = [egraph.add(from), egraph.add(to)];
    const until = () => egraph.areEqual(one, other);
    const { stopReason } = await egraph.saturate({ ...LIMITS, until });
    egraph.dispose();
    return stopReason === 'goal';
  }

  test.each(THEOREMS)('%s is %s', async (from, to) => {
    expect(await proves(from, to)).toBe(true);
  });

  test('an implication is not its converse', async () => {
    expect(await proves('(implies p q)', '(implies q p)')).toBe(false);
  });

  /** A truth table of eight rows, one for each bit. */
  function table({ component, children }: Term): number {
    const [a, b] = children.map(table);
    const leaves = { p: 0xaa, q: 0xcc, r: 0xf0, true: 0xff, false: 0 };
    const connectives = { not: ~a, and: a & b, or: a | b, implies: ~a | b, iff: ~(a ^ b) };
    return { ...leaves, ...connectives }[component as 'p'] & 0xff;
  }

  test('every rule fires, and each application keeps the truth table', async () => {
    const applications = await applicationsOf(logic, THEOREMS.flat());
    expect(applications.filter(({ before, after }) => table(before) !== table(after))).toEqual([]);
  });
});
