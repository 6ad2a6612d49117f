// The machine that passes are priced for.
import { inNode } from '../../../emit/loops/host.js';
import { checkTarget } from '../../../emit/loops/targets.js';
import { checkProfile, defaultProfile, type MachineProfile } from '../../../emit/profile/index.js';
import type { LoopTarget } from '../../../emit/specializer/kernel.js';

export interface Device {
  readonly kind: 'cpu' | 'gpu';
  /** The tiles that run at once. */
  readonly workers: number;
  /** Seconds for one worker: to add one byte of elements, and to move one to or from memory. */
  readonly operation: number;
  readonly traffic: number;
  /** Seconds to start a pass, and an innermost loop. */
  readonly launch: number;
  readonly loop: number;
  /** The bytes that a worker has close at hand, and that all of them share. */
  readonly near: number;
  readonly shared: number;
}

const cpuOf = ({ cores, operation, memory, fork }: MachineProfile): Device => ({
  kind: 'cpu',
  workers: cores,
  operation: operation / 16,
  traffic: memory / 8,
  launch: fork,
  loop: 100 * operation,
  near: 2 ** 18,
  shared: 2 ** 23,
});

/** Round figures for a data-centre GPU, from data sheets and not from a measurement. */
const GPU: Device = {
  kind: 'gpu',
  workers: 128,
  operation: 128 / 4 / 1.5e13,
  traffic: 128 / 2e12,
  launch: 5e-6,
  loop: 0,
  near: 40 * 2 ** 10,
  shared: 2 ** 25,
};

/** Without a profile, the default one with the cores and the cache of this machine. */
export async function deviceFor(options: {
  readonly target?: LoopTarget;
  readonly profile?: MachineProfile;
}): Promise<Device> {
  const { target, profile } = options;
  if (target !== undefined) checkTarget(target);
  if (target === 'cuda') return GPU;
  if (profile !== undefined) return cpuOf(checkProfile(profile));
  if (!inNode()) return cpuOf({ ...defaultProfile, cores: 1 });
  const { cores, cacheBytes } = (await import('../../../emit/native/machine.js')).hardware();
  const device = cpuOf({ ...defaultProfile, cores });
  // The other half of the second level goes to what streams through it.
  return cacheBytes.length > 1 ? { ...device, near: cacheBytes[1] / 2 } : device;
}
