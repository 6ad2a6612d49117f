// The machine that variants are priced for.
import { inNode } from '../../emit/loops/host.js';
import { checkTarget } from '../../emit/loops/targets.js';
import type { Hardware } from '../../emit/native/machine.js';
import { checkProfile, defaultProfile, type MachineProfile } from '../../emit/profile/index.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';

/** Times are those of one worker, in seconds. An element is a double. */
export interface Device extends Pick<
  MachineProfile,
  'flop' | 'packing' | 'call' | 'memory' | 'fork'
> {
  readonly kind: 'cpu' | 'gpu';
  /** The tasks that run at once. */
  readonly workers: number;
  /** One instruction on a whole vector, or on one element where a loop does not vectorize. */
  readonly instruction: number;
  /** 0 where there are no vectors. */
  readonly vectorBytes: number;
  readonly registers: number;
  /** The bytes that a worker has close at hand, and those that it has before memory. */
  readonly near: number;
  readonly cache: number;
}

function cpuOf(profile: MachineProfile, { vectorBytes, cacheBytes }: Hardware): Device {
  const { cores, operation, flop, packing, call, memory, fork } = profile;
  return {
    ...{ kind: 'cpu', workers: cores, flop, packing, call, memory, fork, vectorBytes },
    instruction: (operation * vectorBytes) / 8,
    registers: vectorBytes === 64 ? 32 : 16,
    near: cacheBytes[0],
    cache: cacheBytes[Math.min(1, cacheBytes.length - 1)],
  };
}

/** One thread of scalar code, whose matrix product is such code too. */
const SCRIPT: Device = {
  ...{ kind: 'cpu', workers: 1, instruction: 2e-9, vectorBytes: 0, registers: 15 },
  ...{ flop: 1e-9, packing: 1e-9, call: 2e-7, memory: 5e-10, fork: 0 },
  ...{ near: 2 ** 15, cache: 2 ** 19 },
};

/** Round figures for a data-centre GPU, from data sheets and not from a measurement. */
const GPU: Device = {
  ...{ kind: 'gpu', workers: 512, instruction: 512 * 128 * 1e-13, vectorBytes: 128 * 8 },
  ...{ registers: 64, flop: 512 / 4e13, packing: 512 * 2e-12, call: 5e-6, fork: 5e-6 },
  ...{ memory: 512 * 4e-12, near: 47 * 2 ** 10, cache: 2 ** 16 },
};

const USUAL_HARDWARE: Hardware = { cores: 1, cacheBytes: [2 ** 15, 2 ** 19], vectorBytes: 32 };

/** Without a profile, the default one with the cores of this machine. */
export async function deviceFor(target: LoopTarget, profile?: MachineProfile): Promise<Device> {
  checkTarget(target);
  const given = profile === undefined ? undefined : checkProfile(profile);
  if (target === 'cuda') return GPU;
  if (target === 'js') return SCRIPT;
  const found = inNode()
    ? (await import('../../emit/native/machine.js')).hardware()
    : USUAL_HARDWARE;
  return cpuOf(given ?? { ...defaultProfile, cores: found.cores }, found);
}
