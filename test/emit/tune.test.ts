// The auto-tuner and its records. Time is a counter, which each candidate moves on by its own cost.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, NoImplementationError } from 'eggwright';
import { recall, remember, type SourceKernel, tune, type TuneOptions } from 'eggwright/emit';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { fastest } from '../../driver/tune.js';
import { hasOpenmp } from '../toolchains.js';

let [folder, now] = ['', 0];
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'eggwright-tune-'));
  vi.stubEnv('EGGWRIGHT_CACHE_DIR', folder);
  now = 0;
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

const shape = [3];
const parameters = [
  { name: 'x', type: 'f64', shape, role: 'input' },
  { name: 'y', type: 'f64', shape, role: 'output' },
] as const;

/** Squares the first `count` elements, and adds `error`. */
const squaring = (seconds: number | (() => number), error = 0, count = 3): SourceKernel => ({
  parameters,
  js(x, y) {
    now += typeof seconds === 'number' ? seconds : seconds();
    for (let i = 0; i < count; i++) y[i] = x[i] ** 2 + error;
  },
});

const options: TuneOptions = {
  target: 'js',
  clock: () => now,
  seconds: 100,
  sample: () => [Float64Array.of(1, 2, 0), new Float64Array(3)].map((data) => ({ shape, data })),
  reference: ([x, y]) => y.data.set(x.data.map((value) => value * value)),
};

describe('the tuner', () => {
  it('takes the fastest that is right, by its best time', async () => {
    const coldTimes = [50, 9];
    const coldAtFirst = squaring(() => coldTimes.shift() ?? 2);
    const { winner, trials, kernel } = await tune(
      [squaring(4), squaring(1, 1e-6), coldAtFirst, squaring(1, 0, 2), squaring(1, NaN)],
      options,
    );
    expect(winner).toBe(2);
    expect(trials).toEqual([
      { seconds: 4 },
      { rejected: 'element 0 of y is 1.000001, but the reference has 1' },
      { seconds: 2 },
      // The element that it leaves out is 0 both in the sample and in the right result.
      { rejected: 'element 2 of y is NaN, but the reference has 0' },
      { rejected: expect.stringContaining('is NaN') },
    ]);
    const arrays = await options.sample();
    kernel.runSync(arrays);
    expect([...arrays[1].data]).toEqual([1, 4, 0]);
  });

  it('keeps to its count, its tolerance and its time', async () => {
    const candidates = [squaring(4), squaring(2, 1e-6), squaring(1)];
    const { winner, trials } = await tune(candidates, { ...options, count: 2, tolerance: 1e-5 });
    expect([winner, trials.length]).toEqual([1, 2]);
    // One round that checks, and the 17 that begin within 100 seconds.
    expect(now).toBe(6 + 17 * 6);
  });

  it('gives every call of an update the same start', async () => {
    const seen = new Set<number>();
    const step: SourceKernel = {
      parameters: [{ ...parameters[0], role: 'update' }],
      js: (x) => void (seen.add(x[0]++), (now += 10)),
    };
    const sample = [{ shape, data: Float64Array.of(7, 0, 0) }];
    await tune([step], { ...options, sample: () => sample, reference: ([x]) => void x.data[0]++ });
    expect([[...seen], sample[0].data[0]]).toEqual([[7], 7]);
  });

  it('says why, if none is right, and remembers nothing', async () => {
    const tuned = tune([squaring(1, 1)], options);
    await expect(tuned).rejects.toThrow(NoImplementationError);
    await expect(tuned).rejects.toThrow(/every candidate:\n {2}0: element 0 of y is 2/);
    expect(entries()).toEqual([]);
  });

  it('remembers the winner, for the same candidates, key and threads', async () => {
    const candidates = [squaring(4), squaring(2)];
    const first = await tune(candidates, options);
    const sample = vi.fn(options.sample);
    expect(await tune(candidates, { ...options, sample })).toMatchObject({
      winner: 1,
      trials: first.trials,
      remembered: true,
    });
    expect([first.remembered, sample.mock.calls]).toEqual([false, []]);

    const other = { ...candidates[0], openmp: '// another source' };
    const changed = [
      await tune([other, candidates[1]], options),
      await tune(candidates, { ...options, key: 'other' }),
    ];
    vi.stubEnv('OMP_NUM_THREADS', '7');
    changed.push(await tune(candidates, options));
    expect(changed.map(({ remembered }) => remembered)).toEqual([false, false, false]);
  });

  it('tunes again if the record names no candidate', async () => {
    await tune([squaring(1)], options);
    rewriteRecord((text) => text.replace('"winner":0', '"winner":5'));
    expect(await tune([squaring(1)], options)).toMatchObject({ winner: 0, remembered: false });
  });

  it('stops on an abort', async () => {
    const controller = new AbortController();
    const aborting = squaring(() => (now > 2 && controller.abort(new Error('enough')), 1));
    const tuned = tune([aborting], { ...options, signal: controller.signal });
    await expect(tuned).rejects.toThrow('enough');
    expect(now).toBe(4);
  });

  it.each([
    { count: 0 },
    { count: 1.5 },
    { seconds: -1 },
    { tolerance: NaN },
    { sample: () => [] },
  ])('refuses %o', (bad) =>
    expect(tune([squaring(1)], { ...options, ...bad })).rejects.toThrow(InputError),
  );

  it.skipIf(!hasOpenmp)('rejects C++ that is wrong or does not compile (needs C++)', async () => {
    const candidates = ['2 * x[i]', 'absent', 'x[i] * x[i]'].map((value) => ({
      parameters,
      openmp: `void kernel(const double* x, double* y) { for (int i = 0; i < 3; i++) y[i] = ${value}; }`,
    }));
    const { trials } = await tune(candidates, { ...options, target: 'openmp', clock: () => now++ });
    expect(trials).toEqual([
      { rejected: expect.stringContaining('element 0 of y is 2') },
      { rejected: expect.stringContaining('absent') },
      { seconds: 1 },
    ]);
  });
});

