// The callable of a distributed program: names, checks and lifetime around a target's runner.
import type { DenseArray, FloatArray } from '../../emit/arrays/dense.js';
import {
  type Device,
  type DeviceArray,
  deviceArrayOf,
  requireDevice,
} from '../../emit/arrays/device.js';
import { fingerprint } from '../../emit/arrays/fingerprint.js';
import { type ArrayOperand, convertedTo, shapedOf } from '../../emit/arrays/operands.js';
import { breachOf } from '../../emit/arrays/symmetry.js';
import type { FloatType, Runner } from '../../emit/distributed/compiled.js';
import { equalLists } from '../../emit/distributed/layout.js';
import type { DistributedProgram, DistributedTensor } from '../../emit/distributed/program.js';
import { checkStorage } from '../../emit/arrays/checks.js';
import type { DistributedTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { keyOfName } from '../../src/text.js';
import { Turns } from '../turns.js';

type Inputs<Data extends FloatArray> = Readonly<Record<string, ArrayOperand<Data> | DeviceArray>>;

export interface CompiledProgram<Data extends FloatArray = Float64Array> {
  /** The target that runs it. */
  readonly target: DistributedTarget;
  /** Leaves the outputs on the GPU. It needs the target `cuda`. */
  run(
    inputs: Inputs<Data>,
    options: { readonly signal?: AbortSignal; readonly onDevice: true },
  ): Promise<Record<string, DeviceArray<Data>>>;
  /**
   * Computes the outputs. Arrays that the program does not use are ignored. Calls take turns, and
   * an input must stay as it is until its call has settled. A constant that is passed is read
   * anew. Later calls may leave it out, which vouches that it has not changed.
   */
  run(
    inputs: Inputs<Data>,
    options?: { readonly signal?: AbortSignal; readonly onDevice?: false },
  ): Promise<Record<string, DenseArray<Data>>>;
  runSync(
    inputs: Inputs<Data>,
    options: { readonly onDevice: true },
  ): Record<string, DeviceArray<Data>>;
  /** The same on the calling thread. It needs one process, and that no other call is in progress. */
  runSync(
    inputs: Inputs<Data>,
    options?: { readonly onDevice?: false },
  ): Record<string, DenseArray<Data>>;
  /** The most elements that the runtime has counted on one process, once a call has ended. */
  readonly peakMemory: number | undefined;
  /** Ends the calls in progress, stops the ranks and removes their files. */
  dispose(): Promise<void>;
}

interface Options {
  readonly signal?: AbortSignal;
  readonly onDevice?: boolean;
}

interface Call<Data extends FloatArray> {
  /** Where the outputs stay, if not on the host. */
  readonly device?: Device;
  readonly arrays: readonly DenseArray<Data>[];
  readonly isPassed: readonly boolean[];
  readonly constants: readonly DenseArray<Data>[];
}

/** @param type That of `Data`. */
export function compiledProgram<Data extends FloatArray = Float64Array>(
  program: DistributedProgram,
  target: DistributedTarget,
  runner: Runner<Data>,
  type: FloatType = 'f64',
): CompiledProgram<Data> {
  const calls = new Set<AbortController>();
  /** Making a controller takes longer than a small call, so calls that are alone share this one. */
  const lone = new AbortController();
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
    return (
      before !== (fingerprints[n] = deviceArrayOf(data)?.writes.toString() ?? fingerprint(data))
    );
  }

  /** The checked arrays of a call, with the constants that it leaves out. */
  function accept(inputs: Inputs<Data>, onDevice = false): Call<Data> {
    const device = onDevice ? requireDevice(runner.device, target) : undefined;
    const isPassed = program.inputs.map(
      ({ name }, n) => !(n in latest) || keyOfName(inputs, name) !== undefined,
    );
    const arrays = program.inputs.map((input, n) =>
      isPassed[n] ? arrayFor(input, inputs, type, runner.device) : latest[n],
    );
    program.symmetries?.forEach((symmetries, n) => {
      const isReadable = isPassed[n] && !deviceArrayOf(arrays[n].data);
      const breach = isReadable && breachOf(program.inputs[n].name, arrays[n], symmetries);
      if (breach) throw new InputError(breach);
    });
    latest = constantsOf(arrays);
    return { device, arrays, isPassed, constants: latest };
  }

  /** Says whether the runner must be set up anew, as it must from here on unless the call succeeds. */
  function begin({ arrays, isPassed }: Call<Data>): boolean {
    // A buffer may have been transferred since it was passed. Of a constant on a GPU that is left out,
    // the runner has a copy, so only a set-up needs it.
    const check = ({ data }: DenseArray<Data>, n: number): void =>
      checkStorage(program.inputs[n], data, true);
    arrays.forEach((array, n) => (isPassed[n] || !deviceArrayOf(array.data)) && check(array, n));
    const changed = arrays.filter((array, n) => isPassed[n] && hasChanged(array, n));
    const setUp = changed.length > 0 || !resident?.every(({ data }, n) => data === arrays[n].data);
    resident = undefined;
    if (setUp) arrays.forEach(check);
    return setUp;
  }

  function end(call: Call<Data>, outputs: DenseArray<Data>[]): Record<string, unknown> {
    resident = call.constants;
    const results = call.device ? outputs.map(({ data }) => deviceArrayOf(data)) : outputs;
    return Object.fromEntries(program.outputs.map(({ name }, n) => [name, results[n]]));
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
    async run(inputs: Inputs<Data>, { signal, onDevice }: Options = {}) {
      if (disposal) throw disposed();
      signal?.throwIfAborted();
      const call = accept(inputs, onDevice);
      const control = signal || calls.size > 0 ? new AbortController() : lone;
      const own = control.signal;
      const abort = (): void => control.abort(signal?.reason);
      signal?.addEventListener('abort', abort);
      calls.add(control);
      try {
        return await turns.take(
          async () => end(call, await runner.run(call.arrays, own, begin(call), call.device)),
          own,
        );
      } finally {
        calls.delete(control);
        signal?.removeEventListener('abort', abort);
      }
    },
    runSync(inputs: Inputs<Data>, { onDevice }: Options = {}) {
      if (disposal) throw disposed();
      if (!runner.runSync)
        throw new InputError(
          `runSync needs compiled loops on one process, but this program runs on ${target} with ` +
            `the grid ${program.grid.join('x')}. Await run instead`,
        );
      if (turns.isTaken)
        throw new InputError(
          'runSync cannot wait for the call that is in progress. Await it first',
        );
      const call = accept(inputs, onDevice);
      return end(call, runner.runSync(call.arrays, begin(call), call.device));
    },
    dispose() {
      for (const call of calls) call.abort(disposed());
      return (disposal ??= turns.idle.then(() => runner.dispose?.()));
    },
  } as CompiledProgram<Data>;
}

