// `optimize` and `run` on an `.image` file.
import type { CompiledImage } from '../../domains/image/bind.js';
import type { PlainInputs } from '../../domains/image/evaluate.js';
import { optimizePipeline } from '../../domains/image/optimize.js';
import type { Pipeline, PixelType } from '../../domains/image/pipeline.js';
import {
  bindImage,
  type ImageSpecification,
  parseImage,
} from '../../domains/image/syntax/index.js';
import type { DenseArray, LoopTarget } from '../../driver/emit.js';
import { TARGETS } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import type { Inputs } from '../inputs.js';
import type { PlanOptions } from '../planning.js';
import { describeImagePlan } from '../summary.js';
import { byChannel } from './channels.js';
import type { Found, Job, Results } from './job.js';

export function openJob(text: string, file: string, options: PlanOptions): Job {
  const specification = parseImage(text, { file });
  const target = checkOptions(options, file);
  const images = specification.inputs.map(({ name }) => name);
  const rank = specification.dimensions.length;
  return {
    inputs: [...images, ...specification.scalars],
    outputs: specification.outputs.map(({ name }) => ({ name, rank })),
    check: (inputs) => checkValues(specification, inputs),
    async search(inputs, shared): Promise<Found<CompiledImage>> {
      const { arrays, pictures } = inputs;
      const onChannels = rank === 2 ? byChannel(inputs) : undefined;
      const shapeOf = (name: string): readonly number[] =>
        arrays[name].shape.slice(0, onChannels && pictures.has(name) ? 2 : undefined);
      const given = images.filter((name) => Object.hasOwn(arrays, name));
      const shapes = Object.fromEntries(given.map((name) => [name, shapeOf(name)]));
      const pipeline = bindImage(specification, { shapes, ranges: shared.ranges });
      const plan = await optimizePipeline(pipeline, { ...shared, target });
      return {
        plan,
        summary: describeImagePlan(plan, pipeline),
        fields: { shape: pipeline.shape },
        async run(kernel, signal) {
          const compute = (given: Inputs['arrays']): Promise<Results> =>
            kernel.run(converted(pipeline, given), { signal });
          return { results: await (onChannels?.(compute) ?? compute(arrays)) };
        },
      };
    },
  };
}

function checkOptions(options: PlanOptions, file: string): LoopTarget | undefined {
  const { target, cost = 'machine' } = options;
  const misfits = Object.entries({
    '--grid': options.grid,
    '--processes': options.processes,
    '--memory-limit': options.memoryLimit,
    '--packed': options.packed,
    '--no-algebra': options.algebra === false,
    '--expand': options.expand,
    '--variable': options.variable,
    '--candidates': options.candidates,
    '--pareto': options.pareto,
    '--calls': options.calls,
    [`--cost ${cost}`]: cost !== 'machine',
  }).filter(([, given]) => given);
  if (misfits.length > 0) {
    const [verb, them] = misfits.length === 1 ? ['is', 'it'] : ['are', 'them'];
    throw new InputError(
      `${misfits.map(([flag]) => flag).join(' and ')} ${verb} for tensors, but ${file} has images. Leave ${them} out.`,
    );
  }
  const names = TARGETS.filter(({ loops }) => loops).map(({ name }) => name);
  if (target !== undefined && !names.includes(target)) {
    throw new InputError(
      `images run on one process, so not on ${target}. Use --target ${names.slice(0, -1).join(', ')} or ${names.at(-1)}.`,
    );
  }
  return target as LoopTarget | undefined;
}

/** A picture's grey is rounded for a `u8`. Rounding any other array would hide a mistake. */
function checkValues({ inputs, scalars }: ImageSpecification, { arrays, pictures }: Inputs): void {
  for (const { name, type } of inputs) {
    if (type !== 'u8' || pictures.get(name)?.depth === 8) continue;
    if (pictures.has(name))
      throw new InputError(
        `${name} is declared as u8, but its picture has 16 bits. Declare it as f32.`,
      );
    const misfit = arrays[name].data.find((value) => (value & 0xff) !== value);
    if (misfit === undefined) continue;
    throw new InputError(
      `${name} is declared as u8, but holds ${misfit}. Give it whole numbers from 0 to 255, or declare it as f32.`,
    );
  }
  for (const name of scalars) {
    const { shape, data } = arrays[name];
    if (data.length === 1) continue;
    throw new InputError(
      `${name} is declared as a scalar, but has the shape [${shape.join(', ')}]. Give a number, as in --inputs ${name}=0.5.`,
    );
  }
}

function converted({ inputs, parameters }: Pipeline, arrays: Inputs['arrays']): PlainInputs {
  const as = (type: PixelType, { shape, data }: DenseArray): PlainInputs[string] => {
    if (type === 'f64') return { shape, data };
    return { shape, data: type === 'f32' ? new Float32Array(data) : new Uint8ClampedArray(data) };
  };
  return Object.fromEntries([
    ...inputs.map(({ name, type }) => [name, as(type, arrays[name])] as const),
    ...parameters.map((name) => [name, arrays[name].data[0]] as const),
  ]);
}
