// From a schedule to a kernel for a GPU. Passes and time steps are laid out as for a processor, so
// temporary images are workspaces, which never leave the device.
import type { Kernel } from '../../../emit/kernel.js';
import { lowerRounds } from '../lower/rounds.js';
import type { Schedule } from '../schedule.js';
import { lowerPass } from './pass.js';

export const lowerForGpu = (schedule: Schedule): Kernel => lowerRounds(schedule, lowerPass);
