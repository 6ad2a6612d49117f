// One file of each format, as commit 3081426 wrote or read it. Users hold such files: never edit these.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatTerm, optimize, parseRules } from 'eggwright';
import { readProfile, writeProfile } from 'eggwright/emit';
import { compileImage, parseImage } from 'eggwright/image';
import { taskPlots, taskTimeline } from 'eggwright/report';
import { optimizeTasks } from 'eggwright/tasks';
import { optimizeTensors, parseTensors } from 'eggwright/tensor';
import { cholesky, choleskyProblem } from '../../examples/tasks/cholesky.js';

const stored = (file: string) => readFileSync(new URL(file, import.meta.url));
const array = (shape: number[], ...values: number[]) => ({
  shape,
  data: Float64Array.from(values),
});

test('a machine profile of version 1 keeps every field, and prices a plan', async () => {
  const bytes = stored('machine.profile.json');
  const [profile, fields] = [readProfile(bytes), JSON.parse(String(bytes))];
  expect(profile).toMatchObject(fields);
  expect(JSON.parse(writeProfile(profile))).toMatchObject(fields);
  const product = 'range n = 200 : i j k\nC[i,j] = A[i,k] * B[k,j]';
  const { cost } = await optimizeTensors(product, { profile });
  const slower = await optimizeTensors(product, { profile: { ...profile, flop: 9 * fields.flop } });
  expect(slower.cost).toBeGreaterThan(cost);
});

test('a characterization of version 1 is plotted, and has the fields of a new one', async () => {
  const counted = JSON.parse(String(stored('cholesky.characterization.json')));
  const plots = taskPlots(counted);
  expect(plots.taskLengths).toContain('cholesky: task lengths (counted)');
  expect(plots.taskLengths).toContain('potrf+trsm+syrk');
  for (const plot of [plots.blockSizes, plots.accessShares]) expect(plot).toContain('512 B');
  expect(plots.blockUse).toContain('4 KiB');
  expect(JSON.parse(taskTimeline(counted.spans)).traceEvents.slice(-2)).toMatchObject([
    { name: 'main', dur: 0 },
    { name: 'potrf', dur: 3.392, args: { task: 'potrf(a[0,0]) and 3 more' } },
  ]);

  const { ranges, inputs } = choleskyProblem(16);
  const plan = await optimizeTasks(cholesky, { ranges, workers: 2, grain: { tiles: { n: 8 } } });
  const fresh = await plan.count(inputs);
  expect(Object.keys(fresh)).toEqual(expect.arrayContaining(Object.keys(counted)));
  expect(fresh).toMatchObject({ version: 1, work: counted.work });
});

test('a .tensor file gives its outputs', async () => {
  const plan = await optimizeTensors(parseTensors(stored('energy.tensor')));
  const { run } = await plan.compile('js');
  const inputs = {
    eps: array([2], 6, 7),
    F: array([3, 3], 1, 2, 3, 4, 5, 6, 7, 8, 9),
    w: array([3], 1, 0, -1),
  };
  const expected = { é: array([], 35), d: array([3], -1, 3, 7) };
  expect(await run({ ...inputs, v: array([3, 2], 1, 2, 3, 4, 5, 6) })).toEqual(expected);
  expect(await run(inputs), 'v is constant').toEqual(expected);
});

test('an .image file gives its outputs', async () => {
  const specification = parseImage(stored('sharpen.image'));
  const kernel = await compileImage(specification, { ranges: { rows: 2 }, target: 'js' });
  const a = { shape: [2, 4], data: Uint8Array.of(0, 16, 32, 240, 64, 0, 160, 16) };
  const { sharp, detail } = kernel.runSync({ a, amount: 0.5 });
  expect(sharp.data).toEqual(Uint8Array.of(8, 8, 8, 255, 86, 8, 199, 8));
  expect(detail.data).toEqual(Float32Array.of(-20, -20, -50, 128, 44, -36, 78, -96));
});

test('a .rules file keeps its rules and declarations', async () => {
  const domain = parseRules(stored('algebra.rules'));
  expect(domain.rules.map(({ name }) => name).join(' ')).toBe(
    'commute line-9 double double-reversed cancel untile invert',
  );
  for (const [given, cheapest, cost] of [
    ['(twice x)', '(+ x x)', 2],
    ['(+ 1/2 (/ 3 3))', '3/2', 1],
    ['(tile[8] (copy x) y z)', '(flat[8] x y z)', 4],
    ['(g (f x))', 'x', 1],
    ['(h (* 0 0) (* x x))', '(h 0 (* x x))', 11],
  ] as const) {
    const result = await optimize(domain, given);
    expect([formatTerm(result.implementation), result.cost]).toEqual([cheapest, cost]);
  }
  expect(() => domain.parse('(/ x)')).toThrow('operand');
});
