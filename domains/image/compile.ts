// One pipeline, as the driver takes it. The search and the lowering load only when a call needs them,
// so that a remembered kernel is soon ready.
import { kernels } from '../../driver/forms/kernel.js';
import type { DriverOptions } from '../../driver/options.js';
import { compile } from '../../driver/plan.js';
import type { SearchRequest, Specializer } from '../../driver/specializer.js';
import type { CompiledKernel, Kernel } from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { type Claim, claimOf } from '../../src/result/claim.js';
import { bind, type CompiledImage } from './bind.js';
import type { Pipeline } from './pipeline.js';
import type { Schedule } from './schedule.js';

export type CompileImageOptions = Omit<DriverOptions<LoopTarget>, 'inspect'>;

type Scheduled = Claim & { readonly schedule: Schedule };
type Images<Choice> = Specializer<Choice, Kernel, CompiledKernel, CompiledImage>;

export const images = <Choice extends Scheduled>(
  pipeline: Pipeline,
): Omit<Images<Choice>, 'search'> => ({
  name: 'images',
  form: kernels,
  isPortable: true,
  codeKey: ({ schedule }) => schedule,
  lower: async ({ schedule }, traits) =>
    (await import('./lower/index.js')).lowerImage(schedule, traits),
  bind: (kernel) => bind(pipeline, kernel),
  referee: async (choices, signal) =>
    (await import('./tune.js')).refereeFor(
      pipeline,
      choices.map(({ schedule }) => schedule.rounds),
      signal,
    ),
});

export function compilePipeline(
  pipeline: Pipeline,
  options: CompileImageOptions = {},
): Promise<CompiledImage> {
  async function search(request: SearchRequest): Promise<Scheduled[]> {
    const { searchPipeline } = await import('./search/index.js');
    const found = await searchPipeline(pipeline, { timeLimit: options.timeLimit }, request);
    return found.map((it) => ({ schedule: it.schedule, ...claimOf(it) }));
  }
  return compile({ ...images<Scheduled>(pipeline), key: pipeline, search }, options);
}
