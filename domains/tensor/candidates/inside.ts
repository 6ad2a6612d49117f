// The least cost of having each value in each state, if every consumer paid for all that it uses.
// Local orders are left out: a transpose is hundreds of times cheaper than sending the same block.
import { charge } from '../cost.js';
import { isInput, type Definition, type Value } from '../values.js';
import { kindBetween } from './adjacency.js';
import { shortestPaths, stay, type Paths } from './paths.js';
import type { Problem } from './problem.js';

export interface Production {
  readonly definition: Definition;
  /** For each assignment: its operands and the local work. */
  readonly work: Float64Array;
  /** For each state: the accumulator, or the allocation, that receives the result. */
  readonly storage: Float64Array;
  /** For each state: the cheapest delivery there, storage included, and its assignment. */
  readonly cost: Float64Array;
  readonly assignment: Int32Array;
}

export interface Inside {
  readonly productions: readonly Production[];
  /** From production, or from the boundary for an input. */
  readonly own: Paths;
  /** What consumers see: `own`, with the states that they are taken to share free of charge. */
  readonly offered: Paths;
  readonly shared: ReadonlySet<number>;
}

/** `before` are the results of the last round, which still hold where no operand has shared states. */
export function inside(
  problem: Problem,
  value: Value,
  earlier: readonly Inside[],
  before: readonly Inside[],
  shared: ReadonlySet<number>,
): Inside {
  const rates = problem.rates(value);
  const { space, sizes } = rates;
  const sources = value.definitions.flatMap(({ kernel, accumulator }) =>
    kernel.operands.map((operand) => operand.value).concat(accumulator ?? []),
  );
  const unchanged = sources.every(({ id }) => earlier[id].offered === before[id]?.offered)
    ? before.at(value.id)
    : undefined;
  const productions =
    unchanged?.productions ??
    value.definitions.map((definition) => produce(problem, value, definition, earlier));
  const start = new Float64Array(sizes.length).fill(Infinity);
  if (isInput(value)) start[space.boundary] = 0;
  for (const { cost } of productions) {
    for (let state = 0; state < start.length; state++)
      start[state] = Math.min(start[state], cost[state]);
  }
  const own =
    unchanged?.own ??
    (value.movable ? shortestPaths(rates, start.slice(), 'forward') : stay(start));
  if (shared.size === 0) return { productions, own, offered: own, shared };
  for (const state of shared) start[state] = 0;
  return { productions, own, offered: shortestPaths(rates, start, 'forward'), shared };
}

function produce(
  problem: Problem,
  value: Value,
  definition: Definition,
  earlier: readonly Inside[],
): Production {
  const { kernel, accumulator } = definition;
  const { model } = problem;
  const { operandStates, resultState, split, partial, landings } = problem.assignments(kernel);
  const { sizes, tolls } = problem.rates(value);
  const { weight } = kernel;

  const work = new Float64Array(split.length);
  const direct = problem.work(kernel, accumulator !== undefined);
  const apart = problem.work(kernel, false);
  for (let at = 0; at < work.length; at++) {
    work[at] =
      partial[at] < 0
        ? direct[split[at]]
        : apart[split[at]] +
          weight * model.allocation * sizes[resultState[at]] +
          tolls[resultState[at]];
  }
  kernel.operands.forEach(({ value: operand }, position) => {
    const offered = earlier[operand.id].offered.cost;
    const states = operandStates[position];
    const twin = kernel.operands.findIndex((other) => other.value === operand);
    if (twin === position) {
      for (let at = 0; at < work.length; at++) work[at] += offered[states[at]];
      return;
    }
    // As in 2 v[m,n] - v[n,m], an earlier operand may be the same block, or one move from it.
    const rates = problem.rates(operand);
    const move = (from: number, to: number): number => {
      const tariff = kindBetween(rates.space.outgoing, from, to);
      if (!tariff) return Infinity;
      return rates.weight * charge(tariff, rates.sizes[from], rates.sizes[to]) + rates.tolls[to];
    };
    operandStates[twin].forEach((other, at) => {
      const state = states[at];
      if (state === other) return;
      const derivingOther = offered[state] + move(state, other) - offered[other];
      work[at] += Math.min(offered[state], move(other, state), derivingOther);
    });
  });

  const cost = new Float64Array(sizes.length).fill(Infinity);
  const assignment = new Int32Array(sizes.length).fill(-1);
  const offer = (state: number, total: number, at: number): void => {
    if (total >= cost[state]) return;
    cost[state] = total;
    assignment[state] = at;
  };
  const cheapest = new Int32Array(landings.length).fill(-1);
  for (let at = 0; at < work.length; at++) {
    if (partial[at] < 0) offer(resultState[at], work[at], at);
    else if (cheapest[partial[at]] < 0 || work[at] < work[cheapest[partial[at]]])
      cheapest[partial[at]] = at;
  }
  cheapest.forEach((at, position) => {
    for (const { state, kind } of landings[position])
      offer(state, work[at] + weight * charge(kind, sizes[resultState[at]], sizes[state]), at);
  });

  const storage = accumulator
    ? earlier[accumulator.id].offered.cost
    : sizes.map((size, state) =>
        problem.isHome(value, state) ? 0 : value.weight * model.allocation * size + tolls[state],
      );
  for (let state = 0; state < cost.length; state++) cost[state] += storage[state];
  return { definition, work, storage, cost, assignment };
}
