// Kernels that come as source of their author's own: compiled, cached and tuned as ours are.
import { checkArrays, checkParameters } from '../emit/arrays/checks.js';
import type { CompiledKernel, KernelArray, SourceKernel } from '../emit/kernel.js';
import type { LoopTarget } from '../emit/targets/index.js';
import type { Target } from '../emit/targets/target.js';
import { InputError } from '../src/errors.js';
import { checkWhole } from '../src/whole.js';
import { recall, remember } from './cache.js';
import { callable } from './forms/callable.js';
import { faultOf, type Outcome, race, type RaceOptions } from './race.js';
import type { Abortable } from './specializer.js';
import { onTarget, requireHost } from './targets.js';

/**
 * With no target it takes `openmp`, or else `js` with one warning. A named target never falls back,
 * and neither does a fault in the source.
 */
export async function compileKernel(
  kernel: SourceKernel,
  target?: LoopTarget,
  { signal }: Abortable = {},
): Promise<CompiledKernel> {
  signal?.throwIfAborted();
  if (typeof kernel !== 'object' || kernel === null)
    throw new InputError('a kernel must be an object with parameters, and a source for a target');
  const parameters = checkParameters(kernel.parameters);
  const lack = ({ name }: Target): string => `the kernel has no source for the ${name} target`;
  const form = {
    takes: ({ loops }: Target) => !!loops,
    refusal: (it: Target) =>
      typeof kernel[it.name as keyof SourceKernel] === (it.traits.native ? 'string' : 'function')
        ? undefined
        : lack(it),
  };
  return onTarget({ name: 'kernels', form }, target, async (chosen) => {
    requireHost(chosen);
    const loaded = await chosen.loops?.loadSource?.(kernel, signal);
    if (!loaded) throw new InputError(lack(chosen));
    return callable(parameters, chosen.name as LoopTarget, loaded);
  });
}

export interface TuneOptions extends RaceOptions {
  /** Makes arrays for one call, which stay as they are. A remembered winner needs none. */
  sample(): readonly KernelArray[] | Promise<readonly KernelArray[]>;
  /** Writes the right results into a copy of the sample. */
  reference(arrays: readonly KernelArray[]): void | Promise<void>;
  /** JSON for whatever else decides the winner, besides the sources and the machine. */
  readonly key?: unknown;
  readonly target?: LoopTarget;
  /** How many candidates to try, from the first on. By default, all. */
  readonly count?: number;
  /** The largest error, as a share of the largest magnitude in the right result. */
  readonly tolerance?: number;
}

export interface Tuned extends Outcome {
  readonly kernel: CompiledKernel;
  readonly remembered: boolean;
}

/** @param candidates Kernels that take the same arrays, the most promising first. */
export async function tune(all: readonly SourceKernel[], options: TuneOptions): Promise<Tuned> {
  const { target, count = all.length, tolerance, seconds, signal } = options;
  signal?.throwIfAborted();
  if (all.length === 0) throw new InputError('there is no candidate to tune');
  checkWhole('the count of candidates', count, 1);
  for (const [name, value = 0] of Object.entries({ seconds, tolerance }))
    if (!(value >= 0)) throw new InputError(`${name} must be a number from 0 up, not ${value}`);
  const candidates = all.slice(0, count);
  const compile = (kernel: SourceKernel): Promise<CompiledKernel> =>
    compileKernel(kernel, target, { signal });
  const sources = candidates.map((kernel) => ({ ...kernel, js: String(kernel.js) }));
  const key = ['tune', options.key, target, tolerance, sources];

  const record = (await recall(key)) as (Outcome & { target: string }) | undefined;
  if (record?.trials?.[record.winner]) {
    const { winner, trials } = record;
    const kernel = await compile(candidates[winner]);
    // A compiler may have come or gone since.
    if (kernel.target === record.target) return { kernel, winner, trials, remembered: true };
  }
  const given = await options.sample();
  const visible = checkParameters(candidates[0].parameters).filter(
    ({ role }) => role !== 'workspace',
  );
  const sample = checkArrays(visible, given, false).map((data, n) => ({
    shape: visible[n].shape,
    data,
  }));
  const compiled = await Promise.all(candidates.map((kernel) => compile(kernel).catch(faultOf)));
  const { kernelReferee } = await import('./forms/referee.js');
  const enter = kernelReferee({
    sample,
    reference: (arrays) => options.reference(arrays),
    tolerance,
    signal,
  });
  const field = await Promise.all(compiled.map((it) => (typeof it === 'string' ? it : enter(it))));
  const { winner, trials } = await race(field, options);
  const kernel = compiled[winner] as CompiledKernel;
  await remember(key, { target: kernel.target, winner, trials });
  return { kernel, winner, trials, remembered: false };
}
