// The work that makes a graph. It is written once, as calls of a loop program, and runs on a call's
// target, or at once for a caller who cannot wait.
import { checkOptions } from '../../driver/options.js';
import type { ArrayClass } from '../../emit/arrays/storage.js';
import { unshared } from '../../emit/arrays/unshared.js';
import { NEVER } from '../../emit/host.js';
import { placedOnce, zerosFor } from '../../emit/loops/arrays.js';
import { loadAtOnce } from '../../emit/loops/at-once.js';
import type { LoadedLoops, LoopData } from '../../emit/loops/load.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import { type Machine, machineFor } from '../../emit/machine.js';
import { targetNamed } from '../../emit/targets/index.js';
import { codeFor } from './compile.js';
import { NO_ROOM, type SetUpOptions } from './job.js';
import { MOST_CORES } from './plan.js';

/** What a piece of work has at hand. */
export interface Site {
  /** How many parts to cut work on so many entries into. */
  partsFor(entries: number): number;
  /** An array for a caller lies in ordinary memory. */
  zeros<Data extends LoopData>(type: ArrayClass<Data>, length: number, isForCaller?: boolean): Data;
  /** For an array that never changes. */
  placed(array: LoopData): LoopData;
}

/** It yields calls of entries, each with the number of edges that it works on. */
export type Work<Result> = (
  site: Site,
) => Generator<[entry: number, arrays: LoopData[], edges: number], Result, void>;

/** A part is at least so many forks of work, since its thread spins that long while the collector needs a core. */
const PART_FORKS = 3000;
const SMALL_LENGTH = 2 ** 14;
/** Work on more should not block the event loop. */
export const BRIEF_ENTRIES = 2 ** 22;

type Pace = Pick<Machine, 'cores' | 'fork' | 'jump'>;
const ONE_THREAD: Pace = { cores: 1, fork: 1, jump: 1 };

export const siteOf = (loops: LoadedLoops, { cores, fork, jump }: Pace): Site => ({
  partsFor: (entries) =>
    Math.min(cores, MOST_CORES, Math.floor((entries * jump) / (PART_FORKS * fork)) || 1),
  zeros(type, length, isForCaller) {
    const array = zerosFor(loops, type, length, NO_ROOM, isForCaller ? [] : undefined);
    // A small array is seldom part of a call on another thread, and the mark costs as much as it does.
    return isForCaller || length < SMALL_LENGTH ? array : unshared(array);
  },
  placed: (array) => placedOnce(loops, array),
});

export interface SetUp {
  now<Result>(work: Work<Result>): Result;
  /** Loads the code. The work that its result starts runs to its end, since other calls may wait for it. */
  on(options: SetUpOptions): Promise<<Result>(work: Work<Result>) => Promise<Result>>;
}

export function setUpBy(key: string, lower: () => LoopProgram): SetUp {
  const { compile } = codeFor(key, lower);
  let atOnce: LoadedLoops | undefined;
  return {
    now(work) {
      const calls = work(siteOf((atOnce ??= loadAtOnce(lower())), ONE_THREAD));
      for (let call = calls.next(); ; call = calls.next()) {
        if (call.done) return call.value;
        atOnce.callSync(call.value[0], call.value[1]);
      }
    },
    async on({ target, profile, signal }) {
      checkOptions({ signal });
      const loops = await compile(target, { signal });
      const machine = await machineFor(targetNamed(loops.target), profile);
      return async (work) => {
        const calls = work(siteOf(loops, machine));
        for (let call = calls.next(); ; call = calls.next()) {
          if (call.done) return call.value;
          const [entry, arrays, edges] = call.value;
          await loops.call(entry, arrays, NEVER, edges < BRIEF_ENTRIES);
        }
      };
    },
  };
}
