import { availableParallelism } from 'node:os';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { InputError, ToolchainError } from 'eggwright';
import { calibrate, defaultProfile } from 'eggwright/emit';
import { checkProfile } from '../../emit/profile/file.js';
import { fitTimes } from '../../emit/profile/fit.js';
import { CORE_PROBES, messageProbes, type Probe } from '../../emit/profile/probes.js';
import { TIME_NAMES, type Times } from '../../emit/profile/profile.js';
import { hasMpi, hasOpenmp } from '../toolchains.js';

const OF_MESSAGES = ['latency', 'send', 'reduce'] as const;
const PROBES = [...CORE_PROBES, ...messageProbes(48)];
/** From a fifth of each default to five times it, so that a fit that stays put is caught. */
const other = Object.fromEntries(
  TIME_NAMES.map((name, at) => [name, defaultProfile[name] * [5, 0.2, 2.5][at % 3]]),
) as unknown as Times;
const measure = (probes: readonly Probe[], noise: (at: number) => number = () => 1) =>
  probes.map((probe, at) => ({ probe, seconds: probe.predict(other) * noise(at) }));

afterEach(() => vi.unstubAllEnvs());

describe('the fit', () => {
  test('finds every time of another machine', () => {
    const { times, assumed } = fitTimes(measure(PROBES));
    for (const name of TIME_NAMES) expect(times[name] / other[name], name).toBeCloseTo(1, 1);
    expect(assumed).toEqual([]);
  });

  test('predicts every probe within 15% when each is 10% off', () => {
    const { times } = fitTimes(measure(PROBES, (at) => (at % 2 ? 1.1 : 0.9)));
    for (const probe of PROBES)
      expect(Math.abs(probe.predict(times) / probe.predict(other) - 1)).toBeLessThan(0.15);
  });

  test('names what no probe measures, also where a clock was too coarse', () => {
    const { times, assumed } = fitTimes([
      ...measure(CORE_PROBES),
      ...measure(messageProbes(2), () => 0),
    ]);
    expect(assumed).toEqual(OF_MESSAGES);
    for (const name of OF_MESSAGES) expect(times[name]).toBe(defaultProfile[name]);
  });

  test('keeps a time positive where the best fit is negative', () => {
    const freeSums = PROBES.map((probe) => ({
      probe,
      seconds: probe.predict({ ...other, reduce: -other.send / 2 }),
    }));
    const { reduce } = fitTimes(freeSums).times;
    expect(reduce).toBeGreaterThan(0);
    expect(reduce).toBeLessThan(defaultProfile.reduce / 10);
  });
});

test.each([
  [{ processes: 0 }, 'processes must be a whole number'],
  [{ timeLimit: Infinity }, 'timeLimit must be a number of seconds'],
  [{ processes: 1e6 }, 'would wait for each other'],
])('refuses %o', async (options, message) => {
  const failure = calibrate(options);
  await expect(failure).rejects.toThrow(InputError);
  await expect(failure).rejects.toThrow(message);
});

describe.skipIf(!hasOpenmp || availableParallelism() < 2)('on this machine', () => {
  test.skipIf(!hasMpi)('measures every time', async () => {
    const profile = checkProfile(await calibrate({ processes: 2, timeLimit: 1 }));
    expect(profile).toMatchObject({ cores: availableParallelism(), assumed: [] });
    expect(profile.description).toContain('between 2 processes');
    expect(
      TIME_NAMES.filter((name) => profile[name] !== defaultProfile[name]).length,
    ).toBeGreaterThan(7);
  });

  test('says what it could not measure without MPI', async () => {
    vi.stubEnv('MPICXX', 'no-such-mpicxx');
    const profile = await calibrate({ timeLimit: 0.1 });
    expect(profile.assumed).toEqual(OF_MESSAGES);
    expect(profile.description).toMatch(
      /not measured, since the MPI compiler no-such-mpicxx was not found$/,
    );
  });

  test.skipIf(!hasMpi)('reports a launcher that fails', async () => {
    vi.stubEnv('MPIRUN', 'false');
    vi.stubEnv('SLURM_JOB_ID', '1');
    const failure = calibrate({ timeLimit: 0.1 });
    await expect(failure).rejects.toThrow(ToolchainError);
    await expect(failure).rejects.toThrow(/could not start: .*false ended with status 1/);
  });

  test('stops on an abort', async () => {
    const signal = AbortSignal.timeout(200);
    await expect(calibrate({ processes: 1, timeLimit: 1000, signal })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });
});
