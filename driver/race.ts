// The core of the auto-tuner: it checks each candidate once, and times those that are right in turn.
import { NoImplementationError, ToolchainError } from '../src/errors.js';

export interface RaceOptions {
  /** For timing all candidates together, after their compiles. By default, 1. */
  readonly seconds?: number;
  /** In seconds. */
  readonly clock?: () => number;
  readonly signal?: AbortSignal;
}

/** A candidate's best time for one call, or why it is out. */
export type Trial =
  | { readonly seconds: number; readonly rejected?: undefined }
  | { readonly seconds?: undefined; readonly rejected: string };

export interface Outcome {
  /** Its place among the candidates. */
  readonly winner: number;
  /** One for each candidate that was tried, now or when the winner was remembered. */
  readonly trials: readonly Trial[];
}

/** A candidate that is ready to run. */
export interface Contender {
  /** Readies a call, off the clock. The first call is the one that is checked. */
  reset?(isFirst: boolean): void;
  /** May give a promise, and may block the event loop if `isBrief`. */
  call(isBrief: boolean): unknown;
  /** Why the result of the call is wrong, if it is. */
  check(): string | undefined | Promise<string | undefined>;
  /** Frees what it holds, its callable too, after the race. */
  dispose?(): unknown;
}

const ROUNDS = { least: 2, most: 1000 };
/** A call this short may block the event loop, and a trip to another thread would blur its time. */
const BRIEF_SECONDS = 0.01;

/** A candidate that does not compile is out. Anything else would stop them all. */
export function faultOf(error: unknown): string {
  if (error instanceof ToolchainError && Object.getPrototypeOf(error) === ToolchainError.prototype)
    return error.message;
  throw error;
}

/** @param candidates Each is ready to run, or is the reason why it is out. */
export async function race(
  candidates: readonly (Contender | string)[],
  { signal, seconds = 1, clock = () => performance.now() / 1000 }: RaceOptions,
): Promise<Outcome> {
  const time = async (contender: Contender, best?: number): Promise<number> => {
    signal?.throwIfAborted();
    contender.reset?.(best === undefined);
    const start = clock();
    const pending = contender.call(best !== undefined && best < BRIEF_SECONDS);
    if (pending !== undefined) await pending;
    return clock() - start;
  };

  const trials: Trial[] = [];
  const field: { place: number; contender: Contender; best: number }[] = [];
  for (const [place, contender] of candidates.entries()) {
    if (typeof contender === 'string') {
      trials[place] = { rejected: contender };
      continue;
    }
    const best = await time(contender);
    const rejected = await contender.check();
    if (rejected === undefined) field.push({ place, contender, best });
    else trials[place] = { rejected };
  }
  if (field.length === 0) {
    const reasons = trials.map(({ rejected }, place) => `\n  ${place}: ${rejected}`);
    throw new NoImplementationError(`the tuner rejected every candidate:${reasons.join('')}`);
  }

  // Taking turns spreads a busy spell of the machine over all candidates.
  const end = clock() + seconds;
  for (let round = 0; round < ROUNDS.least || (round < ROUNDS.most && clock() < end); round++) {
    for (const entry of field)
      entry.best = Math.min(entry.best, await time(entry.contender, entry.best));
    // Timers, and so an abort, get their turn.
    if (round % 8 === 7) await new Promise((resume) => setTimeout(resume));
  }
  for (const { place, best } of field) trials[place] = { seconds: best };
  return { winner: field.reduce((a, b) => (b.best < a.best ? b : a)).place, trials };
}
