// One pipeline, as the driver takes it. The search and the lowering load only when a call needs them,
// so that a remembered kernel is soon ready.
import { kernels } from '../../driver/forms/kernel.js';
import type { DriverOptions } from '../../driver/options.js';
import { compile } from '../../driver/plan.js';
import type { Candidate, SearchRequest, Specializer } from '../../driver/specializer.js';
import type { CompiledKernel, Kernel } from '../../emit/specializer/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import { claimOf } from '../../src/result/claim.js';
import { bind, type CompiledImage } from './bind.js';
import type { Pipeline } from './pipeline.js';
import type { Round } from './schedule.js';

export type CompileImageOptions = Omit<DriverOptions<LoopTarget>, 'inspect'>;

type Scheduled = Candidate & { readonly variant: readonly Round[] };
type Images<Choice> = Specializer<Choice, Kernel, CompiledKernel, CompiledImage>;

export const images = <Choice extends Scheduled>(
  pipeline: Pipeline,
): Omit<Images<Choice>, 'search'> => ({
  name: 'images',
  form: kernels,
  isPortable: true,
  codeKey: ({ variant }) => [pipeline, variant],
  lower: async ({ variant: rounds }, traits) =>
    (await import('./lower/index.js')).lowerImage({ pipeline, rounds }, traits),
  bind: (kernel) => bind(pipeline, kernel),
  referee: async (_, signal) => (await import('./tune.js')).refereeFor(pipeline, signal),
});

export function compilePipeline(
  pipeline: Pipeline,
  options: CompileImageOptions = {},
): Promise<CompiledImage> {
  async function search(request: SearchRequest): Promise<Scheduled[]> {
    const { searchPipeline } = await import('./search/index.js');
    const found = await searchPipeline(pipeline, { timeLimit: options.timeLimit }, request);
    return found.map((it) => ({ variant: it.variant, ...claimOf(it, true) }));
  }
  return compile({ ...images<Scheduled>(pipeline), key: pipeline, search }, options);
}
