// The public calls on a specification. The search loads only when a call needs it, so that a
// remembered kernel is soon ready.
import { fromNow } from '../../driver/options.js';
import type { CompiledImage } from './bind.js';
import { compilePipeline, type CompileImageOptions } from './compile.js';
import type { ImageOptions } from './optimize.js';
import type { ImagePart } from './part.js';
import type { Pipeline } from './pipeline.js';
import type { ImagePlan } from './plan.js';
import { bindImage, parseImage, type ImageSizes, type ImageSpecification } from './syntax/index.js';

const pipelineOf = (specification: string | ImageSpecification, sizes: ImageSizes): Pipeline =>
  bindImage(typeof specification === 'string' ? parseImage(specification) : specification, sizes);

/** Finds the cheapest way to compute images of one size. */
export async function optimizeImage(
  specification: string | ImageSpecification,
  options: ImageOptions & ImageSizes = {},
): Promise<ImagePlan> {
  const [timed, pipeline] = [fromNow(options), pipelineOf(specification, options)];
  return (await import('./optimize.js')).optimizePipeline(pipeline, timed);
}

/** Searches, compiles and loads, or takes what an earlier call left in the cache. */
export async function compileImage(
  specification: string | ImageSpecification,
  options: CompileImageOptions & ImageSizes = {},
): Promise<CompiledImage> {
  const timed = fromNow(options);
  return compilePipeline(pipelineOf(specification, options), timed);
}

/** Readies a specification for a search together with other domains. */
export async function imagePart(
  specification: string | ImageSpecification,
  options: Pick<ImageOptions, 'target' | 'profile'> & ImageSizes = {},
): Promise<ImagePart> {
  const pipeline = pipelineOf(specification, options);
  return (await import('./part.js')).pipelinePart(pipeline, options);
}
