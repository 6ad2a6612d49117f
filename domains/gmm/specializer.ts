// One size of mixture, as the driver takes it. One compile serves every number of events, components and tasks.
import { explore, type Explored } from '../../driver/explore.js';
import { type CompiledLoops, type Loops, loops } from '../../driver/forms/loops.js';
import type { Builder, Specializer } from '../../driver/specializer.js';
import { em, labels, variantOf } from './components.js';
import { CostModel } from './cost.js';
import { lowerMixture, ROLES } from './lower/index.js';
import type { Compiled } from './passes.js';
import { rulesOf } from './rules.js';
import { codeOf, type Model, type Problem, type Variant } from './variant.js';

export function mixtureBuilder({
  dimensions,
  covariance,
  type,
}: Model): Builder<Pick<Compiled, 'variant'>, Loops, CompiledLoops, Compiled> {
  const model = { dimensions, covariance, type };
  return {
    name: 'mixtures',
    form: loops,
    codeKey: ({ variant }) => [model, codeOf(variant)],
    lower: ({ variant }, traits) => ({
      program: lowerMixture(model, variant, traits),
      roles: ROLES,
    }),
    bind: (compiled, { variant }) => ({ variant, loops: compiled }),
  };
}

const PLAIN_RULES = ['block-events', 'densities-by-loops', 'moments-by-cells'];

export const mixtures = (
  problem: Problem,
): Specializer<Explored<Variant>, Loops, CompiledLoops, Compiled> => ({
  ...mixtureBuilder(problem),
  key: problem,
  search(request) {
    const costs = new CostModel(problem, request.machine);
    const rules = rulesOf(costs);
    const plainRules = rules.filter(({ name }) => PLAIN_RULES.includes(name));
    const domain = { name: 'gmm', components: em.priced(costs), rules, labels };
    return explore(
      { ...domain, plainRules, root: em.terms.iteration(), decode: variantOf },
      request,
    );
  },
  async referee(choices, signal) {
    const { refereeFor } = await import('./tune.js');
    return refereeFor(problem, choices, mixtureBuilder(problem), signal);
  },
});
