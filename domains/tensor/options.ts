// The options of the tensor search, their defaults, and the checks on them.
import { distributedBuilder } from '../../driver/forms/distributed.js';
import type { DriverOptions } from '../../driver/options.js';
import type { SearchRequest } from '../../driver/specializer.js';
import { knownTarget, targetFor } from '../../driver/targets.js';
import { product } from '../../emit/distributed/layout.js';
import type { Grid } from '../../emit/distributed/program.js';
import { machineFor } from '../../emit/machine.js';
import { defaultProfile } from '../../emit/profile/profile.js';
import type { DistributedTarget } from '../../emit/targets/index.js';
import { InputError } from '../../src/errors.js';
import type { ExtractionOptions, Limits, SaturateOptions } from '../../src/index.js';
import { withDefaults, type Settings } from '../../src/options.js';
import { checkGrid } from './distribution.js';
import type { Equations } from './equations.js';
import { cacheBlocking, tollOn } from './memory/caches.js';
import { dxter } from './models/dxter.js';
import { machineModel } from './models/machine.js';
import { multiplications, tieBreak } from './models/multiplications.js';
import { withPackedInputs } from './packing/inputs.js';
import type { Task } from './search.js';
import {
  checkSpecification,
  parseTensors,
  type Sizes,
  type TensorSpecification,
} from './syntax/index.js';
import { withStandIns } from './variable.js';

export const COST_MODELS = ['machine', 'dxter', 'multiplications'] as const;

export interface TensorOptions
  extends
    Sizes,
    Limits,
    ExtractionOptions,
    Pick<SaturateOptions, 'pruning' | 'incremental'>,
    DriverOptions<DistributedTarget> {
  /** The side of each mode of the process grid. The default is one process. */
  readonly grid?: readonly number[];
  /** In place of `grid`: the number of processes, for which the search picks one. */
  readonly processes?: number;
  /** The default is `machine`, which counts seconds. */
  readonly cost?: (typeof COST_MODELS)[number];
  /** The target that the plan is meant for. It only matters on one process, and any can run it. */
  readonly target?: DistributedTarget;
  /** False keeps sums and products as they are written. */
  readonly algebra?: boolean;
  /**
   * Lets the search multiply brackets out, and turn a division into a product with the reciprocal.
   * That can cost all accuracy where terms cancel. The default is whether the text says `expand`.
   */
  readonly expand?: boolean;
  /** Inputs that are handed over with each of their symmetric or antisymmetric pairs of modes packed. */
  readonly packed?: readonly string[];
  /** The number of calls that share the work on constants. The default is 20. */
  readonly calls?: number;
  /** The most elements that a process may hold, with inputs, outputs and message buffers. */
  readonly memoryLimit?: number;
  /**
   * The ranges whose extents the caller of the emitted code gives at run time. The plan is chosen for
   * the extents that they have here, and `compile` keeps those. It needs one process and no `memoryLimit`.
   */
  readonly variable?: readonly string[];
  /** How many of the best layouts each step keeps for the extractor. `Infinity` keeps them all. */
  readonly candidates?: number;
  /** Seconds for the whole call. The default is 60. */
  readonly timeLimit?: number;
  /** Where a proof does not come quickly, stop within this share of the optimum. The default is 0.1. */
  readonly gap?: number;
}

const DEFAULT_SECONDS = 60;
const DEFAULT_CANDIDATES = 4;
/** About the iterations that a coupled-cluster calculation takes to converge. */
const DEFAULT_CALLS = 20;
/** No profile predicts a call this closely, so a proof of the last digits would be no gain. */
const PRECISION = { share: 0.01, amount: 5e-5 };
/** Large problems stay this close to their bound for far longer than anyone would wait for a proof. */
const DEFAULT_GAP = 0.1;

/** @internal With `processes`, it has one mode. */
export function gridOf({ processes, grid }: TensorOptions): Grid {
  if (processes !== undefined) {
    checkCount('processes', processes);
    if (grid) throw new InputError('give either a grid or a number of processes, not both');
  }
  checkGrid(grid ?? [processes ?? 1]);
  return [...(grid ?? [processes ?? 1])];
}

