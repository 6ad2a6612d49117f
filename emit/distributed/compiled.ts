// The callable that every target returns: names, checks and lifetime around a target's runner.
import { InputError } from '../../src/errors.js';
import type { DenseArray } from '../arrays/dense.js';
import { equalLists, product } from './layout.js';
import type { DistributedProgram, DistributedTensor } from './program.js';

export type DistributedTarget = 'js' | 'mpi' | 'rote';

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

export interface CompiledProgram {
  /** The target that runs it. */
  readonly target: DistributedTarget;
  /**
   * Computes the outputs. Arrays that the program does not use are ignored. Calls take turns, and
   * an input must stay as it is until its call has settled.
   */
  run(
    inputs: Readonly<Record<string, DenseArray>>,
    options?: { readonly signal?: AbortSignal },
  ): Promise<Record<string, DenseArray>>;
  /** Ends the calls in progress, stops the ranks and removes their files. */
  dispose(): Promise<void>;
}

/** A target's side of a compiled program. It gets one call at a time, with arrays by position. */
export interface Runner {
  run(inputs: readonly DenseArray[], signal: AbortSignal): Promise<DenseArray[]>;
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

  return {
    target,
    async run(inputs, { signal } = {}) {
      if (disposal) throw disposed();
      signal?.throwIfAborted();
      const arrays = program.inputs.map((input) => arrayFor(input, inputs));
      const call = new AbortController();
      const abort = (): void => call.abort(signal?.reason);
      signal?.addEventListener('abort', abort);
      calls.add(call);
      const result = idle.then(() => {
        call.signal.throwIfAborted();
        return runner.run(arrays, call.signal);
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
