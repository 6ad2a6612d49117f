import { backoff, defineDomain, EGraph, optimize, rewrite, type Scheduler } from 'eggwright';
import { describe, expect, it } from 'vitest';
import { sumOf, sums } from './domains.js';

const tree = { extractor: 'tree' } as const;

describe('schedulers', () => {
  it('backoff holds back an explosive rule, so that a quiet one reaches its goal', async () => {
    const steps = Array.from({ length: 12 }, (_, n) =>
      rewrite(`step-${n}`, `(f x[${n}])`, `(f x[${n + 1}])`),
    );
    const domain = sums.withRules([...sums.rules, ...steps]);
    const run = (scheduler) =>
      optimize(domain, ['(f x[0])', sumOf(14)], {
        ...tree,
        scheduler,
        goal: '(f x[12])',
        nodeLimit: 20_000,
      });
    expect([(await run('simple')).stopReason, (await run('backoff')).stopReason]).toEqual([
      'node-limit',
      'goal',
    ]);
  });

  it('backoff does not report saturation while a rule is banned', async () => {
    const { stopReason, report } = await optimize(sums, sumOf(6), {
      ...tree,
      scheduler: backoff({ matchLimit: 2, banLength: 50 }),
    });
    expect([stopReason, report.nodes]).toEqual(['saturated', 608]);
  });

  it("a user's scheduler is told of each rule, and cannot cause a false saturation", async () => {
    const exceeded = new Set<string>();
    const scheduler = (): Scheduler => ({
      matchLimit: (rule) => (rule === 'commute' ? 1 : 0),
      exceeded: (rule) => void exceeded.add(rule),
    });
    const { stopReason, report } = await optimize(sums, sumOf(4), { ...tree, scheduler });
    expect([stopReason, report.nodes, [...exceeded]]).toEqual(['saturated', 54, ['commute']]);

    const stubborn = (): Scheduler => ({ matchLimit: () => 0, stalled: () => undefined });
    expect(
      (await optimize(sums, sumOf(4), { ...tree, scheduler: stubborn, iterationLimit: 20 }))
        .stopReason,
    ).toBe('iteration-limit');
  });

  it('an unknown one is refused', async () => {
    await expect(optimize(sums, 'a', { scheduler: 'clever' as never })).rejects.toThrow(
      'a scheduler is',
    );
  });
});

describe('phases', () => {
  const domain = defineDomain({
    otherComponents: { cost: () => 1 },
    rules: [
      rewrite('lower', '(image ?x)', '(loop (+ ?x 0))', { phase: 'refine' }),
      rewrite('unroll', '(loop ?x)', '(twice (* ?x 1))', { phase: 'unroll' }),
      rewrite('plus-zero', '(+ ?x 0)', '?x', { phase: 'simplify' }),
      rewrite('times-one', '(* ?x 1)', '?x', { phase: 'simplify' }),
    ],
  });
  const run = async (schedule) => {
    const egraph = await EGraph.create(domain);
    egraph.add('(image a)');
    return { egraph, ...(await egraph.saturate({ schedule })) };
  };

  it('run in order, with simplification between them', async () => {
    const { egraph, stopReason, report } = await run({
      phases: ['refine', 'unroll'],
      between: 'simplify',
    });
    expect(
      report.growth.map(({ phase }) => phase).filter((phase, at, all) => phase !== all[at - 1]),
    ).toEqual(['simplify', 'refine', 'simplify', 'unroll', 'simplify']);
    expect(egraph.areEqual('(image a)', '(twice a)')).toBe(true);
    expect(stopReason).not.toMatch(/limit/);
  });

  it('do not claim saturation when an earlier phase has work left', async () => {
    const { egraph, stopReason } = await run({ phases: ['unroll', 'refine'] });
    expect([stopReason, egraph.search('(twice ?x)')]).toEqual(['schedule-ended', []]);
  });

  it('take rules by component, and for a number of iterations', async () => {
    const { report } = await run({ phases: [{ component: 'image' }, { iterations: 1 }] });
    expect(report.rules.filter(({ unions }) => unions > 0).map(({ name }) => name)).toEqual([
      'lower',
      'unroll',
      'plus-zero',
    ]);
  });

  it('must exist', async () => {
    await expect(run({ phases: ['refnie'] })).rejects.toThrow(
      'the phase "refnie", which no rule has',
    );
  });
});

// The complaints of egg's and egglog's users that limits.test.ts and explain.test.ts do not cover.
describe('as reported against egg and egglog', () => {
  it('egg #208: a condition that comes true late is not taken for saturation', async () => {
    const domain = defineDomain<boolean>({
      otherComponents: { cost: () => 1 },
      analysis: { make: ({ component }) => component === 'known', merge: (a, b) => a || b },
      rules: [
        rewrite<boolean>('guarded', '(f ?x)', 'done', { when: ({ x }) => x }),
        rewrite('one', 'a', 'b'),
        rewrite('two', 'b', 'known'),
      ],
    });
    const { stopReason, cost } = await optimize(domain, '(f a)');
    expect([stopReason, cost]).toEqual(['saturated', 1]);
  });

  it('egg #58: a search that ran out of time says so', async () => {
    let time = 0;
    expect(
      (await optimize(sums, sumOf(9), { ...tree, clock: () => time++, timeLimit: 100 })).stopReason,
    ).toBe('time-limit');
  });

  it('egglog #793: sizes are the same in every run, also under a limit', async () => {
    const run = async () =>
      (await optimize(sums, sumOf(12), { ...tree, scheduler: 'backoff', nodeLimit: 5000 })).graph;
    const first = await run();
    await optimize(sums, '(+ b (f a))');
    expect(await run()).toEqual(first);
  });
});