/** @internal For a search outside the driver. */
export async function requestFor(
  options: TensorOptions,
): Promise<Pick<SearchRequest, 'machine' | 'traits'>> {
  const builder = distributedBuilder(gridOf(options));
  const target =
    options.target === undefined ? targetFor(builder) : knownTarget(builder, options.target);
  return { machine: await machineFor(target, options.profile), traits: target.traits };
}

/** @internal */
export function readOptions(
  specification: string | TensorSpecification | Equations,
  options: TensorOptions,
  { machine, traits }: Pick<SearchRequest, 'machine' | 'traits'>,
): { task: Task; settings: Settings } {
  const { cost = 'machine', candidates: breadth = DEFAULT_CANDIDATES } = options;
  const { calls = DEFAULT_CALLS, memoryLimit = Infinity, algebra = true } = options;
  const tolerance = cost === 'machine' && options.gap === undefined ? PRECISION : undefined;
  const gap = options.gap ?? DEFAULT_GAP;
  const settings = withDefaults({ ...options, gap, tolerance }, DEFAULT_SECONDS);
  checkCount('candidates', breadth);
  checkCount('calls', calls);
  checkCount('memoryLimit', memoryLimit);
  if (calls === Infinity) throw new InputError('calls must be finite');
  const grid = gridOf(options);
  if (!COST_MODELS.includes(cost))
    throw new InputError(
      `there is no cost model "${cost}". Choose from: ${COST_MODELS.join(', ')}`,
    );
  if (options.profile !== undefined && cost !== 'machine')
    throw new InputError(`a profile is for the cost model machine, but the model is ${cost}`);

  const isRank = traits.ranks;
  // A grid is priced as a cluster runs it, and a GPU gets the steps of a processor. Unless a profile
  // is given, the plan does not depend on the machine that searches.
  const host = options.profile ?? defaultProfile;
  const own = product(grid) === 1 && !traits.native;
  const profile = own
    ? { ...host, ...machine }
    : isRank && product(grid) === 1
      ? { ...host, cores: 1 }
      : host;
  const prices = {
    machine: () => ({
      model: machineModel(profile, product(grid)),
      unit: 'seconds',
      // A tuner wants the layouts that the model cannot tell apart.
      negligible: (options.tune ?? 1) > 1 ? undefined : tolerance?.amount,
      reversed: product(grid) === 1 && !isRank,
    }),
    dxter: () => ({ model: dxter }),
    multiplications: () => ({ model: multiplications, unit: 'multiplications', toll: tieBreak }),
  }[cost]();
  const parsed = typeof specification === 'string' ? parseTensors(specification) : specification;
  const task = {
    ...prices,
    ...('equations' in parsed ? { equations: parsed } : equationsOf(parsed, options)),
    grid,
    breadth,
    algebra,
    hoists: calls > 1,
  };
  const expands = options.expand ?? ('expands' in parsed && parsed.expands);
  // A device needs large steps, and a loop holds only for fixed extents.
  const isCached =
    cost === 'machine' && product(grid) === 1 && traits.device === 'cpu' && !task.variable;
  const blocking = isCached ? cacheBlocking(task.equations, profile.cores) : undefined;
  return {
    task: {
      ...task,
      expands,
      ...(blocking && { blocking, toll: tollOn(blocking, profile) }),
      setUp: 1 / calls,
      inspect: options.inspect,
    },
    settings,
  };
}

function equationsOf(
  specification: TensorSpecification,
  options: TensorOptions,
): Pick<Task, 'equations' | 'variable'> {
  const { variable = [], packed = [], memoryLimit = Infinity } = options;
  if (variable.length === 0)
    return { equations: withPackedInputs(checkSpecification(specification, options), packed) };
  if (packed.length > 0)
    throw new InputError('packed inputs need fixed extents. Leave out packed or variable');
  const processes = product(gridOf(options));
  if (processes > 1)
    throw new InputError(`variable ranges need one process, but there are ${processes}`);
  if (memoryLimit < Infinity)
    throw new InputError(
      'no memory limit can hold for all extents of a variable range. Leave one out',
    );
  return withStandIns(specification, options, variable);
}

function checkCount(name: string, count: number): void {
  if (typeof count !== 'number' || !(count >= 1) || count !== Math.floor(count))
    throw new InputError(`${name} must be a whole number of at least 1, but is ${count}`);
}
