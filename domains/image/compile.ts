// From a pipeline to a callable. The schedule is remembered, so that a later process needs no search.
import type { MachineProfile } from '../../emit/profile/profile.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { recall, remember } from '../../emit/specializer/records.js';
import { InputError } from '../../src/errors.js';
import type { TimeLimit } from '../../src/result/plain.js';
import type { CompiledImage } from './bind.js';
import { fromText, toText } from './json.js';
import { compileSchedule } from './load.js';
import type { Pipeline } from './pipeline.js';
import type { Round } from './schedule.js';

export type { CompiledImage };

export interface CompileImageOptions extends TimeLimit {
  /** The default is `openmp`, or else `js` with a warning. One that is named never falls back. */
  readonly target?: LoopTarget;
  /** Times this many of the cheapest implementations on made-up images, and takes the fastest. */
  readonly tune?: number;
  readonly profile?: MachineProfile;
  readonly signal?: AbortSignal;
}

/** Raise it when the rules, the costs or the meaning of a schedule change. */
const SCHEDULE_VERSION = 2;
const MOST_TUNED = 64;

export async function compilePipeline(
  pipeline: Pipeline,
  options: CompileImageOptions = {},
  since?: number,
): Promise<CompiledImage> {
  const { target, tune = 1, profile, signal, timeLimit } = options;
  if (!Number.isInteger(tune) || tune < 1 || tune > MOST_TUNED)
    throw new InputError(`tune must be a whole number from 1 to ${MOST_TUNED}, but is ${tune}`);
  const key = ['image', SCHEDULE_VERSION, toText(pipeline), target, tune, profile];
  const known = await recall(key);
  if (typeof known === 'string')
    return compileSchedule({ pipeline, rounds: fromText(known) as Round[] }, target, signal);

  const { fastestSchedule } = await import('./tune.js');
  const { schedule, isFinal } = await fastestSchedule(pipeline, {
    target,
    tune,
    profile,
    signal,
    timeLimit,
    since,
  });
  if (isFinal) await remember(key, toText(schedule.rounds));
  return compileSchedule(schedule, target, signal);
}
