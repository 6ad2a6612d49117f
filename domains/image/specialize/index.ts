// `specialize(fn)`: an ordinary function over grids, run as compiled kernels.
import { kernels } from '../../../driver/forms/kernel.js';
import { targetFor } from '../../../driver/targets.js';
import { InputError } from '../../../src/errors.js';
import { type SpecializedTarget, type SpecializeOptions, Specializer } from './specializer.js';

export type { SpecializedTarget, SpecializeOptions };

export interface Specialized<Arguments extends unknown[], Result> {
  /** Compiles if it must. Calls take turns. Leave the arguments alone until the call has settled. */
  (...values: Arguments): Promise<Awaited<Result>>;
  /** Compiles for calls like this one, and gives their target. It changes no argument. */
  prepare(...values: Arguments): Promise<SpecializedTarget>;
  /** Throws an `InputError` unless a call like this one has been prepared or made. */
  runSync(...values: Arguments): Result;
  /** What ran the latest call. */
  readonly target: SpecializedTarget | undefined;
}

/** What lies outside the subset of docs/images.md runs as plain JavaScript, with one warning. */
export function specialize<Arguments extends unknown[], Result>(
  plain: (...values: Arguments) => Result,
  options: SpecializeOptions = {},
): Specialized<Arguments, Result> {
  if (typeof plain !== 'function') throw new InputError('specialize takes a function');
  const { target, precision = 'f64' } = options;
  targetFor({ name: 'images', form: kernels }, target);
  if (precision !== 'f32' && precision !== 'f64')
    throw new InputError(`there is no precision ${String(precision)}; choose f32 or f64`);
  const specializer = new Specializer(plain, { ...options });
  function specialized(this: unknown, ...values: Arguments): Promise<unknown> {
    return specializer.run(this, values);
  }
  return Object.defineProperties(specialized, {
    prepare: { value: (...values: Arguments) => specializer.prepare(values) },
    runSync: { value: (...values: Arguments) => specializer.runSync(values) },
    target: { get: () => specializer.target },
  }) as Specialized<Arguments, Result>;
}
