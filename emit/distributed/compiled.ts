// The callable that every target returns: names, checks and lifetime around a target's runner.
import { InputError } from '../../src/errors.js';
import type { DenseArray } from '../arrays/dense.js';
import { equalLists, product } from './layout.js';
import type { DistributedProgram, DistributedTensor } from './program.js';

export type DistributedTarget = 'js' | 'openmp' | 'mpi' | 'rote';

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

export interface CompiledProgram {
  /** The target that runs it. */
  readonly target: DistributedTarget;
  /**
   * Computes the outputs. Arrays that the program does not use are ignored. Calls take turns, and
   * an input must stay as it is until its call has settled. A constant may be left out of later
   * calls, and must stay as it is while it is in use: to change it, pass other `data`.
   */
  run(
    inputs: Readonly<Record<string, DenseArray>>,
    options?: { readonly signal?: AbortSignal },
  ): Promise<Record<string, DenseArray>>;
  /** The most elements that the runtime has counted on one process, once a call has ended. */
  readonly peakMemory: number | undefined;
  /** Ends the calls in progress, stops the ranks and removes their files. */
  dispose(): Promise<void>;
}

/** A target's side of a compiled program. It gets one call at a time, with arrays by position. */
export interface Runner {
  /** @param setUp Whether the constants differ from those of the last call that succeeded. */
  run(inputs: readonly DenseArray[], signal: AbortSignal, setUp: boolean): Promise<DenseArray[]>;
  peakMemory?(): number | undefined;
  dispose?(): Promise<void>;
}

export function compiledProgram(
  program: DistributedProgram,
  target: DistributedTarget,
  runner: Runner,
): CompiledProgram {
  const calls = new Set<AbortController>();
  let idle: Promise<unknown> = Promise.resolve();
  let disposal: Promise<void> | undefined;
  const disposed = (): Error => new InputError('the compiled program has been disposed of');
  const isConstant = program.inputs.map((input) => program.constants?.includes(input) ?? false);
  /** The arrays of the latest call, and of the one that the runner was set up with. */
  let latest: readonly DenseArray[] = [];
  let resident: readonly DenseArray[] | undefined;

  async function execute(arrays: DenseArray[], signal: AbortSignal): Promise<DenseArray[]> {
    const setUp = !resident?.every((array, n) => array.data === arrays[n].data);
    resident = undefined;
    const outputs = await runner.run(arrays, signal, setUp);
    resident = constantsOf(arrays);
    return outputs;
  }

  /** A sparse list, which keeps no other input alive. */
  function constantsOf(arrays: readonly DenseArray[]): DenseArray[] {
    const constants: DenseArray[] = [];
    arrays.forEach((array, n) => isConstant[n] && (constants[n] = { ...array }));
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
      const arrays = program.inputs.map((input, n) =>
        n in latest && !Object.hasOwn(inputs, input.name) ? latest[n] : arrayFor(input, inputs),
      );
      latest = constantsOf(arrays);
      const call = new AbortController();
      const abort = (): void => call.abort(signal?.reason);
      signal?.addEventListener('abort', abort);
      calls.add(call);
      const result = idle.then(() => {
        call.signal.throwIfAborted();
        return execute(arrays, call.signal);
      });
      idle = result.then(
        () => undefined,
        () => undefined,
      );
      try {
        const outputs = await result;
        return Object.fromEntries(program.outputs.map(({ name }, n) => [name, outputs[n]]));
      } finally {
        calls.delete(call);
        signal?.removeEventListener('abort', abort);
      }
    },
    dispose() {
      for (const call of calls) call.abort(disposed());
      return (disposal ??= idle.then(() => runner.dispose?.()));
    },
  };
}

function arrayFor(
  { name, shape }: DistributedTensor,
  inputs: Readonly<Record<string, DenseArray>>,
): DenseArray {
  const expected = `[${shape.join(', ')}]`;
  if (!Object.hasOwn(inputs, name)) {
    const given = Object.keys(inputs).join(', ') || 'none';
    throw new InputError(`the array ${name}, of shape ${expected}, is missing (given: ${given})`);
  }
  const array = inputs[name];
  if (!Array.isArray(array?.shape) || !(array.data instanceof Float64Array))
    throw new InputError(`the array ${name} must be { shape: number[], data: Float64Array }`);
  if (!equalLists(array.shape, shape)) {
    const actual = `[${array.shape.join(', ')}]`;
    throw new InputError(`the array ${name} has shape ${actual}, but must have ${expected}`);
  }
  if (array.data.length !== product(shape)) {
    const counts = `${array.data.length} elements, but its shape ${expected} needs ${product(shape)}`;
    throw new InputError(`the array ${name} has ${counts}`);
  }
  return array;
}
