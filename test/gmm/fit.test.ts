// Training and scoring through the public entry point: the results, hard data, and bad input.
import { InputError } from 'eggwright';
import {
  type Events,
  fitMixture,
  type FitOptions,
  optimizeMixture,
  scoreMixture,
} from 'eggwright/gmm';
import { describe, expect, it } from 'vitest';
import {
  distance,
  expectation,
  mixtureDistance,
  plainIteration,
  range,
  sample,
} from './reference.js';

const target = 'js';
const SIZE = { events: 300, dimensions: 3, components: 3, covariance: 'full' } as const;
const KINDS = (['full', 'diagonal'] as const).flatMap((covariance) =>
  (['f64', 'f32'] as const).map((type) => ({ covariance, type })),
);

const eventsOf = (rows: number[][]): Events => ({
  shape: [rows.length, rows[0].length],
  data: new Float64Array(rows.flat()),
});

async function refusal(work: Promise<unknown>): Promise<string> {
  const error = await work.then(() => undefined).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).message;
}

describe.each(KINDS)('a mixture with $covariance covariance in $type', (kind) => {
  const size = { ...SIZE, ...kind };
  const isSingle = kind.type === 'f32';

  it('finds clusters from a seed, and the same ones each time', async () => {
    const { events } = sample({ ...size, apart: 20, components: 6 });
    const options = { components: 6, covariance: kind.covariance, target } as const;
    const fit = await fitMixture(events, options);
    expect(new Set(fit.labels).size).toBe(6);
    expect([...fit.labels]).toEqual(range(300).map((event) => fit.labels[event % 6]));
    expect(fit).toMatchObject({ converged: true, collapsed: [], target });
    expect(await fitMixture(events, options)).toEqual(fit);
    expect((await fitMixture(events, { ...options, seed: 1 })).labels).not.toEqual(fit.labels);
  });

  it('loses no digits on tight clusters far from the origin', async () => {
    // The spread is 10^-11 of the offset in f64, and 10^-6 of it in f32: about 16 units of rounding.
    const [offset, width] = isSingle ? [1e4, 1e-2] : [1e8, 1e-3];
    const { events, start } = sample({ ...size, offset, width, apart: 2 * width });
    const fit = await fitMixture(events, { start, iterationLimit: 1, regularization: 0, target });
    const expected = plainIteration(start, events, 0);
    const tolerance = isSingle ? 1e-5 : 1e-9;
    expect(distance(fit.mixture.covariances, expected.covariances) / width ** 2).toBeLessThan(
      tolerance,
    );
    expect(distance(fit.scores, expectation(fit.mixture, events).scores)).toBeLessThan(tolerance);
  });

  it('loses none when a mean moves a long way to a tight cluster', async () => {
    const { events, start } = sample({ ...size, components: 1, width: 1e-3 });
    const far = { ...start, means: start.means.map((mean) => mean + 1e6) };
    const fit = await fitMixture(events, {
      start: far,
      iterationLimit: 1,
      regularization: 0,
      target,
    });
    const expected = plainIteration(far, events, 0);
    expect(distance(fit.mixture.covariances, expected.covariances)).toBeLessThan(
      isSingle ? 1e-10 : 1e-17,
    );
  });

  it('reports a component that collapses onto one point, or refuses it without regularization', async () => {
    const { events, start } = sample({ ...size, apart: 20 });
    for (let event = 1; event < 300; event += 3) events.data.copyWithin(3 * event, 3, 6);
    const fit = await fitMixture(events, { start, target });
    expect(fit.collapsed).toEqual([1]);
    expect(fit.mixture.covariances[kind.covariance === 'full' ? 9 : 3]).toBeCloseTo(1e-6, 12);
    expect(fit.logLikelihood / expectation(fit.mixture, events).logLikelihood).toBeCloseTo(1, 5);
    expect(await refusal(fitMixture(events, { start, regularization: 0, target }))).toMatch(
      /^component 1 collapsed in iteration [12]: .* \(about 100\) is singular. Raise regularization/,
    );
  });

  it('copes with fewer distinct events than components', async () => {
    for (const distinct of [1, 2]) {
      const { events } = sample(size);
      events.data.forEach((_, n) => (events.data[n] = Math.floor(n / 3) % distinct));
      const fit = await fitMixture(events, { components: 3, covariance: kind.covariance, target });
      expect(fit.collapsed).toEqual([0, 1, 2]);
      const peak = -1.5 * Math.log(2 * Math.PI * 1e-6) - Math.log(distinct);
      expect(fit.logLikelihood / 300).toBeCloseTo(peak, 4);
    }
  });

  it.each([NaN, Infinity, -Infinity])('names an event with %d', async (value) => {
    const { events, start } = sample(size);
    events.data[898] = value;
    const message = `event 299 has ${value} in dimension 1. Leave the event out`;
    const seeded = { components: 3, covariance: kind.covariance };
    for (const options of [seeded, { start }, { start, iterationLimit: 0 }])
      expect(await refusal(fitMixture(events, { ...options, target }))).toContain(message);
    expect(await refusal(scoreMixture(start, events, { target }))).toContain(message);
  });

  it('names an event whose likelihood overflows', async () => {
    const { events, start } = sample(size);
    events.data[3 * 77] = isSingle ? 1e30 : 1e200;
    const overflow = `event 77 is so far from the components that the log-likelihood overflows ${kind.type}`;
    expect(await refusal(fitMixture(events, { start, target }))).toContain(overflow);
    expect(await refusal(scoreMixture(start, events, { target }))).toContain(overflow);
    expect(await refusal(fitMixture(events, { components: 3, target }))).toContain('overflow');
  });
});

