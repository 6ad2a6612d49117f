// Steps on a grid of processes. On one process, they are lowered further for any target that takes loops.
import type { FloatArray } from '../../emit/arrays/dense.js';
import type { DataOf, FloatType, Runner, SourceFile } from '../../emit/distributed/compiled.js';
import {
  peakElementBytes,
  peakHeapBytes,
  simulatedSeconds,
} from '../../emit/distributed/demands.js';
import { product } from '../../emit/distributed/layout.js';
import { type Lowered, lowerToLoops } from '../../emit/distributed/loops/lower.js';
import { printLoopExports, printLoopTypes } from '../../emit/distributed/loops/module.js';
import { loopRunner } from '../../emit/distributed/loops/runner.js';
import type { VariableLoops } from '../../emit/distributed/loops/variable.js';
import type { DistributedProgram, Grid } from '../../emit/distributed/program.js';
import { validateProgram } from '../../emit/distributed/validate.js';
import { inNode } from '../../emit/host.js';
import { checkPlacement, isPlaced } from '../../emit/placement.js';
import type { DistributedTarget } from '../../emit/targets/index.js';
import type { Launching, Roles, Target, Traits } from '../../emit/targets/target.js';
import { InputError, ToolchainError } from '../../src/errors.js';
import { planOf } from '../plan.js';
import type { Builder, Loading } from '../specializer.js';
import { loopsOf } from './loops.js';
import { type CompiledProgram, compiledProgram } from './program.js';

/** A compile and a launch take seconds, which a few dozen calls this short do not repay. */
const SHORT_CALL_SECONDS = 0.25;
/** The same on one process, whose compile grows with the program and which needs no launch. */
const SHORT_LOOP_SECONDS = { base: 0.03, step: 0.002 };
/** Beyond these, ranks that share cores lose to the simulator, and then exhaust the machine. */
const RANKS_PER_CORE = { worthwhile: 8, startable: 64 };
/** What a page may count on, since it cannot ask. */
const BROWSER_BYTES = 2 ** 32;

export interface Distributed {
  readonly program: DistributedProgram;
}

/**
 * Loop programs of several domains that run as one, on one process. Its own list of steps is empty,
 * so it also says what would be read from that.
 */
export interface LinkedProgram extends DistributedProgram {
  /** JSON for all that decides its code. */
  readonly key: unknown;
  readonly stepCount: number;
  readonly simulatedSeconds: number;
  readonly peakElements: number;
  link(type: FloatType, title: string, traits: Traits): Lowered;
}

const isLinked = (program: DistributedProgram): program is LinkedProgram => 'link' in program;

export const NEEDS_LOOPS =
  'a convolution runs on one process, with the target js, wasm, openmp, cilk or cuda';

const loweredOf = (
  program: DistributedProgram,
  type: FloatType,
  title: string,
  traits: Traits,
): Lowered =>
  isLinked(program)
    ? program.link(type, title, traits)
    : lowerToLoops(program, type, title, traits);

type Compiled = CompiledProgram<FloatArray>;

export function distributedBuilder(
  grid: Grid,
  type: FloatType = 'f64',
): Builder<Distributed, DistributedProgram, Compiled, Compiled> {
  if (type !== 'f64' && type !== 'f32')
    throw new InputError(`there is no type ${type}; choose one of f64, f32`);
  return {
    name: 'tensors',
    isPortable: true,
    form: {
      takes: ({ loops, distributed }) => !!(loops ?? distributed),
      refusal: (target) => refusal(target, grid, type),
      print: (program, target, name) => print(program, target, type, name),
      async load(lower, target, loading) {
        const program = await lower();
        await target.distributed?.check?.(program);
        if (!isPlaced(loading)) await checkRoom(program, target, type);
        const runner = await load(program, target, type, loading);
        return compiledProgram(program, target.name as DistributedTarget, runner, type);
      },
    },
    lower({ program }, { ranks }) {
      if (!isLinked(program)) validateProgram(program);
      else if (ranks) throw new InputError(NEEDS_LOOPS);
      return program;
    },
    bind: (compiled) => compiled,
    staysPlain,
  };
}

/** With no target, takes the fastest that is installed. The modules that are written for `js` call it. */
export function compileDistributed<Type extends FloatType = 'f64'>(
  program: DistributedProgram,
  target?: DistributedTarget,
  options?: Launching & { readonly type?: Type },
): Promise<CompiledProgram<DataOf<Type>>>;
export async function compileDistributed(
  program: DistributedProgram,
  target?: DistributedTarget,
  { type, ...launching }: Launching & { readonly type?: FloatType } = {},
): Promise<Compiled> {
  checkPlacement(launching);
  const plan = planOf(distributedBuilder(program.grid, type), { program }, launching);
  return plan.compile(target, launching);
}

function refusal(
  { name, loops, distributed }: Target,
  grid: Grid,
  type: FloatType,
): string | undefined {
  const has = `the grid ${grid.join('x')} has ${product(grid)}`;
  if (product(grid) === 1)
    return type === 'f32' && !loops
      ? `the ${name} target has only f64; use openmp or js for f32`
      : undefined;
  if (!distributed)
    return `the ${name} target runs one process, but ${has}. Plan for a grid of 1, or use the mpi target`;
  return type === 'f32' ? `the type f32 needs one process, but ${has}` : undefined;
}

