// The auto-tuner: a cost model names the best few kernels, and the machine picks among them.
import { InputError, NoImplementationError, ToolchainError } from '../../src/errors.js';
import { disagreement, spoil } from './agreement.js';
import { checkArrays, checkParameters } from './checks.js';
import { type AnyKernel, compileKernel, kernelFor } from './compile.js';
import { emitKernel } from './emit.js';
import type { CompiledKernel, Kernel, KernelArray, LoopTarget, SourceKernel } from './kernel.js';
import { recall, remember } from './records.js';

export interface TuneOptions {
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

export interface Tuned {
  readonly kernel: CompiledKernel;
  /** Its place among the candidates. */
  readonly winner: number;
  /** One for each candidate that was tried, now or when the winner was remembered. */
  readonly trials: readonly Trial[];
  readonly remembered: boolean;
}

const ROUNDS = { least: 2, most: 1000 };
/** A call this short may block the event loop, and a trip to another thread would blur its time. */
const BRIEF_SECONDS = 0.01;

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
  if (isRecord(record, candidates.length)) {
    const { winner, trials } = record;
    const kernel = await compileKernel(candidates[winner], target, { signal });
    // A compiler may have come or gone since.
    if (kernel.target === record.target) return { kernel, winner, trials, remembered: true };
  }
  const { kernel, winner, trials } = await race(candidates, kernels[0], options);
  await remember(key, { target: kernel.target, winner, trials });
  return { kernel, winner, trials, remembered: false };
}

function checkOptions(candidates: readonly AnyKernel[], options: TuneOptions): void {
  const { count = 1, seconds = 0, tolerance = 0, signal } = options;
  signal?.throwIfAborted();
  if (candidates.length === 0) throw new InputError('there is no candidate to tune');
  if (!Number.isInteger(count) || count < 1)
    throw new InputError(`the count of candidates must be a whole number above 0, not ${count}`);
  for (const [name, value] of Object.entries({ seconds, tolerance }))
    if (!(value >= 0)) throw new InputError(`${name} must be a number from 0 up, not ${value}`);
}

const sourceOf = async (kernel: Kernel | SourceKernel, target: LoopTarget): Promise<unknown> => [
  kernel.parameters,
  'program' in kernel
    ? await emitKernel(kernel, target)
    : [kernel.openmp, kernel.cilk, kernel.blas, String(kernel.js)],
];

function isRecord(
  record: unknown,
  count: number,
): record is Pick<Tuned, 'winner' | 'trials'> & { target: unknown } {
  const { winner, trials } = (record ?? {}) as Partial<Tuned>;
  if (typeof winner !== 'number' || !Array.isArray(trials) || trials.length !== count) return false;
  return typeof trials[winner]?.seconds === 'number';
}

/** Unlike `slice`, this also copies a Node Buffer. */
const copyOf = ({ shape, data }: KernelArray): KernelArray => ({
  shape,
  data: Uint8Array.prototype.slice.call(data),
});

async function race(
  candidates: readonly AnyKernel[],
  first: Kernel | SourceKernel,
  options: TuneOptions,
): Promise<Omit<Tuned, 'remembered'>> {
  const {
    target,
    tolerance,
    signal,
    seconds = 1,
    clock = () => performance.now() / 1000,
  } = options;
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
  const time = async (kernel: CompiledKernel, isBrief: boolean): Promise<number> => {
    signal?.throwIfAborted();
    parameters.forEach(({ role }, n) => role === 'update' && arrays[n].data.set(sample[n].data));
    const start = clock();
    if (isBrief) kernel.runSync(arrays);
    else await kernel.run(arrays, { signal });
    return clock() - start;
  };

  const trials: Trial[] = [];
  const runners: { place: number; kernel: CompiledKernel; best: number }[] = [];
  for (const [place, kernel] of compiled.entries()) {
    if (typeof kernel === 'string') {
      trials[place] = { rejected: kernel };
      continue;
    }
    parameters.forEach(({ role }, n) =>
      role === 'output' ? spoil(arrays[n], expected[n]) : arrays[n].data.set(sample[n].data),
    );
    const best = await time(kernel, false);
    const rejected = disagreement(parameters, arrays, expected, tolerance);
    if (rejected === undefined) runners.push({ place, kernel, best });
    else trials[place] = { rejected };
  }
  if (runners.length === 0) {
    const reasons = trials.map(({ rejected }, place) => `\n  ${place}: ${rejected}`);
    throw new NoImplementationError(`the tuner rejected every candidate:${reasons.join('')}`);
  }

  // Taking turns spreads a busy spell of the machine over all candidates.
  const end = clock() + seconds;
  for (let round = 0; round < ROUNDS.least || (round < ROUNDS.most && clock() < end); round++) {
    for (const runner of runners)
      runner.best = Math.min(runner.best, await time(runner.kernel, runner.best < BRIEF_SECONDS));
    // Timers, and so an abort, get their turn.
    if (round % 8 === 7) await new Promise((resume) => setTimeout(resume));
  }
  for (const { place, best } of runners) trials[place] = { seconds: best };
  const { place, kernel } = runners.reduce((a, b) => (b.best < a.best ? b : a));
  return { kernel, winner: place, trials };
}

/** A candidate that does not compile is out. Anything else would stop them all. */
function faultOf(error: unknown): string {
  if (error instanceof ToolchainError && Object.getPrototypeOf(error) === ToolchainError.prototype)
    return error.message;
  throw error;
}
