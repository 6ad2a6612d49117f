// One matrix and one task on it, as the driver takes them.
import { explore, type Explored } from '../../driver/explore.js';
import { type CompiledLoops, cpuLoops, type Loops } from '../../driver/forms/loops.js';
import type { Actions, Specializer, Tuning } from '../../driver/specializer.js';
import type { CpuTarget } from '../../emit/targets/index.js';
import { slotsFor } from './cg/iteration.js';
import { type Solution, solve, type SolveOptions } from './cg/solve.js';
import { type Choices, choices, labels, sparse, variantOf } from './components.js';
import { Prices } from './cost.js';
import { lowerPowers } from './lower/powers.js';
import { lowerVectors } from './lower/vectors.js';
import { checkSymmetricPositive, type Matrix } from './matrix.js';
import { checkOptions, pinnedChoices, type SparseOptions } from './options.js';
import { type Powers, type PowersOptions, takePowers } from './powers.js';
import { rulesFor } from './rules.js';
import { Space } from './space.js';
import { Structure } from './structure.js';
import type { SparseVariant } from './variant.js';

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

const PLAIN: Choices = { order: 'given', tile: 'csr', blockRows: 0, depth: 1 };

/** @param powers Absent for a solver. */
function common(
  structure: Structure,
  powers: number | undefined,
  usualProducts: number,
  options: SparseOptions,
): Pick<Sparse<never>, 'name' | 'form' | 'search' | 'codeKey' | 'lower'> {
  checkOptions(options);
  const { expectedProducts: products = usualProducts } = options;
  const pinned = pinnedChoices(options, structure);
  return {
    name: 'sparse matrices',
    form: cpuLoops,
    search(request) {
      const { machine: host, deadline } = request;
      const machine = { ...host, caches: { ...host.caches, ...options.caches } };
      const problem = { structure, powers, products, machine };
      const prices = new Prices(problem);
      return explore(
        {
          name: 'sparse',
          components: sparse.priced({ prices, pinned }),
          analysis: choices,
          rules: rulesFor(problem, prices, pinned, deadline),
          plainRules: rulesFor(problem, prices, { ...PLAIN, ...pinned }, deadline),
          labels,
          root: sparse.terms[powers === undefined ? 'solve' : 'powers'](sparse.terms.matrix()),
          decode: variantOf,
        },
        request,
      );
    },
    codeKey: ({ variant: { tile, values, blockRows } }) => [tile, values, blockRows > 0],
    lower({ variant }, traits) {
      const [main, vectors] = [lowerPowers(variant, traits), lowerVectors()];
      const kernels = [...main.kernels, ...vectors.kernels];
      return { program: { ...main, kernels, entries: [...main.entries, ...vectors.entries] } };
    },
  };
}

export function powersOf(
  matrix: Matrix,
  count: number,
  products: number,
  options: SparseOptions,
): Sparse<CompiledPowers> {
  const structure = new Structure(matrix);
  return {
    ...common(structure, count, products, options),
    async bind(loops, plan, signal) {
      const space = await Space.create(
        structure,
        plan.variant,
        plan.variant.depth + 1,
        loops,
        signal,
      );
      return {
        ...plan,
        target: space.target,
        run: (x, given) => takePowers(space, x, count, given),
      };
    },
    referee: async (plans) => (await import('./tune.js')).powersReferee(matrix, count, plans),
  };
}

export function solverOf(
  matrix: Matrix,
  products: number,
  options: SparseOptions,
): Sparse<CompiledSolver> {
  checkSymmetricPositive(matrix);
  const structure = new Structure(matrix);
  return {
    ...common(structure, undefined, products, options),
    async bind(loops, plan, signal) {
      const space = await Space.create(
        structure,
        plan.variant,
        slotsFor(plan.variant.depth),
        loops,
        signal,
      );
      return { ...plan, target: space.target, solve: (b, given) => solve(space, b, given) };
    },
    referee: async (plans) => (await import('./tune.js')).solverReferee(matrix, plans),
  };
}
