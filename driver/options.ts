// The options that mean the same in every domain, and their checks.
import { checkPlacement, type Placement } from '../emit/placement.js';
import type { MachineProfile } from '../emit/profile/profile.js';
import { InputError } from '../src/errors.js';
import { Deadline } from '../src/extract/deadline.js';
import type { InspectOption, Limits } from '../src/options.js';
import { checkWhole } from '../src/whole.js';

export interface DriverOptions<Name extends string = string> extends InspectOption, Placement {
  /**
   * The default is the usual native target, or else `wasm` or `js` with one warning and a new search. One
   * that is named never falls back.
   */
  readonly target?: Name;
  /** The constants of the cost model, from `calibrate`. */
  readonly profile?: MachineProfile;
  /** Times this many of the cheapest plans, takes the fastest, and remembers it. */
  readonly tune?: number;
  /** Seconds from the call until there is a plan. The time of a compiler or a tuner comes on top. */
  readonly timeLimit?: number;
  readonly signal?: AbortSignal;
  /** @internal */
  readonly clock?: Limits['clock'];
  /** @internal */
  readonly since?: Limits['since'];
}

export const MOST_TUNED = 64;

export function checkOptions(options: DriverOptions): void {
  const { tune = 1, timeLimit = 0, signal } = options;
  checkPlacement(options);
  checkWhole('tune', tune, 1, MOST_TUNED);
  if (typeof timeLimit !== 'number' || !(timeLimit >= 0))
    throw new InputError(`timeLimit must be a number that is not negative, but is ${timeLimit}`);
  signal?.throwIfAborted();
}

/** @internal */
export const deadlineOf = ({ timeLimit, signal, clock, since }: DriverOptions): Deadline =>
  new Deadline(timeLimit ?? Infinity, signal, clock, since);

/** For a call that has work to do before it reaches the driver. */
export const fromNow = <Options extends DriverOptions>(options: Options): Options => ({
  since: options.clock ? undefined : performance.now() / 1000,
  ...options,
});
