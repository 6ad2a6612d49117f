// `optimize` and `run` on an `.image` file.
import type { ImageInputs } from '../../domains/image/evaluate.js';
import { optimizePipeline } from '../../domains/image/optimize.js';
import type { Pipeline, PixelType } from '../../domains/image/pipeline.js';
import {
  bindImage,
  type ImageSpecification,
  parseImage,
} from '../../domains/image/syntax/index.js';
import type { DenseArray, LoopTarget } from '../../driver/emit.js';
import { targetNamed, TARGETS } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import type { Inputs } from '../inputs.js';
import { type PlanOptions, searching } from '../planning.js';
import { describeImagePlan, planAsJson } from '../summary.js';
import { Channels } from './channels.js';
import type { Job, Outcome, Program } from './job.js';

type Arrays = Readonly<Record<string, DenseArray>>;

export function openJob(text: string, file: string, options: PlanOptions): Job {
  const specification = parseImage(text, { file });
  const target = checkOptions(options, file);
  const images = specification.inputs.map(({ name }) => name);
  const rank = specification.dimensions.length;
  return {
    inputs: [...images, ...specification.scalars],
    outputs: specification.outputs.map(({ name }) => ({ name, rank })),
    check: (inputs) => checkValues(specification, inputs),
    async search(inputs) {
      const { arrays, pictures } = inputs;
      const channels = rank === 2 ? new Channels(inputs) : undefined;
      const shapeOf = (name: string): readonly number[] =>
        arrays[name].shape.slice(0, channels && pictures.has(name) ? 2 : undefined);
      const given = images.filter((name) => Object.hasOwn(arrays, name));
      const shapes = Object.fromEntries(given.map((name) => [name, shapeOf(name)]));
      const pipeline = bindImage(specification, { shapes, ranges: options.range });
      const plan = await searching(options, (shared) =>
        optimizePipeline(pipeline, { ...shared, target }),
      );
      const { tuned } = plan;
      return {
        summary: describeImagePlan(plan, pipeline, tuned),
        fields: { ...planAsJson(plan), shape: pipeline.shape, tuned },
        // `checkOptions` has refused the targets that images lack.
        emit: (chosen, naming) => plan.emit(chosen as LoopTarget, naming),
        shown: { subject: plan },
        async compile(signal) {
          const kernel = await plan.compile(target, { signal });
          const run: Program['run'] = async (signal) => {
            const compute = (given: Arrays): Promise<Outcome['results']> =>
              kernel.run(converted(pipeline, given), { signal });
            return {
              results: await (channels?.run(compute) ?? compute(arrays)),
              runtime: kernel.runtime,
            };
          };
          return { target: kernel.target, run };
        },
      };
    },
  };
}

function checkOptions(options: PlanOptions, file: string): LoopTarget | undefined {
  const { target } = options;
  const misfits = Object.entries({
    '--grid': options.grid,
    '--processes': options.processes,
    '--memory-limit': options.memoryLimit,
    '--no-algebra': !options.algebra,
    '--expand': options.expand,
    '--candidates': options.candidates,
    '--pareto': options.pareto,
    '--calls': options.calls,
    [`--cost ${options.cost}`]: options.cost !== 'machine',
  }).filter(([, given]) => given);
  if (misfits.length > 0) {
    const [verb, them] = misfits.length === 1 ? ['is', 'it'] : ['are', 'them'];
    throw new InputError(
      `${misfits.map(([flag]) => flag).join(' and ')} ${verb} for tensors, but ${file} has images. Leave ${them} out.`,
    );
  }
  if (target !== undefined && !targetNamed(target).loops) {
    const names = TARGETS.filter(({ loops }) => loops).map(({ name }) => name);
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

function converted({ inputs, parameters }: Pipeline, arrays: Arrays): ImageInputs {
  const as = (type: PixelType, { shape, data }: DenseArray): ImageInputs[string] => {
    if (type === 'f64') return { shape, data };
    return { shape, data: type === 'f32' ? new Float32Array(data) : new Uint8ClampedArray(data) };
  };
  return Object.fromEntries([
    ...inputs.map(({ name, type }) => [name, as(type, arrays[name])] as const),
    ...parameters.map((name) => [name, arrays[name].data[0]] as const),
  ]);
}