async function staysPlain({ program }: Distributed): Promise<boolean> {
  const ranks = product(program.grid);
  const [seconds, steps] = isLinked(program)
    ? [program.simulatedSeconds, program.stepCount]
    : [simulatedSeconds(program), program.steps.length];
  if (ranks === 1) return seconds < SHORT_LOOP_SECONDS.base + SHORT_LOOP_SECONDS.step * steps;
  return (
    !inNode() ||
    seconds < SHORT_CALL_SECONDS ||
    ranks > RANKS_PER_CORE.worthwhile * (await coresForRanks())
  );
}

/** A batch system has cores that this machine does not know of. */
async function coresForRanks(): Promise<number> {
  const { inBatchJob } = await import('../../emit/native/mpi-toolchain.js');
  return inBatchJob() ? Infinity : (await import('../../emit/native/machine.js')).coreCount();
}

/** Throws unless the target's code can be given extents by its caller. */
export function checkTakesExtents({ name, loops }: Target): void {
  if (loops?.takesExtents) return;
  throw new InputError(
    `code for the ${name} target has fixed extents. For variable ranges, use openmp or cilk`,
  );
}

async function print(
  program: DistributedProgram,
  target: Target,
  type: FloatType,
  name: string | undefined,
): Promise<SourceFile[]> {
  const title = name || 'plan';
  const host = (lowered: Lowered | VariableLoops) => async () =>
    (await import('../../emit/distributed/host/bridge.js')).hostCode(program, lowered, {
      type,
      title,
      device: target.traits.device,
    });
  if (program.variable) {
    checkTakesExtents(target);
    const { lowerVariable } = await import('../../emit/distributed/loops/variable.js');
    const lowered = lowerVariable(program.variable, type, title);
    return loopsOf(target).print(lowered.loops, title, { footer: () => '', host: host(lowered) });
  }
  if (target.distributed && type === 'f64' && !isLinked(program))
    return target.distributed.print(program, title);
  const lowered = loweredOf(program, type, title, target.traits);
  return loopsOf(target).print(lowered.loops, title, {
    footer: (entries) => printLoopExports(program, lowered, type, entries),
    types: printLoopTypes(program, type),
    roles: rolesOf(lowered),
    // C has one namespace for a whole program, so only code that was given a name enters it.
    ...(name && { host: host(lowered) }),
  });
}

/** An entry ends with the workspace, and all else that it writes is a result. */
const rolesOf = ({ loops }: Lowered): Roles =>
  loops.entries.map(({ parameters }) =>
    parameters.map(({ writable }, n) =>
      n === parameters.length - 1 ? 'workspace' : writable ? 'output' : 'input',
    ),
  );

async function load(
  program: DistributedProgram,
  target: Target,
  type: FloatType,
  loading: Loading,
): Promise<Runner<FloatArray>> {
  const { distributed, traits } = target;
  if (distributed && (!target.loops || product(program.grid) > 1))
    return distributed.load(program, loading);
  const plain = loweredOf(program, type, 'plan', traits);
  const { roles, ...lowered } =
    traits.device === 'gpu'
      ? (await import('../../emit/distributed/loops/device.js')).onDevice(program, plain)
      : { ...plain, roles: rolesOf(plain) };
  try {
    const backend = loopsOf(target);
    const loaded = await backend.load(await backend.prepare(lowered.loops, roles), loading.signal);
    if (!isLinked(program)) return loopRunner(program, lowered, loaded, type);
    // With no steps to go by, the runner would take every call for brief, and no constant for kept.
    const isBrief = program.simulatedSeconds < SHORT_LOOP_SECONDS.base;
    const call: typeof loaded.call = (entry, arrays, own) =>
      loaded.call(entry, arrays, own, isBrief);
    return { ...loopRunner(program, lowered, { ...loaded, call }, type), keeps: undefined };
  } catch (error) {
    // A page may forbid code that is made at run time. The simulator needs none.
    if (error instanceof EvalError && distributed && type === 'f64' && !isLinked(program))
      return distributed.load(program, loading);
    throw error;
  }
}

async function checkRoom(
  program: DistributedProgram,
  { name, traits }: Target,
  type: FloatType,
): Promise<void> {
  const [ranks, cores] = [product(program.grid), traits.ranks ? await coresForRanks() : undefined];
  if (cores === Infinity) return;
  if (cores && ranks > RANKS_PER_CORE.startable * cores) {
    throw new ToolchainError(
      `the grid has ${ranks} processes, too many to start on ${cores} cores. Use a smaller ` +
        'grid or the js target, or run the emitted code on a cluster',
    );
  }
  const machine = inNode() ? await import('../../emit/native/machine.js') : undefined;
  const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  const demand = (kind: string, needed: number, available = BROWSER_BYTES): void => {
    if (needed <= available) return;
    throw new InputError(
      `the ${name} target would need ${gibibytes(needed)} of ${kind} for all ranks of the grid ` +
        `${program.grid.join('x')}, but there are ${gibibytes(available)}. Use smaller extents ` +
        'or a smaller grid, or run the emitted C++ on a cluster',
    );
  };
  const bytes = isLinked(program) ? 8 * program.peakElements : peakElementBytes(program);
  demand('memory', bytes / (type === 'f32' ? 2 : 1), machine?.memoryBytes());
  if (!traits.native) demand('JavaScript heap', peakHeapBytes(program), machine?.heapBytes());
}
