// From a variant to callable passes. One compile serves every number of events, components and tasks.
import { type CompiledLoops, compileLoops } from '../../emit/specializer/compile.js';
import type { LoopTarget } from '../../emit/specializer/kernel.js';
import { lowerMixture, ROLES } from './lower/index.js';
import { Recent } from './recent.js';
import { codeOf, type Model, type Variant } from './variant.js';

/** The disk's cache would spare the compiler too, but not the lowering and the printing. */
const compiled = new Recent<CompiledLoops>(64);

export function compileVariant(
  { dimensions, covariance, type }: Model,
  variant: Variant,
  target: LoopTarget | undefined,
  signal?: AbortSignal,
): Promise<CompiledLoops> {
  const [model, code] = [{ dimensions, covariance, type }, codeOf(variant)];
  return compiled.get([model, code, target], () =>
    compileLoops((chosen) => lowerMixture(model, code, chosen), target, { signal, roles: ROLES }),
  );
}
