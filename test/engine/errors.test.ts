import {
  defineDomain,
  InputError,
  NoImplementationError,
  optimize,
  rewrite,
  type Rule,
  term,
  type Term,
} from 'eggwright';
import { describe, expect, it } from 'vitest';
import { withRules } from './domains.js';

const tasks = (...rules: Rule[]) =>
  defineDomain<unknown>({
    name: 'tasks',
    components: {
      solve: { interface: true, arity: 1 },
      factor: { interface: true },
      apply: { cost: ({ attribute }) => Number(attribute ?? 1) },
    },
    rules,
  });

async function expectInputError(action: () => unknown, message: string): Promise<void> {
  const failure = (async () => action())();
  await expect(failure).rejects.toThrow(InputError);
  await expect(failure).rejects.toThrow(message);
}

describe('bad text', () => {
  it.each([
    ['(solve (apply 1)', '1:1: the specification: this ( is never closed'],
    ['(solve 1))', '1:10: the specification: this ) closes nothing'],
    ['apply apply', '1:7: the specification: expected only one term'],
    ['', '1:1: the specification: expected a name'],
    ['(solve ())', '1:9: the specification: expected a name'],
    [
      '(solve # a comment\n  aply)',
      '2:3: the specification: "aply" is not a component of the tasks',
    ],
    ['(solve 1 2)', '1:2: the specification: "solve" takes 1 operand, but has 2 here'],
    ['(solve ?x)', '1:8: the specification: only a rule can have a variable like ?x'],
    ['apply[1', '1:6: the specification: this [ is never closed'],
    ['apply[{a}]', '1:7: the specification: this attribute is not valid JSON'],
  ])('in the specification %j', (text, message) =>
    expectInputError(() => optimize(tasks(), text), message),
  );

  it.each([
    ['(solve ?x)', '(apply ?y)', '1:8: rule "r": ?y is not bound by the left-hand side'],
    ['(solve ?x)', 'apply[?x]', '1:7: rule "r": ?x cannot stand for both a class and an attribute'],
    ['(?f ?x)', '?x', '1:2: rule "r": a variable cannot have operands'],
    ['(solve ?x ?y)', '?x', '1:2: rule "r": "solve" takes 1 operand'],
    ['(solve ?x)', '(run ?x)', '1:2: rule "r": "run" is not a component'],
  ])('in the rule %s => %s', (left, right, message) =>
    expectInputError(() => tasks(rewrite('r', left, right)), message),
  );
});

describe('bad definitions and terms', () => {
  const computed = (result: unknown) => () =>
    optimize(
      tasks(rewrite('r', '(solve ?x)', () => result as Term, { produces: ['apply'] })),
      '(solve 1)',
    );
  const cyclic = { component: 'apply', children: [] as Term[] };
  cyclic.children.push(term('apply', [term('apply'), term('apply', [cyclic])]));
  const knot: unknown[] = [];
  knot.push(knot);

  it.each<[string, () => unknown]>([
    ['rule "r": a computed right-hand side must list', () => rewrite('r', 'a', () => undefined)],
    [
      'rule "r": it made a "factor", which its "produces"',
      computed(term('apply', [term('factor')])),
    ],
    [
      'rule "r": expected a term with a component and children, but found undefined',
      computed({ component: 'apply', children: [undefined] }),
    ],
    ['rule "r": expected a term with a component and children, but found apply', computed('apply')],
    ['two rules are named "r"', () => withRules(rewrite('r', 'a', 'b'), rewrite('r', 'b', 'a'))],
    [
      'component "a": give either',
      () => defineDomain({ components: { a: {} as never }, rules: [] }),
    ],
    [
      'component "a b": a name cannot',
      () => defineDomain({ components: { 'a b': { interface: true } }, rules: [] }),
    ],
    ['term contains itself', () => optimize(tasks(), cyclic)],
    ['an attribute contains itself', () => optimize(tasks(), term('apply', [], knot))],
    ['this one holds a Map', () => optimize(tasks(), term('apply', [], { table: new Map() }))],
    [
      'component "apply": its cost must be a number, but is NaN',
      () => optimize(tasks(), 'apply[word]'),
    ],
    ['the specification has no terms', () => optimize(tasks(), [])],
    [
      'timeLimit must be a number that is not negative',
      () => optimize(tasks(), '1', { timeLimit: NaN }),
    ],
    [
      'there is no extractor "best"',
      () => optimize(tasks(), '(solve 1)', { extractor: 'best' as never }),
    ],
  ])('%s', (message, action) => expectInputError(action, message));

  it('a class from an earlier call', async () => {
    let kept: Term | undefined;
    const domain = withRules(
      rewrite('keep', '(f ?x)', (_, { classes }) => (kept ??= classes.x), { produces: [] }),
    );
    await optimize(domain, '(f a)');
    await expectInputError(() => optimize(domain, '(f a)'), 'a class of another e-graph');
  });

  it('a rule that throws is named, and the next call works', async () => {
    const cause = new RangeError('too long');
    const when = () => {
      throw cause;
    };
    const domain = withRules(rewrite('fragile', '(f ?x)', '?x', { when }));
    await expect(optimize(domain, '(f a)')).rejects.toMatchObject({
      message: 'rule "fragile" threw: too long',
      cause,
    });
    expect((await optimize(domain, '(g a)')).cost).toBe(2);
  });
});

describe('no implementation', () => {
  const refine = rewrite('by-factors', '(solve ?x)', '(apply (factor ?x))');

  it.each([
    [tasks(), {}, 'no implementation: no rule refines the interface "solve"'],
    [tasks(refine), {}, 'no implementation: no rule refines the interface "factor"'],
    [
      tasks(rewrite('shy', '(solve ?x)', '?x', { when: () => false })),
      {},
      'no implementation: the interface "solve" was not refined to primitives by "shy"',
    ],
    [
      tasks(rewrite('circle', '(solve ?x)', '(apply (solve ?x))')),
      {},
      'no implementation: the interface "solve" was not refined to primitives by "circle"',
    ],
    [
      tasks(rewrite('dear', '(solve ?x)', 'apply[Infinity]')),
      {},
      'no implementation: the cost of "apply" is infinite',
    ],
    [
      tasks(refine),
      { iterationLimit: 0 },
      'no implementation (the search stopped early: iteration-limit): the interface "solve" was not yet refined to primitives by "by-factors"',
    ],
  ])('names its cause (%#)', async (domain, options, message) => {
    await expect(optimize(domain, '(solve 1)', options)).rejects.toEqual(
      new NoImplementationError(message),
    );
  });
});
