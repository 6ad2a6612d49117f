// What the rules and the roofline make of pipelines. That plans give right values is in targets.test.ts.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { defineDomain, optimize } from 'eggwright';
import { defaultProfile } from 'eggwright/emit';
import { compileImage, optimizeImage } from 'eggwright/image';
import { compilePipeline } from '../../domains/image/compile.js';
import { evaluateNodes } from '../../domains/image/evaluate.js';
import { optimizePipeline } from '../../domains/image/optimize.js';
import { searchPipeline } from '../../domains/image/search/index.js';
import { imageDomain } from '../../domains/image/search/domain.js';
import { PHASES } from '../../domains/image/search/rules.js';
import { bindImage, parseImage } from '../../domains/image/syntax/index.js';
import { requestFor } from '../forms.js';
import { disagreement, outputsFor, randomPipeline } from './random.js';

const example = (name: string) =>
  readFileSync(new URL(`../../examples/image/${name}.image`, import.meta.url), 'utf8');
const profile = defaultProfile;
const large = { shapes: { a: [4096, 4096] }, profile };
const mask = (side: number, weight: (row: number, column: number) => number) =>
  JSON.stringify(
    [...Array(side).keys()].map((row, _, all) => all.map((column) => weight(row, column))),
  );
const filter = (weights: string, body: string) =>
  `input a : f32[rows, columns]\nmask m = ${weights}\nb = ${body}\noutput b`;

