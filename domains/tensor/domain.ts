// The knowledge base of one problem, whose rules know the candidates that were kept for it.
import { defineDomain, type Domain } from '../../src/domain.js';
import type { Term } from '../../src/index.js';
import type { TensorNames } from './algebra/labels.js';
import type { Problem } from './candidates/problem.js';
import type { Candidates } from './candidates/select.js';
import { components, type Layout, layouts } from './components.js';
import { tensorEvaluator } from './evaluate/evaluator.js';
import { tensorLabels } from './labels.js';
import { Refinements } from './rules.js';

export function tensorDomain(
  problem: Problem,
  candidates: Candidates,
  names?: TensorNames,
): { domain: Domain<Layout>; outputs: Term[] } {
  const refinements = new Refinements(problem, candidates);
  const domain = defineDomain<Layout>({
    name: 'tensor',
    components: components(problem),
    analysis: layouts.analysis({ make: ({ attribute }) => attribute.layout }),
    rules: refinements.rules(),
    evaluator: tensorEvaluator(problem),
    labels: names && tensorLabels(problem, names),
  });
  return { domain, outputs: refinements.roots() };
}
