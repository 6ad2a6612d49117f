// From a schedule to a callable.
import { compileKernel } from '../../emit/specializer/compile.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { bind, type CompiledImage } from './bind.js';
import { toText } from './json.js';
import { lowerImage } from './lower/index.js';
import type { Schedule } from './schedule.js';

const LOWERING = ['./', './lower/'].map((folder) => new URL(folder, import.meta.url));

export async function compileSchedule(
  schedule: Schedule,
  target?: LoopTarget,
  signal?: AbortSignal,
): Promise<CompiledImage> {
  const options = { signal, origin: { key: toText(schedule), folders: LOWERING } };
  const kernel = await compileKernel((chosen) => lowerImage(schedule, chosen), target, options);
  return bind(schedule.pipeline, kernel);
}
