// The constants of the cost model: those of the machine's profile, and the overheads of each runtime.
import { inNode } from '../../../emit/loops/host.js';
import { checkProfile, defaultProfile, type MachineProfile } from '../../../emit/profile/index.js';
import type { Blas } from '../../../emit/tasks/program.js';
import type { TaskTarget } from '../../../emit/tasks/runner.js';

/** Seconds of a runtime. */
interface Overheads {
  /** To create, schedule and retire a task. */
  readonly task: number;
  /** More for each block of the task, and for each body in it. */
  readonly block: number;
  readonly part: number;
}

export interface Machine extends Overheads, MachineProfile {
  /** On each process. */
  readonly workers: number;
  readonly processes: number;
  /** The bytes of a core's own cache, and of the last one. */
  readonly ownCache: number;
  readonly lastCache: number;
  /** The speed of each routine, as a share of that of a large product. */
  readonly efficiency: Readonly<Record<Blas['routine'], number>>;
}

const OVERHEADS: Readonly<Record<TaskTarget, Overheads>> = {
  js: { task: 2e-6, block: 4e-7, part: 1e-6 },
  starpu: { task: 6e-6, block: 1.8e-6, part: 3e-7 },
  ocr: { task: 6e-6, block: 1.2e-6, part: 3e-7 },
};

const BLAS = { gemm: 1, syrk: 0.95, trsm: 0.85, potrf: 0.8 };
const PLAIN_LOOPS = { gemm: 1, syrk: 1, trsm: 1, potrf: 1 };

/** A user's loops seldom run in vectors, as those that the profile has timed do. */
const SCALAR_SLOWDOWN = 4;

interface Request {
  readonly target: TaskTarget;
  readonly workers?: number;
  readonly processes: number;
  readonly profile?: MachineProfile;
}

export async function machineFor({
  target,
  workers,
  processes,
  profile,
}: Request): Promise<Machine> {
  const found = inNode() && (await import('../../../emit/native/machine.js')).hardware();
  const given = profile === undefined ? undefined : checkProfile(profile);
  const cores = given?.cores ?? (found ? found.cores : 1);
  const caches = found ? found.cacheBytes : [2 ** 15, 2 ** 19];
  const times = given ?? defaultProfile;
  const native: Machine = {
    ...times,
    ...OVERHEADS[target],
    operation: SCALAR_SLOWDOWN * times.operation,
    workers: workers ?? Math.max(1, Math.floor(cores / processes)),
    processes,
    ownCache: caches[Math.min(1, caches.length - 1)],
    lastCache: caches[caches.length - 1],
    efficiency: BLAS,
  };
  if (target !== 'js') return native;
  const script = { flop: 1e-9, operation: 8e-10, packing: 0, call: 0, efficiency: PLAIN_LOOPS };
  return { ...native, ...script, workers: workers ?? 1 };
}
