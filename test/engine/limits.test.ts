import { defineDomain, EGraph, optimize, type Progress, rewrite, term } from 'eggwright';
import { describe, expect, it } from 'vitest';
import { sumOf, sums, unitCosts, withRules } from './domains.js';

const tree = { extractor: 'tree', clock: () => 0 } as const;

/** A clock that moves on by `step` at each reading. */
function ticking(step: number): () => number {
  let time = 0;
  return () => (time += step);
}

const leaves = (count: number) => Array.from({ length: count }, (_, n) => term('x', [], n));

/** In its second iteration, one rule has 300³ matches, which each add a node. */
const cubic = (when?: () => boolean) =>
  withRules(
    rewrite('fan-out', 'a', () => leaves(300), { produces: ['x'] }),
    rewrite('cube', '(f x[?i] x[?j] x[?k])', '(g (b[?i]) (b[?j]) (b[?k]))', { when }),
  );

describe('limits hold inside one rule', () => {
  it.each([undefined, () => true])('on nodes, with the condition %s', async (when) => {
    const { stopReason, report } = await optimize(cubic(when), '(f a a a)', {
      ...tree,
      nodeLimit: 5000,
    });
    expect([stopReason, report.iterations]).toEqual(['node-limit', 2]);
    expect(report.nodes).toBeGreaterThan(4900);
    expect(report.nodes).toBeLessThanOrEqual(5000 + 2 * 4);
  });

  it('on nodes, among the candidates of one call', async () => {
    const { stopReason, report } = await optimize(cubic(), 'a', { ...tree, nodeLimit: 100 });
    expect([stopReason, report.nodes]).toEqual(['node-limit', 101]);
  });

  it('on memory', async () => {
    const { stopReason, report } = await optimize(cubic(), '(f a a a)', {
      ...tree,
      searchMemory: 4,
    });
    expect([stopReason, report.iterations]).toEqual(['search-memory', 2]);
    expect(report.nodes).toBeLessThan(100_000);
  });

  it('on time, with enough left to extract from all that it has added', async () => {
    // The first reading starts the call, and then time stands still at 0.4 of the limit.
    const run = async (timeLimit: number) => {
      let readings = 0;
      const clock = () => (readings++ === 0 ? 0 : 0.4 * timeLimit);
      return optimize(cubic(), '(f a a a)', { ...tree, timeLimit, clock, nodeLimit: 200_000 });
    };
    const [hurried, patient] = [await run(0.1), await run(100)];
    expect([hurried.stopReason, patient.stopReason]).toEqual(['time-limit', 'node-limit']);
    expect(hurried.report.nodes).toBeLessThan(50_000);
  });

  it('on time, in a search that finds nothing', async () => {
    const domain = withRules(
      rewrite('fan-out', 'a', () => leaves(1000), { produces: ['x'] }),
      rewrite('fruitless', '(f x[?a] x[?b] x[?c] x[?d] ?y)', '?y', { when: '(constant ?y)' }),
    );
    const { stopReason } = await optimize(domain, '(f a a a a a)', {
      ...tree,
      pruning: false,
      clock: ticking(0.05),
    });
    expect(stopReason).toBe('time-limit');
  });

  it('on time, between two calls of a rule, keeping their results and half the time', async () => {
    let calls = 0;
    const domain = withRules(
      rewrite('slow', 'x[?n]', () => term('number', [], calls++), { produces: ['number'] }),
    );
    const result = await optimize(domain, leaves(100), {
      ...tree,
      timeLimit: 20,
      clock: () => calls,
    });
    expect([result.stopReason, calls, result.cost]).toEqual(['time-limit', 10, 90]);
  });

  it('on time, in an analysis that never settles', async () => {
    const domain = defineDomain<number>({
      components: unitCosts('f', 'a'),
      analysis: { make: ({ inputs }) => (inputs[0] ?? 0) + 1, merge: Math.max },
      rules: [rewrite('loop', 'a', '(f a)')],
    });
    const { stopReason } = await optimize(domain, 'a', { ...tree, clock: ticking(0.01) });
    expect(stopReason).toBe('time-limit');
  });

  it('on an abort from the event loop', async () => {
    const controller = new AbortController();
    const { stopReason, report } = await optimize(cubic(), '(f a a a)', {
      ...tree,
      clock: ticking(0.01),
      timeLimit: Infinity,
      signal: controller.signal,
      onProgress: ({ nodes }) => nodes > 1000 && setImmediate(() => controller.abort()),
    });
    expect([stopReason, report.iterations]).toEqual(['aborted', 2]);
  });
});

