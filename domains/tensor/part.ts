// Tensor equations as one part of a search that `combine` makes of several domains.
import { InputError, NoImplementationError } from '../../src/errors.js';
import { Deadline } from '../../src/extract/deadline.js';
import type { CombinedData, Domain, OptimizeResult, Term } from '../../src/index.js';
import { ownRoots, qualified } from '../../src/part.js';
import { dropping } from '../../src/result/claim.js';
import type { Layout } from './components.js';
import { declaredBy } from './equations.js';
import { lower } from './lower.js';
import { readOptions, requestFor, type TensorOptions } from './options.js';
import { choiceOf, type TensorPlan } from './plan.js';
import { rivals } from './schedule.js';
import { prepare } from './search.js';
import { tensorPlan } from './specializer.js';
import type { TensorSpecification } from './syntax/index.js';

export interface TensorPart {
  /** It knows these equations alone, and serves one search. */
  readonly domain: Pick<Domain, 'name' | 'parse'>;
  /** One for each output, in order. All must be roots of the search. */
  readonly terms: readonly Term[];
  /** This part of the joint result. */
  plan(result: OptimizeResult<CombinedData>): TensorPlan;
}

export async function tensorPart(
  specification: string | TensorSpecification,
  options: Omit<TensorOptions, 'processes' | 'memoryLimit' | 'inspect' | 'tune' | 'variable'> = {},
): Promise<TensorPart> {
  const { task, settings } = readOptions(specification, options, await requestFor(options));
  if (task.variable) throw new InputError('a combined search cannot have variable ranges');
  const deadline = new Deadline(Infinity, settings.signal);
  const { algebra, problem, domain, outputs } = await prepare(task, settings, deadline);
  return {
    domain,
    terms: outputs.map((output) => qualified(domain, output)),
    plan(result) {
      const roots = ownRoots<Layout>(domain, result, outputs.length);
      if (rivals(roots)) {
        throw new NoImplementationError(
          'two steps of the chosen plan would overwrite one tensor. Search these equations alone, with optimizeTensors',
        );
      }
      const program = lower(problem, roots);
      const cost = program.steps.reduce((sum, step) => sum + step.cost, 0);
      const lowerBound = Math.max(0, cost - (result.cost - result.lowerBound));
      const summary = { ...result, ...dropping(result, algebra.dropped), cost, lowerBound };
      return tensorPlan(choiceOf({ ...program, ...declaredBy(task.equations) }, summary));
    },
  };
}
