// The plan for one pipeline.
import type { DriverOptions } from '../../driver/options.js';
import { plan } from '../../driver/plan.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import type { ExtractionOptions, Limits } from '../../src/index.js';
import { images } from './compile.js';
import type { Pipeline } from './pipeline.js';
import type { ImageChoice, ImagePlan } from './plan.js';
import { searchPipeline } from './search/index.js';

export interface ImageOptions extends Limits, ExtractionOptions, DriverOptions<LoopTarget> {
  /** The target that the plan is priced for. Any other can run it too. */
  readonly target?: LoopTarget;
}

export const optimizePipeline = (
  pipeline: Pipeline,
  options: ImageOptions = {},
): Promise<ImagePlan> =>
  plan(
    {
      ...images<ImageChoice>(pipeline),
      search: (request) => searchPipeline(pipeline, options, request),
    },
    options,
  );