describe('saturation', () => {
  it('is reported only for the whole e-graph, wherever a limit falls', async () => {
    const whole = (await optimize(sums, sumOf(5), tree)).report;
    const reasons = new Set<string>();
    for (let limit = 0; limit < 80; limit++) {
      for (const options of [
        { clock: ticking(1), timeLimit: 4 * limit },
        { nodeLimit: 5 * limit },
        { iterationLimit: limit },
      ]) {
        const { stopReason, report } = await optimize(sums, sumOf(5), { ...tree, ...options });
        reasons.add(stopReason);
        if (stopReason === 'saturated')
          expect([report.classes, report.nodes]).toEqual([whole.classes, whole.nodes]);
      }
    }
    expect(reasons).toEqual(new Set(['saturated', 'time-limit', 'node-limit', 'iteration-limit']));
  });

  it('can be taken up again after a limit', async () => {
    const egraph = await EGraph.create(sums);
    egraph.add(sumOf(6));
    const cut = await egraph.saturate({ nodeLimit: 100 });
    const rest = await egraph.saturate();
    expect([cut.stopReason, rest.stopReason]).toEqual(['node-limit', 'saturated']);
    expect(egraph.size).toEqual({ classes: 63, nodes: 608 });
  });

  it('gives new rules their turn on an e-graph that others have saturated', async () => {
    const [commute, associate] = sums.rules;
    const egraph = await EGraph.create(
      sums.withRules([
        { ...commute, phases: ['first'] },
        { ...associate, phases: ['second'] },
      ]),
    );
    egraph.add(sumOf(3));
    expect((await egraph.saturate({ schedule: { phases: ['first'] } })).stopReason).toBe(
      'schedule-ended',
    );
    expect((await egraph.saturate()).stopReason).toBe('saturated');
    expect(egraph.size).toEqual({ classes: 7, nodes: 15 });
  });

  it('reports its progress', async () => {
    const events: Progress[] = [];
    const { report } = await optimize(sums, sumOf(3), {
      ...tree,
      onProgress: (event) => events.push(event),
    });
    expect(events[0]).toEqual({
      phase: 'saturate',
      iterations: 1,
      classes: 5,
      nodes: 5,
      seconds: 0,
    });
    expect(events.at(-1)).toMatchObject({ phase: 'extract', nodes: 15 });
    expect(events).toHaveLength(report.iterations + 1);
  });
});

describe('calls are independent', () => {
  it('when they run at once, and wherever they pause', async () => {
    const run = (n: number, clock: () => number) =>
      optimize(sums, sumOf(n), { ...tree, clock, timeLimit: Infinity, nodeLimit: 1500 });
    const alone = [await run(7, () => 0), await run(6, () => 0)];
    const together = await Promise.all([run(7, ticking(1)), run(6, ticking(0.007))]);
    expect(together.map(({ graph }) => graph)).toEqual(alone.map(({ graph }) => graph));
  });

  it('after a trap in the core', async () => {
    const egraph = await EGraph.create(sums);
    const trap = egraph.saturate({
      until: () => !!egraph['store'].core.find(12345),
    });
    await expect(trap).rejects.toThrow('the e-graph core stopped');
    expect(() => egraph.add('a')).toThrow('cannot be used after the error');
    egraph.dispose();
    expect((await optimize(sums, sumOf(4), tree)).report.nodes).toBe(54);
  });
});
