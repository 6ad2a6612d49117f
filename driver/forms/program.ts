// The callable of a distributed program: names, checks and lifetime around a target's runner.
import type { DenseArray, FloatArray } from '../../emit/arrays/dense.js';
import { fingerprint } from '../../emit/arrays/fingerprint.js';
import { breachOf } from '../../emit/arrays/symmetry.js';
import { inCOrder } from '../../emit/arrays/views.js';
import type { FloatType, Runner } from '../../emit/distributed/compiled.js';
import { equalLists } from '../../emit/distributed/layout.js';
import type { DistributedProgram, DistributedTensor } from '../../emit/distributed/program.js';
import { checkStorage } from '../../emit/arrays/checks.js';
import type { DistributedTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { keyOfName } from '../../src/text.js';
import { Turns } from '../turns.js';

export interface CompiledProgram<Data extends FloatArray = Float64Array> {
  /** The target that runs it. */
  readonly target: DistributedTarget;
  /**
   * Computes the outputs. Arrays that the program does not use are ignored. Calls take turns, and
   * an input must stay as it is until its call has settled. A constant that is passed is read
   * anew. Later calls may leave it out, which vouches that it has not changed.
   */
  run(
    inputs: Readonly<Record<string, DenseArray<Data>>>,
    options?: { readonly signal?: AbortSignal },
  ): Promise<Record<string, DenseArray<Data>>>;
  /** The most elements that the runtime has counted on one process, once a call has ended. */
  readonly peakMemory: number | undefined;
  /** Ends the calls in progress, stops the ranks and removes their files. */
  dispose(): Promise<void>;
}

/** @param type That of `Data`. */
export function compiledProgram<Data extends FloatArray = Float64Array>(
  program: DistributedProgram,
  target: DistributedTarget,
  runner: Runner<Data>,
  type: FloatType = 'f64',
): CompiledProgram<Data> {
  const calls = new Set<AbortController>();
  const turns = new Turns();
  let disposal: Promise<void> | undefined;
  const disposed = (): Error => new InputError('the compiled program has been disposed of');
  const isConstant = program.inputs.map((input) => program.constants?.includes(input) ?? false);
  /** The arrays of the latest call, and of the one that the runner was set up with. */
  let latest: readonly DenseArray<Data>[] = [];
  let resident: readonly DenseArray<Data>[] | undefined;
  const fingerprints: string[] = [];

  /** Whether the elements of a constant differ from those that it had when it was last passed. */
  function hasChanged({ data }: DenseArray<Data>, n: number): boolean {
    if (!isConstant[n] || runner.keeps?.has(program.inputs[n]) === false) return false;
    const before = fingerprints[n];
    return before !== (fingerprints[n] = fingerprint(data));
  }

  async function execute(
    arrays: DenseArray<Data>[],
    isPassed: readonly boolean[],
    signal: AbortSignal,
  ): Promise<DenseArray<Data>[]> {
    // A buffer may have been transferred during the wait.
    arrays.forEach(({ data }, n) => checkStorage(program.inputs[n], data, true));
    const changed = arrays.filter((array, n) => isPassed[n] && hasChanged(array, n));
    const setUp = changed.length > 0 || !resident?.every(({ data }, n) => data === arrays[n].data);
    resident = undefined;
    const outputs = await runner.run(arrays, signal, setUp);
    resident = constantsOf(arrays);
    return outputs;
  }

  /** A sparse list, which keeps no other input alive. */
  function constantsOf(arrays: readonly DenseArray<Data>[]): DenseArray<Data>[] {
    const constants: DenseArray<Data>[] = [];
    arrays.forEach((array, n) => isConstant[n] && (constants[n] = array));
    return constants;
  }

  return {
    target,
    get peakMemory() {
      return runner.peakMemory?.();
    },
    async run(inputs, { signal } = {}) {
      if (disposal) throw disposed();
      signal?.throwIfAborted();
      const isPassed = program.inputs.map(
        ({ name }, n) => !(n in latest) || keyOfName(inputs, name) !== undefined,
      );
      const arrays = program.inputs.map((input, n) =>
        isPassed[n] ? arrayFor(input, inputs, type) : latest[n],
      );
      program.symmetries?.forEach((symmetries, n) => {
        const breach = isPassed[n] && breachOf(program.inputs[n].name, arrays[n], symmetries);
        if (breach) throw new InputError(breach);
      });
      latest = constantsOf(arrays);
      const call = new AbortController();
      const abort = (): void => call.abort(signal?.reason);
      signal?.addEventListener('abort', abort);
      calls.add(call);
      try {
        const outputs = await turns.take(() => execute(arrays, isPassed, call.signal), call.signal);
        return Object.fromEntries(program.outputs.map(({ name }, n) => [name, outputs[n]]));
      } finally {
        calls.delete(call);
        signal?.removeEventListener('abort', abort);
      }
    },
    dispose() {
      for (const call of calls) call.abort(disposed());
      return (disposal ??= turns.idle.then(() => runner.dispose?.()));
    },
  };
}

function arrayFor<Data extends FloatArray>(
  { name, shape }: DistributedTensor,
  inputs: Readonly<Record<string, DenseArray<Data>>>,
  type: FloatType,
): DenseArray<Data> {
  const expected = `[${shape.join(', ')}]`;
  const key = keyOfName(inputs, name);
  if (key === undefined) {
    const given = Object.keys(inputs).join(', ') || 'none';
    throw new InputError(`the array ${name}, of shape ${expected}, is missing (given: ${given})`);
  }
  const { shape: actual, data } = inCOrder(inputs[key], `the array ${name}`) ?? {};
  const Type = type === 'f32' ? Float32Array : Float64Array;
  if (!Array.isArray(actual) || !(data instanceof Type))
    throw new InputError(`the array ${name} must be { shape: number[], data: ${Type.name} }`);
  if (!equalLists(actual, shape))
    throw new InputError(
      `the array ${name} has shape [${actual.join(', ')}], but must have ${expected}`,
    );
  checkStorage({ name, shape }, data, false);
  // A buffer that can shrink could do so under running code.
  const canShrink = 'resizable' in data.buffer && data.buffer.resizable;
  return { shape, data: canShrink ? (data.slice() as Data) : data };
}
