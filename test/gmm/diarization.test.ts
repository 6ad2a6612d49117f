// The example of diarization, on synthetic meetings whose speakers are known.
import { describe, expect, it } from 'vitest';
import { diarize } from '../../examples/diarization/diarize.js';
import { errorRate, syntheticMeeting } from '../../examples/diarization/meeting.js';
import { hasOpenmp } from '../toolchains.js';

describe('diarization', () => {
  it.skipIf(!hasOpenmp).each([
    { count: 1, seconds: 40, clusters: 4 },
    { count: 3, seconds: 100, clusters: 8 },
  ])(
    'recovers $count synthetic speakers from $clusters clusters',
    async ({ count, seconds, clusters }) => {
      const { frames, speakers } = syntheticMeeting(count, seconds, 7);
      const found = await diarize(frames, { clusters, segment: 100, target: 'openmp' });
      expect(new Set(found).size).toBe(count);
      // A turn ends within a segment, which costs about 3%.
      expect(errorRate(speakers, found)).toBeLessThan(0.05);
    },
  );

  it('counts split and merged speakers as errors, but not other names', () => {
    const rate = (...found: number[]): number =>
      errorRate(Int32Array.of(0, 0, 1, 1), Int32Array.from(found));
    expect([rate(5, 5, 0, 0), rate(0, 1, 2, 2), rate(0, 0, 0, 0)]).toEqual([0, 0.25, 0.5]);
  });
});
