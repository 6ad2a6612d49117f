// Many different plans for one specification, found without looking at a clock.
import { extract, type Extractor } from 'eggwright';
import {
  optimizeTensors,
  paretoTensors,
  type TensorOptions,
  type TensorPlan,
} from 'eggwright/tensor';

export interface NamedPlan {
  readonly name: string;
  readonly plan: TensorPlan;
}

/** The extractor sees costs to these powers in turn: with 0 it is blind, and below that perverse. */
const POWERS = [1, 0.5, 0, -0.5, -1];
/** Each cost is also off by a random factor of up to this, either way. */
const NOISE = 4;
/** Added to every step's cost, so that a negative power does not blow up the trivial ones. */
const LEAST_SECONDS = 1e-3;
/** Algebra makes a search several times as long, so only one in this many has it. */
const ALGEBRA_PERIOD = 3;
const MOST_SEEDS = 100;
const FRONT_SECONDS = 10;

/** Sees distorted costs. The plan that it chooses is then priced truly. */
function misled(power: number, seed: number): Extractor {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const uniform = (): number => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31;
  };
  return async (graph) => {
    const costs = graph.costs.map(
      (cost) => cost && (cost + LEAST_SECONDS) ** power * NOISE ** uniform(),
    );
    const { choices } = await extract({ ...graph, costs }, { extractor: 'tree' });
    return { choices };
  };
}

/** Plans that only order the same steps differently, or rename their tensors, are one. */
const signature = ({ steps }: TensorPlan): string =>
  steps
    .map(({ op, inputs, output }) =>
      JSON.stringify([op, ...[...inputs, output].map((t) => [t.shape, t.distribution, t.order])]),
    )
    .sort()
    .join();

/** First the plans that trade time for memory, and then those of a misled extractor. */
async function* plansFor(specification: string, options: TensorOptions): AsyncIterable<NamedPlan> {
  const named = (name: string, algebra: boolean): string => (algebra ? `${name}, algebra` : name);
  for (const algebra of [true, false]) {
    const front = await paretoTensors(specification, {
      ...options,
      algebra,
      timeLimit: FRONT_SECONDS,
    });
    for (const plan of front) yield { name: named(`peak ${plan.peakMemory}`, algebra), plan };
  }
  for (let seed = 1; seed <= MOST_SEEDS; seed++) {
    const algebra = seed % ALGEBRA_PERIOD === 0;
    const power = POWERS[seed % POWERS.length];
    // All layouts are kept, so that there are bad ones to choose.
    const search = { algebra, candidates: Infinity, extractor: misled(power, seed) };
    const plan = await optimizeTensors(specification, { ...options, ...search });
    yield { name: named(`seed ${seed}, power ${power}`, algebra), plan };
  }
}

/** The first `count` that differ. */
export async function differentPlans(
  specification: string,
  options: TensorOptions,
  count: number,
): Promise<NamedPlan[]> {
  const found = new Map<string, NamedPlan>();
  for await (const next of plansFor(specification, options)) {
    if (!found.has(signature(next.plan))) found.set(signature(next.plan), next);
    if (found.size === count) break;
  }
  return [...found.values()];
}
