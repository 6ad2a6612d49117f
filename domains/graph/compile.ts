// From a program to compiled steps, or to the one warning that it must run as it is.
import { Recent } from '../../driver/cache.js';
import { type CompiledLoops, cpuLoops } from '../../driver/forms/loops.js';
import { planOf } from '../../driver/plan.js';
import type { Actions } from '../../driver/specializer.js';
import { warn } from '../../emit/host.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import { sourceOf } from '../../emit/reader/index.js';
import type { Traits } from '../../emit/targets/target.js';
import type { GraphOptions } from './job.js';
import { lowerSteps } from './lower/steps.js';
import { type Reading, readProgram, Unspecialized } from './operators/read.js';
import type { Program } from './program.js';

/** Code that holds every variant, so that it needs no search. */
export function codeFor(
  key: string,
  lower: (traits: Traits) => LoopProgram,
): Actions<CompiledLoops> {
  const { emit, compile } = planOf(
    {
      name: 'graphs',
      form: cpuLoops,
      codeKey: () => key,
      lower: (_, traits) => ({ program: lower(traits) }),
      bind: (loops) => loops,
    },
    {},
  );
  // A small run takes less time than the driver's look into its cache.
  const loaded = new Map<string | undefined, CompiledLoops>();
  return {
    emit: (target, { name = 'graph' } = {}) => emit(target, { name }),
    async compile(target, options) {
      const loops = loaded.get(target) ?? (await compile(target, options));
      loaded.set(target, loops);
      return loops;
    },
  };
}

export interface Steps extends Actions<CompiledLoops> {
  readonly key: string;
  readonly reading: Reading;
}

const known = new Recent<Steps | Unspecialized>(256);
/** One function may be part of several programs, as with and without a mask. */
const warned = new Set<string>();

/** The reader refuses whatever a function closes over, so its source is all that counts. */
export const keyOf = (program: Program): string =>
  JSON.stringify(program, (_, value: unknown) => {
    if (typeof value === 'function') return sourceOf(value);
    return typeof value === 'number' ? String(value) : value;
  });

export function stepsOf(
  program: Program,
  { onWarning = warn }: GraphOptions,
): Steps | Unspecialized {
  const key = keyOf(program);
  const entry = known.get(key);
  if (entry) return entry;
  try {
    const reading = readProgram(program);
    return known.set(key, {
      key,
      reading,
      ...codeFor(key, (traits) => lowerSteps(reading, traits)),
    });
  } catch (error) {
    if (!(error instanceof Unspecialized)) throw error;
    if (!warned.has(error.message)) onWarning(error.message);
    warned.add(error.message);
    return known.set(key, error);
  }
}
