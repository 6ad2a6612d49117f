// What the extractor chooses for different problems and machines, and what the tuner makes of it.
import { defaultProfile } from 'eggwright/emit';
import { fitMixture, type MixtureSize, optimizeMixture } from 'eggwright/gmm';
import { describe, expect, it } from 'vitest';
import { mixtures } from '../../domains/gmm/specializer.js';
import { requestFor } from '../forms.js';
import { tasksOf } from '../../domains/gmm/variant.js';
import { mixtureDistance, plainIteration, sample } from './reference.js';

const SPEECH = { events: 100_000, dimensions: 19, components: 32 };

const variantFor = async (size: Partial<MixtureSize>, machine = {}) =>
  (await optimizeMixture({ ...SPEECH, ...size }, { profile: { ...defaultProfile, ...machine } }))
    .variant;

describe('the choice of a variant', () => {
  it('is proven cheapest among hundreds', async () => {
    const plan = await optimizeMixture(SPEECH, { profile: defaultProfile });
    expect(plan.optimal).toBe(true);
    expect(plan.implementations).toBeGreaterThan(500n);
  });

  it('spreads many events over the threads, and the components or cells of few', async () => {
    const many = await variantFor({}, { cores: 16 });
    expect(many).toMatchObject({ fused: true, spread: { components: 1, cells: 1 } });
    expect(many.spread.events).toBeGreaterThanOrEqual(16);
    const few = await variantFor({ events: 200, components: 128 }, { cores: 64 });
    expect(few.fused).toBe(false);
    expect(few.spread.components).toBeGreaterThan(1);
    const wide = await variantFor({ events: 64, dimensions: 200, components: 1 }, { cores: 64 });
    expect(wide.spread.cells).toBeGreaterThan(1);
  });

  it('has one task on one core, and enough for all of eight', async () => {
    expect(tasksOf((await variantFor({}, { cores: 1 })).spread)).toBe(1);
    expect(tasksOf((await variantFor({}, { cores: 8 })).spread)).toBeGreaterThanOrEqual(8);
  });

  it('multiplies matrices in many dimensions, or where the BLAS is fast', async () => {
    const kinds = async (...given: Parameters<typeof variantFor>) => {
      const { densities, moments } = await variantFor(...given);
      return [densities.kind, moments.kind];
    };
    expect(await kinds({})).toEqual(['unrolled', 'tiles']);
    expect((await kinds({ dimensions: 300 }))[0]).toBe('gemm');
    expect(await kinds({}, { flop: 1e-13, packing: 1e-13, call: 1e-9 })).toEqual(['gemm', 'gemm']);
    expect(await kinds({ dimensions: 300, covariance: 'diagonal' })).toEqual(['unrolled', 'tiles']);
  });

  it("gives a GPU's threads the cells, and fills it with tasks", async () => {
    const plan = await optimizeMixture(SPEECH, { target: 'cuda' });
    expect(plan.variant.moments.kind).toBe('cells');
    expect(tasksOf(plan.variant.spread)).toBeGreaterThan(256);
    await expect(plan.emit('openmp')).rejects.toThrow('the plan is for a GPU');
  });

  it('exists for the extreme sizes on every target', async () => {
    for (const target of ['js', 'openmp', 'cuda'] as const) {
      for (const size of [
        { events: 1, dimensions: 1, components: 1 },
        { events: 1e5, dimensions: 1024, components: 64 },
        { events: 1e5, dimensions: 4096, components: 2, covariance: 'diagonal' as const },
      ])
        expect((await optimizeMixture(size, { target })).cost).toBeLessThan(Infinity);
    }
  });

  it('gives the same source for other numbers of events and components', async () => {
    const sources = [SPEECH, { ...SPEECH, events: 123_457, components: 29 }].map(async (size) =>
      (await optimizeMixture(size, { target: 'js' })).emit('js'),
    );
    const [one, other] = await Promise.all(sources);
    expect(other).toEqual(one);
    const module = await import(`data:text/javascript,${encodeURIComponent(one[0].text)}`);
    expect(Object.keys(module)).toContain('iterate');
  });
});

describe('the tuner', () => {
  it('picks one of the cheapest variants, and remembers it', async () => {
    const size = {
      events: 256,
      dimensions: 3,
      components: 2,
      covariance: 'full',
      type: 'f64',
    } as const;
    const { events, start } = sample(size);
    const options = { target: 'js', tune: 3 } as const;
    const fit = await fitMixture(events, { start, iterationLimit: 1, ...options });
    const choices = await mixtures(size).search(await requestFor('js', { count: 3 }));
    expect(choices).toHaveLength(3);
    expect(choices.map(({ variant }) => variant)).toContainEqual(fit.variant);
    expect(mixtureDistance(fit.mixture, plainIteration(start, events))).toBeLessThan(1e-12);
    expect((await optimizeMixture(size, options)).variant).toEqual(fit.variant);
  });
});
