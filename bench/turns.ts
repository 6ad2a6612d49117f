// The one way to time: sides take turns, so that a change in the machine's load touches all. A turn
// is the mean of calls in a row. `benchmark` times those of this process, and a peer times its own.
import { setTimeout as sleep } from 'node:timers/promises';
import Benchmark from 'benchmark';

export interface Sample {
  /** For one call. */
  readonly seconds: number;
}

/** Takes one turn. */
export type Side<Taken extends Sample = Sample> = () => Taken | Promise<Taken>;

export interface Timing extends Sample {
  readonly bestSeconds: number;
}

export interface TurnOptions {
  readonly rounds?: number;
  /** The seconds before each turn. Idle threads spin for a while, at the next side's cost. */
  readonly settling?: number;
}

/** A shorter call is repeated for this long. Its first time then only wakes threads and fills caches. */
const TURN_SECONDS = 0.05;

/** For each side, its median turn and the seconds of its best. */
export async function inTurn<Taken extends Sample>(
  sides: readonly Side<Taken>[],
  { rounds = 9, settling = 0.04 }: TurnOptions = {},
): Promise<(Taken & Timing)[]> {
  const turns = sides.map((): Taken[] => []);
  for (let round = 0; round < rounds; round++)
    for (const [n, side] of sides.entries()) {
      await sleep(1000 * settling);
      turns[n].push(await side());
    }
  return turns.map((taken) => {
    const sorted = taken.toSorted((a, b) => a.seconds - b.seconds);
    return { ...sorted[rounds >> 1], bestSeconds: sorted[0].seconds };
  });
}

/** One sample of `benchmark`, which finds how many calls fill a turn. */
function sample(options: Benchmark.Options): Promise<Sample> {
  return new Promise((resolve, reject) => {
    const bench: Benchmark = new Benchmark({
      minSamples: 1,
      maxTime: -1,
      minTime: TURN_SECONDS,
      ...options,
      onComplete: () =>
        bench.error ? reject(bench.error) : resolve({ seconds: bench.stats.mean }),
    });
    bench.run();
  });
}

export const sideOf =
  (call: () => unknown): Side =>
  () =>
    sample({ fn: () => void call() });

/** @param prepare Runs before each call, outside the timing. */
export function awaited(call: () => Promise<unknown>, prepare?: () => void): Side {
  const turn = async (minTime: number): Promise<Sample> => {
    const failures: unknown[] = [];
    const fn = (deferred: Benchmark.Deferred): void =>
      void call()
        .catch((error: unknown) => failures.push(error))
        .then(() => deferred.resolve());
    const taken = await sample({ fn, defer: true, minTime });
    if (failures.length > 0) throw failures[0];
    return taken;
  };
  if (!prepare) return () => turn(TURN_SECONDS);
  // `benchmark` does nothing between the calls of a sample, so each call is a sample of its own.
  return selfTimed(async (calls) => {
    const times: number[] = [];
    while (times.length < calls) {
      prepare();
      times.push((await turn(Number.MIN_VALUE)).seconds);
    }
    return times;
  });
}

/** @param time Makes so many calls in a row, and gives the seconds of each. */
export const selfTimed =
  (time: (calls: number) => Promise<number[]>): Side =>
  async () => {
    const [first] = await time(1);
    const times = first < TURN_SECONDS ? await time(Math.ceil(TURN_SECONDS / first)) : [first];
    return { seconds: times.reduce((a, b) => a + b) / times.length };
  };

/** For what can happen only once, such as a first call, or is too slow to repeat. */
export async function once<Result>(
  work: () => Result | Promise<Result>,
): Promise<Sample & { readonly result: Result }> {
  const start = performance.now();
  const result = await work();
  return { result, seconds: (performance.now() - start) / 1000 };
}
