// One matrix and one task on it, as the driver takes them.
import { explore, type Explored } from '../../driver/explore.js';
import { type CompiledLoops, cpuLoops, type Loops } from '../../driver/forms/loops.js';
import type { Actions, Specializer, Tuning } from '../../driver/specializer.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import type { Machine } from '../../emit/machine.js';
import { InputError } from '../../src/errors.js';
import { slotsForRounds } from './cg/rounds.js';
import { type Solution, solve, type SolveOptions, systemOf } from './cg/solve.js';
import { slotsForSteps } from './cg/steps.js';
import { choices, labels, sparse, variantOf } from './components.js';
import { type Facts, Prices, type Problem } from './cost.js';
import { Kernels, lowered, type Source } from './kernels.js';
import { MOST_BANDS } from './lower/bands.js';
import { type EntryName, sourceOf } from './lower/index.js';
import { type Powers, type PowersOptions, takePowers } from './powers.js';
import { rulesFor } from './rules.js';
import { Space } from './space.js';
import type { Task } from './task.js';
import { hasRounds, type SparseVariant } from './variant.js';

/** Its `cost` is the estimated seconds of the set-up and all expected products. */
export interface SparsePlan extends Explored<SparseVariant>, Tuning {}

/** It holds its own copy of the matrix. Calls take turns. */
export interface CompiledPowers extends SparsePlan, Actions<CompiledPowers, CpuTarget> {
  readonly target: CpuTarget;
  run(x: Float64Array, options?: PowersOptions): Promise<Powers>;
}

/** It holds its own copy of the matrix. Calls take turns. */
export interface CompiledSolver extends SparsePlan, Actions<CompiledSolver, CpuTarget> {
  readonly target: CpuTarget;
  solve(b: Float64Array, options?: SolveOptions): Promise<Solution>;
}

type Sparse<Callable> = Specializer<Explored<SparseVariant>, Loops, CompiledLoops, Callable>;

/** What a search goes by. */
export interface Outlook {
  /** Unless the caller expects others. */
  readonly products: number;
  /** In place of the matrix's own, with JSON for them under which the choice is remembered. */
  readonly facts?: Facts;
  readonly key?: unknown;
}

export const SUBJECT = { name: 'sparse matrices', form: cpuLoops };

const isSteps = ({ powers }: Task, variant: SparseVariant): boolean =>
  powers === undefined && !hasRounds(variant);

export const programOf = (
  task: Task,
  variant: SparseVariant,
  hasLanes = false,
): Source<EntryName> => sourceOf(variant, isSteps(task, variant), hasLanes);

export function spaceFor(
  task: Task,
  variant: SparseVariant,
  kernels: Kernels<EntryName>,
  signal?: AbortSignal,
  earlier?: Space,
): Promise<Space> {
  const ofSolver = isSteps(task, variant)
    ? slotsForSteps(task.preconditioning)
    : slotsForRounds(variant.depth);
  const slots = task.powers === undefined ? ofSolver : variant.depth + 1;
  return Space.create(task.structure, variant, slots, kernels, signal, earlier);
}

export function problemOf(
  { structure, powers, preconditioning, options }: Task,
  { products, facts = structure }: Outlook,
  host: Machine,
): Problem {
  const machine = { ...host, caches: { ...host.caches, ...options.caches } };
  const isPreconditioned = preconditioning.kind !== 'none';
  return { structure: facts, powers, isPreconditioned, products, machine };
}

function common(task: Task, outlook: Outlook): Omit<Sparse<never>, 'bind' | 'referee'> {
  const { structure, pinned, powers } = task;
  return {
    ...SUBJECT,
    key: outlook.key,
    async search(request) {
      const { deadline } = request;
      await deadline.without(() => structure.loadKernels());
      const { operator, inverse = operator } = structure;
      if (pinned.tile === 'symmetric' && ![operator, inverse].every((it) => structure.bandsOf(it)))
        throw new InputError(
          'variant.tile is symmetric, which only a solver can store, and only a matrix that is ' +
            `symmetric bit for bit with up to ${MOST_BANDS} diagonals on and above the main one`,
        );
      const products = task.options.expectedProducts ?? outlook.products;
      const problem = problemOf(task, { ...outlook, products }, request.machine);
      const prices = new Prices(problem);
      const { order, tile, blockRows, depth } = prices.plain().variant;
      const plain = { order, tile, blockRows, depth, ...pinned };
      return explore(
        {
          name: 'sparse',
          components: sparse.priced({ prices, pinned }),
          analysis: choices,
          rules: rulesFor(problem, prices, pinned, deadline),
          plainRules: rulesFor(problem, prices, plain, deadline),
          labels,
          root: sparse.terms[powers === undefined ? 'solve' : 'powers'](sparse.terms.matrix()),
          decode: variantOf,
        },
        request,
      );
    },
    codeKey: ({ variant }) => programOf(task, variant).comment,
    lower: ({ variant }, { native }) => lowered(programOf(task, variant, native)),
  };
}

const spaceIn = (
  loops: CompiledLoops,
  task: Task,
  variant: SparseVariant,
  signal?: AbortSignal,
): Promise<Space> => spaceFor(task, variant, new Kernels(loops, programOf(task, variant)), signal);

export function powersOf(task: Task, outlook: Outlook): Sparse<CompiledPowers> {
  const { powers: count = 1, structure } = task;
  return {
    ...common(task, outlook),
    async bind(loops, plan, signal) {
      const space = await spaceIn(loops, task, plan.variant, signal);
      return {
        ...plan,
        target: space.target,
        run: (x, given) => takePowers(space, x, count, given),
      };
    },
    referee: async (plans) =>
      (await import('./tune.js')).powersReferee(structure.operator.matrix(), count, plans),
  };
}

export function solverOf(task: Task, outlook: Outlook): Sparse<CompiledSolver> {
  const { structure, preconditioning } = task;
  const step = [preconditioning.kind, preconditioning.polynomial?.degree, structure.entries];
  return {
    ...common(task, outlook),
    async bind(loops, plan, signal) {
      const space = await spaceIn(loops, task, plan.variant, signal);
      return {
        ...plan,
        target: space.target,
        solve: async (b, given) => solve(space, preconditioning, systemOf(space.rows, b, given)),
      };
    },
    referee: async (plans) =>
      (await import('./tune.js')).solverReferee(structure.operator.matrix(), step, plans),
  };
}
