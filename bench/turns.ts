// Times several sides in turn, so that a change in the machine's load touches all.
import { setTimeout as sleep } from 'node:timers/promises';

/** Makes so many calls in a row, and gives the seconds of each. */
export type Side = (calls: number) => number[] | Promise<number[]>;

export interface Timing {
  readonly seconds: number;
  readonly bestSeconds: number;
}

const ROUNDS = 7;
const MOST_CALLS = 7;
const TURN_SECONDS = 0.1;
/** Idle threads spin for a while after their work, at the next side's cost. */
const SETTLING_MILLISECONDS = 40;

export const sideOf =
  (call: () => unknown): Side =>
  (calls) =>
    Array.from({ length: calls }, () => {
      const start = performance.now();
      call();
      return (performance.now() - start) / 1000;
    });

export function summarize(times: readonly number[]): Timing {
  const sorted = times.toSorted((a, b) => a - b);
  return { seconds: sorted[sorted.length >> 1], bestSeconds: sorted[0] };
}

/**
 * Each side's first call does not count. Nor does the first of a turn of several, which wakes the
 * threads and refills the caches.
 */
export async function inTurn(sides: readonly Side[]): Promise<Timing[]> {
  const calls: number[] = [];
  for (const side of sides) {
    const [first] = await side(1);
    const [seconds] = first < TURN_SECONDS * 2 ? await side(1) : [first];
    calls.push(Math.min(Math.ceil(TURN_SECONDS / seconds), MOST_CALLS));
  }
  const times = sides.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [n, side] of sides.entries()) {
      await sleep(SETTLING_MILLISECONDS);
      times[n].push(...(await side(calls[n])).slice(calls[n] > 1 ? 1 : 0));
    }
  }
  return times.map(summarize);
}
