// Tensor equations as the driver takes them, and a choice with its ways to code in either precision.
import { distributedBuilder } from '../../driver/forms/distributed.js';
import type { CompiledProgram } from '../../driver/forms/program.js';
import type { DriverOptions } from '../../driver/options.js';
import { compile, planOf } from '../../driver/plan.js';
import type { Actions, SearchRequest, Specializer, Tuning } from '../../driver/specializer.js';
import type { FloatArray } from '../../emit/arrays/dense.js';
import type { FloatType } from '../../emit/distributed/compiled.js';
import type { DistributedProgram, Grid } from '../../emit/distributed/program.js';
import type { TensorChoice, TensorPlan } from './plan.js';

export type Search = (request: SearchRequest) => Promise<TensorChoice[]>;
type Compiled = CompiledProgram<FloatArray>;

export const tensors = (
  grid: Grid,
  search: Search,
  type?: FloatType,
): Specializer<TensorChoice, DistributedProgram, Compiled, Compiled> => ({
  ...distributedBuilder(grid, type),
  search,
  async referee(choices, signal) {
    const { programReferee } = await import('../../driver/forms/referee.js');
    const key = [type, choices.map(({ program }) => program)];
    return { key, enter: programReferee(choices[0].program, type ?? 'f64', signal) };
  },
});

/** @param again Makes a plan for a portable target, if the usual target turns out to be missing. */
export function tensorPlan(
  choice: TensorChoice & Tuning,
  options?: DriverOptions,
  again?: Search,
): TensorPlan {
  return { ...choice, ...actionsOf(choice.program, choice.tuned, options, again) };
}

/** They hold no more than the program, since `einsum` keeps them and the rest of a plan holds an e-graph. */
function actionsOf(
  program: DistributedProgram,
  tuned: Tuning['tuned'],
  options?: DriverOptions,
  search?: Search,
): Pick<TensorPlan, 'emit' | 'compile'> {
  function typed({
    type,
    isHot,
  }: { readonly type?: FloatType; readonly isHot?: boolean } = {}): Actions<Compiled> {
    const builder = {
      ...distributedBuilder(program.grid, type),
      ...(isHot && { staysPlain: undefined }),
    };
    const again =
      search && ((own: DriverOptions) => compile(tensors(program.grid, search, type), own));
    return planOf(builder, { program, tuned }, options, again);
  }
  return {
    emit: async (target, given) => typed(given).emit(target, given),
    compile: (async (target, given) =>
      typed(given).compile(target, given)) as TensorPlan['compile'],
  };
}
