// Chooses the local orders that the rules add to the e-graph.
import type { Problem } from '../candidates/problem.js';
import type { Candidates } from '../candidates/select.js';
import { offerCanonical } from './canonical.js';
import { offerGram } from './gram.js';
import { offerStrided } from './strided.js';
import { blockOf, LocalOrders, type Order, type Site } from './table.js';

export type { LocalOrders, Order };

export function localOrders(problem: Problem, candidates: Candidates): LocalOrders {
  const { values, kernels } = problem.graph;
  const results = new Map(
    values.flatMap((value) => value.definitions.map(({ kernel }) => [kernel, value])),
  );
  const sites = kernels.flatMap((kernel) => {
    const { operandStates, resultState, summed } = problem.assignments(kernel);
    const result = results.get(kernel);
    return [...candidates.assignments[kernel.id]].map((assignment): Site => {
      const blocks = kernel.operands.map(({ value }, at) =>
        blockOf(value, operandStates[at][assignment]),
      );
      if (result && summed[assignment] === 0) blocks.push(blockOf(result, resultState[assignment]));
      return { kernel, assignment, blocks };
    });
  });
  const table = new LocalOrders(problem);
  const others = sites.filter(({ kernel }) => !kernel.gramRows);
  if (problem.model.products) offerStrided(table, others, problem);
  else offerCanonical(table, others);
  for (const site of sites) if (site.kernel.gramRows) offerGram(table, site, problem);
  // Contractions in a row may gain by an order that none of them has by itself.
  const contractions = kernels.filter(({ kind }) => kind === 'contract');
  if (contractions.length > 1 && problem.model.transfer('transpose', 1).perElement > 0)
    table.isComplete = false;
  return table;
}

/** The order in which an element-wise step that runs along its target meets the modes of an operand. */
export const readingOrder = (indices: readonly number[], target: Order): Order =>
  [...indices.keys()].sort((a, b) => target.indexOf(indices[a]) - target.indexOf(indices[b]));