const entries = (): string[] =>
  fs.readdirSync(join(folder, 'libraries-v1')).map((name) => join(folder, 'libraries-v1', name));

/** Leaves an intact entry, as another release would have written it. */
function rewriteRecord(change: (text: string) => string): void {
  const [path] = entries();
  const text = change(fs.readFileSync(path, 'utf8'));
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 32);
  fs.rmSync(path);
  fs.writeFileSync(path.replace(/\w+\.json$/, `${digest}.json`), text);
}

describe('a record', () => {
  it('has only the latest value', async () => {
    expect(await recall('key')).toBeUndefined();
    for (const value of [1, { a: [2] }]) await remember('key', value);
    expect([await recall('key'), await recall('other')]).toEqual([{ a: [2] }, undefined]);
    expect(entries().map((path) => fs.readFileSync(path, 'utf8'))).toEqual(['{"value":{"a":[2]}}']);
  });

  it('counts as absent if it is damaged', async () => {
    await remember('key', 1234);
    fs.writeFileSync(entries()[0], '{"value":1235}');
    expect([await recall('key'), entries()]).toEqual([undefined, []]);
  });
});

describe('tuning variants', () => {
  const SECONDS: Record<string, number> = { slow: 0.5, wrong: 0.1, quick: 0.2 };
  const prepare = vi.fn((name: string) => ({
    async call() {
      await Promise.resolve();
      now += SECONDS[name];
    },
    check: () => (name === 'wrong' ? 'it is off' : undefined),
  }));
  const tuned = (names: string[], key = 1) =>
    fastest([key, names], async () => names.map((name) => prepare(name)));
  beforeEach(() => {
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => 1000 * now);
    return () => clock.mockRestore();
  });

  it('takes the fastest that is right, and prepares none the next time', async () => {
    const names = Object.keys(SECONDS);
    expect(await tuned(names)).toBe(2);
    prepare.mockClear();
    expect(await tuned(names)).toBe(2);
    expect(prepare).not.toHaveBeenCalled();
    expect(await tuned(names, 2)).toBe(2);
    expect(prepare).toHaveBeenCalledTimes(3);
    expect(await tuned(names.toReversed())).toBe(0);
  });

  it('fails with no variant that is right', async () => {
    await expect(tuned(['wrong'])).rejects.toThrow(NoImplementationError);
  });
});
