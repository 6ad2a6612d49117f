// Times several sides in turn, so that a change in the machine's load touches all.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Arrays } from './problem.js';

export interface Timed {
  readonly seconds: number;
  readonly outputs: Arrays;
}

/** `seconds` is the median, and `outputs` are those of the last call. */
export interface Timing extends Timed {
  readonly bestSeconds: number;
}

const ROUNDS = 9;
/** The threads of OpenMP and of a BLAS spin for a while after their work, at the next side's cost. */
const SETTLING_MILLISECONDS = 250;

export async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const start = performance.now();
  const result = await work();
  return [result, (performance.now() - start) / 1000];
}

/** A first round warms each side up, and does not count. */
export async function inTurn(sides: readonly (() => Promise<Timed>)[]): Promise<Timing[]> {
  const times = sides.map((): number[] => []);
  const latest: Arrays[] = [];
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [n, side] of sides.entries()) {
      await sleep(SETTLING_MILLISECONDS);
      const { seconds, outputs } = await side();
      if (round > 0) times[n].push(seconds);
      latest[n] = outputs;
    }
  }
  return times.map((taken, n) => {
    const sorted = taken.toSorted((a, b) => a - b);
    return { seconds: sorted[ROUNDS >> 1], bestSeconds: sorted[0], outputs: latest[n] };
  });
}