describe('fitMixture', () => {
  const { events, start } = sample(SIZE);

  it('climbs until the gain is below the tolerance, and leaves the start alone', async () => {
    const before = structuredClone(start);
    const { history, iterations, converged, logLikelihood } = await fitMixture(events, {
      start,
      target,
    });
    const gains = history.slice(1).map((it, n) => (it - history[n]) / 300);
    expect([converged, iterations]).toEqual([true, history.length]);
    expect(gains.findIndex((gain) => gain < 1e-3)).toBe(gains.length - 1);
    expect(logLikelihood).toBeGreaterThan(history[iterations - 1]);
    expect(start).toEqual(before);
    const cut = await fitMixture(events, { start, iterationLimit: 2, target });
    expect(cut).toMatchObject({ converged: false, history: history.slice(0, 2) });
  });

  it('keeps a component that no event is near, with almost no weight', async () => {
    const lost = { ...start, means: start.means.map((mean, n) => (n < 3 ? 1e5 : mean)) };
    const { mixture, collapsed } = await fitMixture(events, { start: lost, target });
    expect(collapsed).toEqual([0]);
    expect(mixture.weights[0]).toBeLessThan(1e-15);
    expect([...mixture.means.slice(0, 3)]).toEqual([1e5, 1e5, 1e5]);
    expect(mixture.covariances.slice(0, 9)).toEqual(start.covariances.slice(0, 9));
  });

  it('reports events that lie in a plane as collapsed', async () => {
    const flat = eventsOf(range(50).map((n) => [Math.sin(n), Math.cos(3 * n), 2 * Math.sin(n)]));
    expect((await fitMixture(flat, { components: 1, target })).collapsed).toEqual([0]);
  });

  it('has the least BIC at the true number of components', async () => {
    const clusters = sample({ ...SIZE, apart: 8 }).events;
    const bics = [];
    for (const components of [1, 2, 3, 4, 5])
      bics.push((await fitMixture(clusters, { components, target })).bic);
    expect(bics.indexOf(Math.min(...bics))).toBe(2);
  });

  it('runs the plan of another size', async () => {
    const plan = await optimizeMixture({ events: 1e6, dimensions: 3, components: 40 });
    const fit = await fitMixture(events, { start, iterationLimit: 1, plan, target });
    expect(fit.variant).toBe(plan.variant);
    expect(mixtureDistance(fit.mixture, plainIteration(start, events))).toBeLessThan(1e-12);
    expect(await refusal(fitMixture(events, { start, plan: { ...plan } }))).toContain(
      'optimizeMixture',
    );
    expect(await refusal(fitMixture(events, { components: 2, covariance: 'diagonal', plan }))).toBe(
      'the plan is for full covariance in 3 dimensions of f64, but this mixture has diagonal ' +
        'covariance in 3 dimensions of f64',
    );
  });

  it('stops at an abort, though each pass is brief', async () => {
    const controller = new AbortController();
    const endless = { start, tolerance: 0, iterationLimit: 2 ** 50, target } as const;
    await fitMixture(events, { ...endless, iterationLimit: 1 });
    setTimeout(() => controller.abort(new Error('enough')));
    await expect(fitMixture(events, { ...endless, signal: controller.signal })).rejects.toThrow(
      'enough',
    );
  });

  it('notices that the events were transferred', async () => {
    const data = events.data.slice();
    const fit = fitMixture({ ...events, data }, { start, target });
    structuredClone(data.buffer, { transfer: [data.buffer] });
    expect(await refusal(fit)).toContain('has been transferred');
  });

  const changed = (field: 'weights' | 'means' | 'covariances', place: number, value: number) => ({
    start: { ...start, [field]: start[field].with(place, value) },
  });

  it.each<[Partial<Events>, FitOptions, string]>([
    [{}, { components: 301 }, '301 components need at least as many events, but there are 300'],
    [
      { shape: [0, 3] },
      { start },
      'the number of events must be a whole number from 1 up, but is 0',
    ],
    [{ shape: [301, 3] }, { start }, 'has 900 elements, but its shape [301, 3] needs 903'],
    [{ shape: [900] }, { start }, 'the events must be { shape: [events, dimensions]'],
    [{ data: 'text' as never }, { start }, 'data: a typed array }, or a list of rows'],
    [{ shape: [1, 1025], data: new Float64Array(1025) }, { components: 1 }, 'from 1 to 1024'],
    [{}, {}, 'give the number of components, or a start'],
    [{}, { components: 1.5 }, 'components must be a whole number'],
    [
      {},
      { components: 2, covariance: 'tied' as never },
      'must be "full" or "diagonal", but is tied',
    ],
    [{}, { components: 2, target: 'mpi' as never }, 'there is no target mpi'],
    [{}, { start, components: 2 }, 'start has 3 components with full covariance, but the options'],
    [{}, { start, regularization: -1 }, 'regularization must be a finite number from 0 up'],
    [{}, { start, tolerance: NaN }, 'tolerance must be a finite number'],
    [{}, { start, tune: 0 }, 'tune must be a whole number from 1 to 64'],
    [
      { shape: [450, 2] },
      { start },
      'start has 9 numbers as means, but 3 components in 2 dimensions',
    ],
    [{}, changed('weights', 0, 0.9), 'start has weights that add up to'],
    [{}, changed('means', 4, NaN), 'start has NaN as means[4]'],
    [{}, changed('covariances', 13, -1), 'not positive definite in component 1'],
    [{}, changed('covariances', 19, 0.5), 'not symmetric in component 2'],
  ])('refuses bad input %#', async (given, options, message) => {
    expect(await refusal(fitMixture({ ...events, ...given }, options))).toContain(message);
  });
});

describe('scoreMixture', () => {
  it('scores a single event under plain lists, with a weight of 0 and far into the tails', async () => {
    const mixture = { weights: [0, 0.25, 0.75], means: [900, -1, 1], covariances: [1, 4, 4] };
    const options = { target, responsibilities: true } as const;
    const scored = await scoreMixture(
      { covariance: 'diagonal', ...mixture },
      eventsOf([[901]]),
      options,
    );
    const expected = Math.log(0.75) - Math.log(8 * Math.PI) / 2 - 900 ** 2 / 8;
    expect(scored.scores[0]).toBeCloseTo(expected, 8);
    expect([...scored.labels, ...scored.responsibilities!]).toEqual([2, 0, 0, 1]);
  });
});
