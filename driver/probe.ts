// Which targets work on this machine. Only a program that has been built and run proves it.
import { inNode } from '../emit/host.js';
import {
  type DistributedTarget,
  TARGETS,
  targetNamed,
  type TaskTarget,
} from '../emit/targets/index.js';
import type { Installation } from '../emit/targets/target.js';
import { EggwrightError, InputError } from '../src/errors.js';
import type { Trial } from './probe-programs.js';
import { isLack } from './targets.js';

export interface TargetStatus {
  readonly target: DistributedTarget | TaskTarget;
  /** How many it was tried on. `starpu` is tried on one, and on two over MPI. */
  readonly processes: number;
  readonly works: boolean;
  /** Why it does not work; or, if it does, why matrix products do not. */
  readonly reason?: string;
  /** On `cilk` and `cuda`, as on a compiled kernel. Neither `stand-in` nor `emulation` is the real thing. */
  readonly runtime?: string;
  /** What built and ran it, by role: `compiler`, `blas`, `launcher` and `library`. */
  readonly tools?: Readonly<Record<string, string>>;
  /** If a part is missing: all packages that the target needs, and the variable that finds it. */
  readonly install?: Installation;
}

export interface ProbeOptions {
  /** The default is all. */
  readonly targets?: readonly TargetStatus['target'][];
  /** Seconds, after which a target that has not answered counts as not working. The default is 120. */
  readonly timeLimit?: number;
  readonly signal?: AbortSignal;
}

export type Probe = Pick<TargetStatus, 'target' | 'processes'>;

export const PROBE_SECONDS = 120;

export function probesOf(names?: readonly string[]): Probe[] {
  const known = TARGETS.map(({ name }) => name);
  for (const name of names ?? [])
    if (!known.includes(name))
      throw new InputError(`there is no target ${name}; choose one of ${known.join(', ')}`);
  return TARGETS.filter(({ name }) => names?.includes(name) ?? true).flatMap(
    ({ name, traits, tasks }) =>
      (!traits.ranks ? [1] : tasks ? [1, 2] : [2]).map((processes) => ({
        target: name as Probe['target'],
        processes,
      })),
  );
}

/** Builds and runs a small program on each target, side by side, which takes seconds. */
export async function probeTargets(options: ProbeOptions = {}): Promise<TargetStatus[]> {
  const { targets, timeLimit = PROBE_SECONDS, signal } = options;
  if (!(timeLimit > 0)) throw new InputError(`timeLimit must be above 0, not ${timeLimit}`);
  const probing = probesOf(targets).map((probe) => statusOf(probe, timeLimit, signal));
  // No compiler is left at work when this rejects.
  await Promise.allSettled(probing);
  return Promise.all(probing);
}

export async function statusOf(
  probe: Probe,
  seconds: number,
  signal?: AbortSignal,
): Promise<TargetStatus> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  // A timer cannot wait for longer than this.
  const timer = setTimeout(abort, Math.min(1000 * seconds, 2 ** 31 - 1));
  signal?.addEventListener('abort', abort);
  try {
    return { ...probe, ...(await examine(probe, controller.signal)) };
  } catch (error) {
    signal?.throwIfAborted();
    if (!controller.signal.aborted) throw error;
    return { ...probe, works: false, reason: tooSlow(seconds) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', abort);
  }
}

export const tooSlow = (seconds: number): string =>
  `a small program was not built and run within the time limit of ${seconds} s`;

async function examine(
  probe: Probe,
  signal: AbortSignal,
): Promise<Omit<TargetStatus, keyof Probe>> {
  const target = targetNamed(probe.target);
  const native =
    inNode() && target.traits.native ? await import('../emit/native/inventory.js') : undefined;
  let trial = await attempt(probe, true, signal);
  let lack: Pick<TargetStatus, 'reason' | 'install'> | undefined;
  if (trial instanceof Error) {
    const install = isLack(trial) && target.install?.(probe.processes);
    lack = { reason: trial.message, ...(install && { install }) };
    // Images, graphs and many tasks need no BLAS. A plan on a grid always links one.
    const mayDoWithout = target.loops ?? target.tasks;
    if (mayDoWithout && /blas/i.test(trial.message)) trial = await attempt(probe, false, signal);
    if (trial instanceof Error) return { works: false, ...lack, reason: trial.message };
  }
  const { isRight, runtime } = trial;
  if (!isRight) return { works: false, reason: 'a small program gave a wrong result' };
  const tools = await native?.toolsOf(probe, { blas: !lack, runtime }, signal);
  return { works: true, ...(runtime && { runtime }), ...(tools && { tools }), ...lack };
}

async function attempt(
  { target, processes }: Probe,
  blas: boolean,
  signal: AbortSignal,
): Promise<Trial | Error> {
  const { tryLoops, tryRanks, tryTasks } = await import('./probe-programs.js');
  const { loops, tasks } = targetNamed(target);
  try {
    return await (loops ? tryLoops : tasks ? tryTasks : tryRanks)({
      target,
      processes,
      blas,
      signal,
    });
  } catch (error) {
    signal.throwIfAborted();
    // A page may forbid code that is made at run time.
    if (error instanceof EggwrightError || error instanceof EvalError) return error;
    throw error;
  }
}
