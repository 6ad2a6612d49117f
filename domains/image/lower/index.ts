// From a schedule to a kernel in the loop-nest form.
import type { Kernel } from '../../../emit/kernel.js';
import type { Traits } from '../../../emit/targets/target.js';
import { lowerGpuPass } from '../gpu/pass.js';
import type { Schedule } from '../schedule.js';
import { lowerPass } from './pass.js';
import { lowerRounds } from './rounds.js';

/**
 * The kernel takes the inputs, the tables, one `f64` array of all scalars if there are any, the
 * outputs, and then its workspaces, which never leave a GPU.
 */
export const lowerImage = (schedule: Schedule, { device, native }: Traits): Kernel =>
  lowerRounds(
    schedule,
    device === 'gpu' ? lowerGpuPass : (pass, memory) => lowerPass(pass, memory, native),
  );
