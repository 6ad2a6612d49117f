// The machine that every cost model prices for: this one or a profile of another, as a target uses it.
import { inNode } from './host.js';
import type { Hardware } from './native/machine.js';
import { checkProfile } from './profile/file.js';
import { defaultProfile, type MachineProfile, type Times } from './profile/profile.js';
import type { Target } from './targets/target.js';

/** Times are those of one core, in seconds. A GPU has a core for each block that runs at once. */
export interface Machine extends Times {
  readonly device: 'cpu' | 'gpu';
  readonly cores: number;
  /** 0 where there are no vectors. */
  readonly vectorBytes: number;
  /** One operation of a loop that does not run in vectors. */
  readonly scalar: number;
  /** The bytes of a core's first cache, of the largest that it has to itself, and of the last. */
  readonly caches: { readonly near: number; readonly own: number; readonly shared: number };
  /** A task runtime's seconds for each task, and more for each block and each body of a task. */
  readonly overheads: { readonly task: number; readonly block: number; readonly part: number };
}

const SCALAR_SLOWDOWN = 4;
/** A page cannot ask. */
const USUAL = { cacheBytes: [2 ** 15, 2 ** 19, 2 ** 23], vectorBytes: 32 };

/** A look at the hardware takes as long as a small run. */
let hardware: Hardware | Promise<Hardware> | undefined;
const usual = new Map<Target, Machine>();

/** @internal A page has one core, unless it may share memory with workers. */
export const hostHardware = (): Hardware | Promise<Hardware> =>
  (hardware ??= inNode()
    ? import('./native/machine.js').then((it) => it.hardware())
    : { ...USUAL, cores: globalThis.crossOriginIsolated ? navigator.hardwareConcurrency : 1 });

/** Without a profile, the default one with the cores of this machine. */
export async function machineFor(target: Target, given?: MachineProfile): Promise<Machine> {
  const known = given === undefined && usual.get(target);
  if (known) return known;
  const profile = given === undefined ? undefined : checkProfile(given);
  const found = await hostHardware();
  const { cacheBytes, vectorBytes } = found;
  const [near, own = near] = cacheBytes;
  const times: Times = profile ?? defaultProfile;
  const machine: Machine = {
    ...times,
    device: target.traits.device,
    cores: (profile ?? found).cores,
    vectorBytes,
    scalar: SCALAR_SLOWDOWN * times.operation,
    caches: { near, own, shared: cacheBytes[cacheBytes.length - 1] },
    overheads: { task: 0, block: 0, part: 0 },
    ...target.machine,
  };
  if (!profile) usual.set(target, machine);
  return machine;
}
