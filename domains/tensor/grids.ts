// Picks the grids that a number of processes may best be arranged in.
import type { Grid } from '../../emit/distributed/program.js';
import { type Deadline, unlessLate } from '../../src/extract/deadline.js';
import { findValues } from './algebra/index.js';
import { inside, type Inside } from './candidates/inside.js';
import { Problem } from './candidates/problem.js';
import type { Task } from './search.js';

/** Each further mode makes the search several times slower, and seldom gains. */
const MOST_MODES = 4;
/** Of each order, the squarest grids are tried. */
const GRIDS_PER_ORDER = 2;

/** Sides do not grow, so that the first modes of the tensors get the most processes. */
function factorizations(processes: number, modes: number, most: number): number[][] {
  if (modes === 1) return processes <= most && processes > 1 ? [[processes]] : [];
  const found: number[][] = [];
  for (let small = 2; small * small <= processes; small++) {
    if (processes % small !== 0) continue;
    for (const side of new Set([small, processes / small])) {
      if (side <= most)
        for (const rest of factorizations(processes / side, modes - 1, side))
          found.push([side, ...rest]);
    }
  }
  return found;
}

export function gridsOf(processes: number): Grid[] {
  if (processes === 1) return [[1]];
  const skew = (grid: Grid): number => grid.reduce((sum, side) => sum + Math.log(side) ** 2, 0);
  const grids = Array.from({ length: MOST_MODES }, (_, at) =>
    factorizations(processes, at + 1, processes)
      .sort((a, b) => skew(a) - skew(b))
      .slice(0, GRIDS_PER_ORDER),
  ).flatMap((ofOrder) =>
    ofOrder.flatMap((grid, rank) => (rank === 0 ? [grid, grid.toReversed()] : [grid])),
  );
  return [...new Map(grids.map((grid) => [String(grid), grid])).values()];
}

/**
 * Best first, by the cost of the best plan that shares nothing, which takes a small part of a search.
 * Those that are likely to be best are tried first, and stand in that order if the time is up.
 */
export async function rankGrids(
  task: Task,
  processes: number,
  deadline: Deadline,
): Promise<Grid[]> {
  const grids = gridsOf(processes);
  if (grids.length === 1) return grids;
  const modes = Math.max(...task.equations.inputs.map(({ shape }) => shape.length), 1);
  grids.sort((a, b) => Math.abs(a.length - modes) - Math.abs(b.length - modes));
  const ranked: { grid: Grid; cost: number }[] = [];
  for (const grid of grids) {
    const cost = await unlessLate(unsharedCost({ ...task, grid }, deadline));
    if (cost === undefined) break;
    ranked.push({ grid, cost });
  }
  return ranked.length > 0 ? ranked.sort((a, b) => a.cost - b.cost).map(({ grid }) => grid) : grids;
}

async function unsharedCost(task: Task, deadline: Deadline): Promise<number> {
  const { graph } = await findValues(task.equations, task, deadline);
  const problem = new Problem(graph, task, deadline.check);
  const insides: Inside[] = [];
  for (const value of graph.values) {
    await deadline.proceed();
    deadline.check();
    insides.push(inside(problem, value, insides, [], new Set()));
  }
  return graph.outputs.reduce((sum, it) => sum + insides[it.id].own.cost[problem.boundary(it)], 0);
}
