// The auto-tuner: a cost model names the best few kernels, and the machine picks among them.
import { InputError } from '../../src/errors.js';
import { disagreement, spoil } from './agreement.js';
import { checkArrays, checkParameters } from './checks.js';
import { type AnyKernel, compileKernel, kernelFor } from './compile.js';
import { emitKernel } from './emit.js';
import type { CompiledKernel, Kernel, KernelArray, LoopTarget, SourceKernel } from './kernel.js';
import {
  checkRace,
  faultOf,
  isOutcome,
  type Outcome,
  race,
  type RaceOptions,
  type Runner,
} from './race.js';
import { recall, remember } from './records.js';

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
export function tune(candidates: readonly SourceKernel[], options: TuneOptions): Promise<Tuned>;
/** @internal */
// eslint-disable-next-line @typescript-eslint/unified-signatures -- the loop form is not public
export function tune(candidates: readonly AnyKernel[], options: TuneOptions): Promise<Tuned>;
export async function tune(all: readonly AnyKernel[], options: TuneOptions): Promise<Tuned> {
  const { target, count, signal } = options;
  checkOptions(all, options);
  const candidates = all.slice(0, count);
  const kernels = await Promise.all(candidates.map((one) => kernelFor(one, target ?? 'openmp')));
  const sources = await Promise.all(kernels.map((kernel) => sourceOf(kernel, target ?? 'openmp')));
  const key = ['tune', options.key, target, options.tolerance, sources];

  const record = await recall(key);
  if (isOutcome(record, candidates.length) && 'target' in record) {
    const { winner, trials } = record;
    const kernel = await compileKernel(candidates[winner], target, { signal });
    // A compiler may have come or gone since.
    if (kernel.target === record.target) return { kernel, winner, trials, remembered: true };
  }
  const { kernel, winner, trials } = await raceKernels(candidates, kernels[0], options);
  await remember(key, { target: kernel.target, winner, trials });
  return { kernel, winner, trials, remembered: false };
}

function checkOptions(candidates: readonly AnyKernel[], options: TuneOptions): void {
  const { count = 1, tolerance = 0 } = options;
  checkRace(candidates.length, options);
  if (!Number.isInteger(count) || count < 1)
    throw new InputError(`the count of candidates must be a whole number above 0, not ${count}`);
  if (!(tolerance >= 0))
    throw new InputError(`tolerance must be a number from 0 up, not ${tolerance}`);
}

const sourceOf = async (kernel: Kernel | SourceKernel, target: LoopTarget): Promise<unknown> => [
  kernel.parameters,
  'program' in kernel
    ? await emitKernel(kernel, target)
    : [kernel.openmp, kernel.cilk, kernel.blas, String(kernel.js)],
];

/** Unlike `slice`, this also copies a Node Buffer. */
const copyOf = ({ shape, data }: KernelArray): KernelArray => ({
  shape,
  data: Uint8Array.prototype.slice.call(data),
});

async function raceKernels(
  candidates: readonly AnyKernel[],
  first: Kernel | SourceKernel,
  options: TuneOptions,
): Promise<Omit<Tuned, 'remembered'>> {
  const { target, tolerance, signal } = options;
  const parameters = checkParameters(first.parameters).filter(({ role }) => role !== 'workspace');
  const sample = await options.sample();
  checkArrays(parameters, sample, false);
  const compiled = await Promise.all(
    candidates.map((candidate) => compileKernel(candidate, target, { signal }).catch(faultOf)),
  );
  const expected = sample.map(copyOf);
  await options.reference(expected);

  // Calls are timed on the kind of memory that they will later be given.
  const owner = compiled.find((kernel) => typeof kernel !== 'string');
  const arrays = owner ? parameters.map((parameter) => owner.allocate(parameter)) : [];
  const runnerOf = (kernel: CompiledKernel): Runner => ({
    reset: (isFirst) =>
      parameters.forEach(({ role }, n) => {
        if (isFirst && role === 'output') spoil(arrays[n], expected[n]);
        else if (isFirst || role === 'update') arrays[n].data.set(sample[n].data);
      }),
    call: (isBrief) => (isBrief ? kernel.runSync(arrays) : kernel.run(arrays, { signal })),
    check: () => disagreement(parameters, arrays, expected, tolerance),
  });
  const runners = compiled.map((it) => (typeof it === 'string' ? it : runnerOf(it)));
  const outcome = await race(runners, options);
  return { ...outcome, kernel: compiled[outcome.winner] as CompiledKernel };
}
