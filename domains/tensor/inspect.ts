// The inspection of a tensor plan: the e-graph of its algebra, and then that of its layouts.
import type { DistributedProgram } from '../../emit/distributed/program.js';
import type { Inspection } from '../../src/index.js';
import type { InspectedChoice } from '../../src/inspect/inspection.js';
import type { Inspector } from '../../src/inspect/inspector.js';
import type { Problem } from './candidates/problem.js';
import { components, type Layout, type Node } from './components.js';
import { nodeOfStep } from './lower.js';

/** What one search leaves. */
export interface Searched {
  readonly algebra: Inspector<undefined>;
  readonly layout: Inspector<Layout>;
  readonly problem: Problem;
  readonly roots: readonly Node[];
}

const NOTES = {
  algebra:
    'These are the ways to write each tensor as sums and products. None has a cost yet: the promising ones become the local steps of the layout e-graph, where the choice is made.',
  inPlace:
    'Two steps cannot add in place to one tensor. The cost of an alternative does not check that.',
  tolled:
    'The search was steered by a toll on large temporaries, which these costs leave out. So an alternative may cost less than the plan, and need more memory.',
};

/** @param plan Its program may have the steps in another order than the search gave them. */
export function inspectPlan(
  { algebra, layout, problem, roots }: Searched,
  {
    program,
    cost,
    lowerBound,
    optimal,
  }: InspectedChoice & { readonly program: DistributedProgram },
): Inspection {
  const { graphs, stepClasses } = layout.inspect({
    name: 'layout',
    choice: { roots, cost, lowerBound, optimal },
    steps: program.steps.map(nodeOfStep),
    components: components(problem, false),
    notes: [NOTES.inPlace, ...(problem.setting.toll ? [NOTES.tolled] : [])],
  });
  const first = algebra.inspect({ name: 'algebra', notes: [NOTES.algebra] });
  return { graphs: [...first.graphs, ...graphs], stepClasses };
}
