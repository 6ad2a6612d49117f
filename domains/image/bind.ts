// Between the arrays of a call, which go by name, and those of a kernel, which go in order.
import { DeviceArray, requireDevice } from '../../emit/arrays/device.js';
import { type ArrayOperand, type Pixels, shapedOf } from '../../emit/arrays/operands.js';
import type { CompiledKernel, KernelArray, KernelData } from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import { keyOfName } from '../../src/text.js';
import type { Picture, Pipeline } from './pipeline.js';

/** Arrays and tables by name, and a number for each scalar parameter. */
export type ImageInputs = Readonly<Record<string, ArrayOperand<KernelData> | DeviceArray | number>>;

export type Images = Record<string, KernelArray>;

interface CallOptions {
  /** Arrays to write to, by name. Any that is left out is made anew, which takes time. */
  readonly outputs?: Readonly<Record<string, KernelArray | Pixels>>;
  readonly onDevice?: false;
}

interface DeviceCallOptions {
  /** Leaves the outputs on the GPU. It needs the target `cuda`. */
  readonly onDevice: true;
  readonly outputs?: Readonly<Record<string, DeviceArray>>;
}

type Output = KernelArray | DeviceArray;
type AnyOptions = (CallOptions | DeviceCallOptions) & { readonly signal?: AbortSignal };

/** Both calls refuse a wrong type or shape, and an output that overlaps another array. */
export interface CompiledImage extends Pick<CompiledKernel, 'runtime' | 'allocate'> {
  readonly target: LoopTarget;
  /** Calls take turns. Leave the arrays alone until the call has settled. */
  run(
    inputs: ImageInputs,
    options: DeviceCallOptions & { readonly signal?: AbortSignal },
  ): Promise<Record<string, DeviceArray>>;
  run(
    inputs: ImageInputs,
    options?: CallOptions & { readonly signal?: AbortSignal },
  ): Promise<Images>;
  runSync(inputs: ImageInputs, options: DeviceCallOptions): Record<string, DeviceArray>;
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
    { outputs: given = {}, onDevice }: AnyOptions,
  ): Output[] {
    const device = onDevice && requireDevice(kernel.device, kernel.target);
    const unknown = Object.keys(given).find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new InputError(`there is no output ${unknown}. The outputs are: ${names.join(', ')}`);
    return outputs.map(({ name, type }) => {
      const array =
        own<Output | Pixels>(given, name) ??
        (device
          ? new DeviceArray(device, type, shape)
          : kernel.allocateResult({ type, shape }, read));
      const isShaped = typeof array === 'object' && 'shape' in array;
      return isShaped ? array : (shapedOf(array, `the array ${name}`) as KernelArray);
    });
  }
  const byName = (arrays: readonly Output[]): Record<string, Output> =>
    Object.fromEntries(names.map((name, at) => [name, arrays[at]]));
  return {
    target: kernel.target,
    ...(kernel.runtime && { runtime: kernel.runtime }),
    allocate: kernel.allocate,
    async run(inputs: ImageInputs, options: AnyOptions = {}) {
      const read = inputArrays(pipeline, inputs);
      const written = outputArrays(read, options);
      await kernel.run([...read, ...written], { signal: options.signal });
      return byName(written);
    },
    runSync(inputs: ImageInputs, options: AnyOptions = {}) {
      const read = inputArrays(pipeline, inputs);
      const written = outputArrays(read, options);
      kernel.runSync([...read, ...written]);
      return byName(written);
    },
  } as CompiledImage;
}
