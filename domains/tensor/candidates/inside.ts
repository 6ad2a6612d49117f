// The least cost of having each value in each state, if every consumer paid for all that it uses.
// Local orders are left out: a transpose is hundreds of times cheaper than sending the same block.
import { charge } from '../cost.js';
import { isInput, type Definition, type Value } from '../values.js';
import { kindBetween } from './adjacency.js';
import { type Paths, type Rates, shortestPaths } from './paths.js';
import type { Problem } from './problem.js';
import { add, addFrom, addTimes, infinite, leastByKey, lookUp, lower } from './vectors.js';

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
  const sources = value.definitions.flatMap(({ kernel, accumulator }) =>
    kernel.operands.map((operand) => operand.value).concat(accumulator ?? []),
  );
  const unchanged = sources.every(({ id }) => earlier[id].offered === before[id]?.offered)
    ? before.at(value.id)
    : undefined;
  const productions =
    unchanged?.productions ??
    value.definitions.map((definition) => produce(problem, value, definition, earlier));
  const start = (): Float64Array => {
    const costs = productions
      .map(({ cost }) => cost)
      .reduce((least, cost) => lower(least, cost), infinite(problem.sizes(value).length));
    if (isInput(value)) costs[problem.boundary(value)] = 0;
    return costs;
  };
  const own =
    unchanged?.own ??
    (isInput(value) ? problem.fromBoundary(value) : problem.spread(value, start(), 'forward'));
  if (shared.size === 0) return { productions, own, offered: own, shared };
  const free = start();
  for (const state of shared) free[state] = 0;
  return {
    productions,
    own,
    offered: shortestPaths(problem.rates(value), free, 'forward'),
    shared,
  };
}

function produce(
  problem: Problem,
  value: Value,
  definition: Definition,
  earlier: readonly Inside[],
): Production {
  const { kernel, accumulator } = definition;
  const { operandStates, outcome, outcomes, deliveries } = problem.assignments(kernel);
  const { sizes, tolls } = problem.rates(value);

  const work = localWork(problem, value, definition);
  kernel.operands.forEach(({ value: operand }, position) => {
    const offered = earlier[operand.id].offered.cost;
    const states = operandStates[position];
    const twin = kernel.operands.findIndex((other) => other.value === operand);
    if (twin === position) addFrom(work, offered, states);
    else addTwin(work, offered, states, operandStates[twin], problem.rates(operand));
  });

  const made = leastByKey(work, outcome, outcomes);
  const totals = addFrom(problem.deliveryCosts(kernel, sizes), made.score, deliveries.outcome);
  const { score, position } = leastByKey(totals, deliveries.target, sizes.length);
  const assignment = lookUp(made.position, lookUp(deliveries.outcome, position));

  const storage = accumulator
    ? earlier[accumulator.id].offered.cost
    : addTimes(tolls.slice(), value.weight * problem.model.allocation, sizes);
  if (!accumulator && value.home !== undefined) storage[problem.boundary(value)] = 0;
  return { definition, work, storage, cost: add(score, storage), assignment };
}

/** For each assignment. Partial sums need storage of their own. */
function localWork(
  problem: Problem,
  value: Value,
  { kernel, accumulator }: Definition,
): Float64Array {
  const {
    placements: { split },
    resultState,
    summed,
  } = problem.assignments(kernel);
  const { sizes, tolls } = problem.rates(value);
  const direct = problem.work(kernel, accumulator !== undefined);
  const apart = problem.work(kernel, false);
  const allocation = kernel.weight * problem.model.allocation;
  const work = new Float64Array(split.length);
  for (let at = 0; at < work.length; at++) {
    const partial = apart[split[at]] + allocation * sizes[resultState[at]] + tolls[resultState[at]];
    work[at] = summed[at] === 0 ? direct[split[at]] : partial;
  }
  return work;
}

/** As in 2 v[m,n] - v[n,m], an earlier operand may be the same block, or one move from it. */
function addTwin(
  work: Float64Array,
  offered: Float64Array,
  states: Int32Array,
  earlierStates: Int32Array,
  rates: Rates,
): void {
  for (let at = 0; at < work.length; at++) {
    const state = states[at];
    const other = earlierStates[at];
    if (state === other) continue;
    const derivingOther = offered[state] + move(rates, state, other) - offered[other];
    work[at] += Math.min(offered[state], move(rates, other, state), derivingOther);
  }
}

function move({ space, sizes, weight, tolls }: Rates, from: number, to: number): number {
  const tariff = kindBetween(space.outgoing, from, to);
  return tariff ? weight * charge(tariff, sizes[from], sizes[to]) + tolls[to] : Infinity;
}