function arrayFor<Data extends FloatArray>(
  { name, shape }: DistributedTensor,
  inputs: Inputs<Data>,
  type: FloatType,
  device?: Device,
): DenseArray<Data> {
  const expected = (): string => `[${shape.join(', ')}]`;
  const key = keyOfName(inputs, name);
  if (key === undefined) {
    const given = Object.keys(inputs).join(', ') || 'none';
    throw new InputError(`the array ${name}, of shape ${expected()}, is missing (given: ${given})`);
  }
  const [title, Type] = [`the array ${name}`, type === 'f32' ? Float32Array : Float64Array];
  const { shape: actual, data: held } = shapedOf(inputs[key], title, Type, device);
  const data = convertedTo(Type, held, title);
  const lacksShape = held === inputs[key] && shape.length !== 1;
  if (!Array.isArray(actual) || !(data instanceof Type) || lacksShape)
    throw new InputError(`the array ${name} must be { shape: number[], data: ${Type.name} }`);
  if (!equalLists(actual, shape))
    throw new InputError(
      `the array ${name} has shape [${actual.join(', ')}], but must have ${expected()}`,
    );
  checkStorage({ name, shape }, data, false);
  // A buffer that can shrink could do so under running code.
  const canShrink = 'resizable' in data.buffer && data.buffer.resizable;
  return { shape, data: (canShrink ? data.slice() : data) as Data };
}