describe('Sobel', () => {
  test('is one pass with no temporary image and no border test in its inner loop', async () => {
    const plan = await optimizeImage(example('sobel'), large);
    expect(plan.steps).toMatchObject([
      { inputs: [{ name: 'a' }], output: { name: 'b' }, split: true },
    ]);
    expect(plan.peakMemory).toBe(2 * 4096 ** 2);
    const [{ text }] = await plan.emit('openmp');
    const loops = [...text.matchAll(/#pragma omp simd.*\n( *)for .*\n([^]*?)\n\1\}/g)].map(
      (loop) => loop[2],
    );
    const interior = loops.filter((body) => body.includes('sqrt'));
    expect(interior.length).toBeGreaterThan(0);
    for (const body of interior) expect(body).not.toMatch(/\bif\b|\?|ew::min|ew::max|%/);
  });

  test('owes that to the rules: without those that merge loops it stores its gradients', async () => {
    const pipeline = bindImage(parseImage(example('sobel')), large);
    const { domain, root, scheduleOf } = imageDomain(
      pipeline,
      (await requestFor('openmp', { profile })).machine,
    );
    const rules = domain.rules.filter(({ name }) => !['recompute', 'keep-rows'].includes(name));
    const lesser = defineDomain({ components: Object.fromEntries(domain.components), rules });
    const { implementation } = await optimize(lesser, root, { schedule: PHASES, timeLimit: 600 });
    expect(scheduleOf(implementation).schedule.rounds[0].passes.length).toBeGreaterThanOrEqual(3);
  });
});

test('a large mask of rank one is separated, and one of full rank is not', async () => {
  const stages = async (weights: string) => {
    const { steps } = await optimizeImage(filter(weights, 'conv(a, m)'), large);
    return steps.length + steps.flatMap(({ rows }) => rows).length;
  };
  expect(await stages(mask(9, (row, column) => (row + 1) * (column + 2)))).toBe(2);
  expect(await stages(mask(9, (row, column) => 1 + ((row * 7 + column * column) % 11)))).toBe(1);
});

test('an operand is recomputed, kept in rows or stored, by its price and the machine', async () => {
  const choice = async (operand: string, operation = profile.operation) => {
    const text = filter('[[0, 1, 0], [0, 2, 0], [0, 4, 0]]', `conv(${operand}, m)`);
    const { steps } = await optimizeImage(text, { ...large, profile: { ...profile, operation } });
    return steps.length > 1 ? 'stored' : steps[0].rows.length > 0 ? 'rows' : 'recomputed';
  };
  expect(await choice('a + 1')).toBe('recomputed');
  expect(await choice('exp(a)')).toBe('rows');
  expect(await choice('exp(a)', 1e-7)).toBe('stored');
});

test('time steps are joined on a grid beyond the cache, and the costs of the steps add up', async () => {
  const text = filter('[[0, 0.1, 0], [0.1, 0.6, 0.1], [0, 0.1, 0]]', 'conv(a, m)');
  const steps = { count: 11, feeds: [{ input: 0, output: 0 }] };
  const plan = await optimizePipeline({ ...bindImage(parseImage(text), large), steps }, large);
  expect(plan.steps[0].timeSteps).toBeGreaterThan(1);
  expect(plan.steps.reduce((sum, step) => sum + step.timeSteps * step.repeat, 0)).toBe(11);
  expect(plan.steps.reduce((sum, step) => sum + step.cost, 0)).toBe(plan.cost);
});

test('the candidates for tuning differ, and come cheapest first', async () => {
  const pipeline = bindImage(parseImage(example('sobel')), large);
  const schedules = await searchPipeline(
    pipeline,
    { gap: 0 },
    await requestFor('openmp', { profile, count: 5 }),
  );
  expect(new Set(schedules.map(({ schedule }) => JSON.stringify(schedule))).size).toBe(5);
  const costs = schedules.map((one) => one.cost);
  expect(costs).toEqual(costs.toSorted((a, b) => a - b));
});

test.each([3, 4, 5])(
  'a tuned kernel is right, and so is the remembered one (seed %i)',
  async (seed) => {
    const sample = randomPipeline(seed);
    for (let call = 0; call < 2; call++) {
      const compiled = await compilePipeline(sample.pipeline, { target: 'js', tune: 3 });
      const outputs = compiled.runSync(sample.inputs, { outputs: outputsFor(sample) });
      expect(disagreement(sample, outputs)).toBeUndefined();
    }
  },
);

test('a remembered schedule keeps constants that JSON lacks', async () => {
  const a = { shape: [2], data: Float64Array.of(1, 2) };
  const base = bindImage(parseImage('input a : f64[n]\nb = a * 7\noutput b'), {
    shapes: { a: [2] },
  });
  for (const value of [Infinity, -Infinity, NaN, 0, -0].flatMap((each) => [each, each])) {
    const nodes = base.nodes.map((node) => (node.op === 'constant' ? { ...node, value } : node));
    const compiled = await compilePipeline({ ...base, nodes }, { target: 'js' });
    expect(compiled.runSync({ a }).b.data[0]).toBe(value);
  }
});

test('a call names the input or output that is wrong', async () => {
  const compiled = await compileImage(example('sobel'), { shapes: { a: [3, 3] }, target: 'js' });
  const a = { shape: [3, 3], data: new Float32Array(9) };
  expect(() => compiled.runSync({})).toThrow('the input a is missing');
  expect(() => compiled.runSync({ a: 1 })).toThrow('the input a must be an array');
  expect(() => compiled.runSync({ a }, { outputs: { c: a } })).toThrow('there is no output c');
  expect(() => compiled.runSync({ a }, { outputs: { b: a } })).toThrow(/overlap/);
  await expect(compileImage(example('sobel'), { ...large, tune: 0 })).rejects.toThrow(
    'tune must be',
  );
});

test("the tuner's reference lets go of the images that it no longer needs", () => {
  const pipeline = bindImage(parseImage(example('harris')), { shapes: { a: [4, 5] } });
  const inputs = { a: { shape: [4, 5], data: Float32Array.from({ length: 20 }, (_, n) => n * n) } };
  const [{ node }] = pipeline.outputs;
  const held = evaluateNodes(pipeline, inputs, {}, new Set([node])).filter(({ length }) => length);
  expect(held).toEqual([evaluateNodes(pipeline, inputs)[node]]);
});
