// Plans an image pipeline for the user's picture, and runs it on each colour.
import {
  type ImageOptions,
  type ImagePlan,
  type ImageSpecification,
  optimizeImage,
  parseImage,
} from '../../../domains/image/index.js';
import type { LoopTarget } from '../../../driver/emit.js';
import { type Figure, PAGE_TARGETS, type Problem } from './messages.js';

/** The first calls start threads, and run code that the browser has not optimized yet. */
const CALLS = 5;

export interface Picture {
  readonly title: string;
  readonly target: LoopTarget;
  plan(options: ImageOptions): Promise<ImagePlan>;
  run(plan: ImagePlan, signal?: AbortSignal): Promise<Figure>;
}

/** Or the reason why the problem cannot run on this file. */
export async function openPicture(file: File, problem: Problem): Promise<Picture | string> {
  const specification = parseImage(problem.source, { file: 'specification' });
  if (!PAGE_TARGETS.includes(problem.target))
    return `a page cannot run ${problem.target}. Choose ${PAGE_TARGETS.join(' or ')} as the target.`;
  const pixels = await decode(file).catch(() => undefined);
  if (!pixels) return `this browser cannot read ${file.name} as a picture. Try a PNG or a JPEG.`;
  const shape = [pixels.height, pixels.width];
  const target = problem.target as LoopTarget;
  const { inputs, outputs } = specification;
  return (
    misfit(specification, shape) ?? {
      title: outputs.map(({ name }) => name).join(', '),
      target,
      plan: (options) =>
        optimizeImage(specification, { ...options, target, shapes: { [inputs[0].name]: shape } }),
      async run(plan, signal) {
        const kernel = await plan.compile(target);
        const input = kernel.allocate({ type: inputs[0].type, shape });
        const given = { [inputs[0].name]: input };
        const results = await kernel.run(given, { signal });
        const { data } = pixels;
        const result = results[outputs[0].name].data;
        let milliseconds = 0;
        for (let colour = 0; colour < 3; colour++) {
          for (let at = 0; at < result.length; at++) input.data[at] = data[4 * at + colour];
          milliseconds += await bestTime(() => kernel.run(given, { outputs: results, signal }));
          for (let at = 0; at < result.length; at++) data[4 * at + colour] = result[at];
        }
        const what = `${outputs[0].name} of ${file.name}, ${pixels.width} × ${pixels.height}`;
        const time = `${milliseconds.toFixed(2)} ms on ${kernel.target}`;
        return { pixels, caption: `${what}, three colours in ${time}` };
      },
    }
  );
}

function misfit(
  { inputs, scalars, tables, dimensions }: ImageSpecification,
  shape: readonly number[],
): string | undefined {
  const needed = [...[...inputs, ...tables].map(({ name }) => name), ...scalars];
  if (inputs.length !== 1 || needed.length !== 1)
    return `a picture is one input, but this pipeline needs ${needed.join(', ')}. Leave it one input, or run it on the command line.`;
  const fits =
    dimensions.length === 2 &&
    dimensions.every((side, axis) => typeof side === 'string' || side === shape[axis]) &&
    (dimensions[0] !== dimensions[1] || shape[0] === shape[1]);
  if (fits) return undefined;
  return `each colour has the shape [${shape.join(', ')}], but ${needed[0]} has [${dimensions.join(', ')}]. Declare it with [rows, columns].`;
}

async function decode(file: File): Promise<ImageData | undefined> {
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context?.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context?.getImageData(0, 0, width, height);
}

async function bestTime(call: () => Promise<unknown>): Promise<number> {
  let best = Infinity;
  for (let n = 0; n < CALLS; n++) {
    const start = performance.now();
    await call();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}
