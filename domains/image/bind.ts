// Between the arrays of a call, which go by name, and those of a kernel, which go in order.
import { type ArrayOperand, type Pixels, shapedOf } from '../../emit/arrays/operands.js';
import type { CompiledKernel, KernelArray, KernelData } from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { keyOfName } from '../../src/text.js';
import type { Picture, Pipeline } from './pipeline.js';

/** Arrays and tables by name, and a number for each scalar parameter. */
export type ImageInputs = Readonly<Record<string, ArrayOperand<KernelData> | number>>;

export type Images = Record<string, KernelArray>;

interface CallOptions {
  /** Arrays to write to, by name. Any that is left out is made anew, which takes time. */
  readonly outputs?: Readonly<Record<string, KernelArray | Pixels>>;
}

/** Both calls refuse a wrong type or shape, and an output that overlaps another array. */
export interface CompiledImage extends Pick<CompiledKernel, 'runtime' | 'allocate'> {
  readonly target: LoopTarget;
  /** Calls take turns. Leave the arrays alone until the call has settled. */
  run(
    inputs: ImageInputs,
    options?: CallOptions & { readonly signal?: AbortSignal },
  ): Promise<Images>;
  runSync(inputs: ImageInputs, options?: CallOptions): Images;
}

function own<Value>(record: Readonly<Record<string, Value>>, name: string): Value | undefined {
  const key = keyOfName(record, name);
  return key === undefined ? undefined : record[key];
}

/** All that a kernel only reads, in its order. */
export function inputArrays<Given extends object>(
  pipeline: Pipeline,
  inputs: Readonly<Record<string, Given | number>>,
): (Given | KernelArray)[] {
  if (typeof inputs !== 'object' || inputs === null)
    throw new InputError('the inputs must be an object with an array for each name');
  const array = ({ name }: Picture): Given => {
    const given = own(inputs, name);
    if (typeof given === 'object') return given;
    const fault = given === undefined ? 'is missing' : 'must be an array, as { shape, data }';
    throw new InputError(`the input ${name} ${fault}`);
  };
  const arrays = [...pipeline.inputs, ...pipeline.tables].map(array);
  if (pipeline.parameters.length === 0) return arrays;
  const data = Float64Array.from(pipeline.parameters, (name) => {
    const given = own(inputs, name);
    if (typeof given === 'number') return given;
    throw new InputError(
      `the scalar ${name} ${given === undefined ? 'is missing' : 'must be a number'}`,
    );
  });
  return [...arrays, { shape: [data.length], data }];
}

export function bind(pipeline: Pipeline, kernel: CompiledKernel): CompiledImage {
  const { shape, outputs } = pipeline;
  const names = outputs.map(({ name }) => name);
  function outputArrays(
    read: readonly unknown[],
    given: CallOptions['outputs'] = {},
  ): KernelArray[] {
    const unknown = Object.keys(given).find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new InputError(`there is no output ${unknown}. The outputs are: ${names.join(', ')}`);
    return outputs.map(({ name, type }) => {
      const array = own(given, name) ?? kernel.allocateResult({ type, shape }, read);
      const isShaped = typeof array === 'object' && 'shape' in array;
      return isShaped ? array : (shapedOf(array, `the array ${name}`) as KernelArray);
    });
  }
  const byName = (arrays: readonly KernelArray[]): Images =>
    Object.fromEntries(names.map((name, at) => [name, arrays[at]]));
  return {
    target: kernel.target,
    ...(kernel.runtime && { runtime: kernel.runtime }),
    allocate: kernel.allocate,
    async run(inputs, options = {}) {
      const read = inputArrays(pipeline, inputs);
      const written = outputArrays(read, options.outputs);
      await kernel.run([...read, ...written], { signal: options.signal });
      return byName(written);
    },
    runSync(inputs, options = {}) {
      const read = inputArrays(pipeline, inputs);
      const written = outputArrays(read, options.outputs);
      kernel.runSync([...read, ...written]);
      return byName(written);
    },
  };
}
