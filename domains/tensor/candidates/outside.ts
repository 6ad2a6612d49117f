// From the outputs down: how much worse than the best plan each choice is, which is its *regret*.
//
// A state's regret is its inside cost plus its cost *to go*, which is kept relative to the best
// plan. Each use of a value has its own cost to go, so two uses that share the value up to a
// waypoint s have the joint regret inside(s) + toGo₁(s) + toGo₂(s).
import { append } from '../memo.js';
import { isInput, type Value } from '../values.js';
import type { Inside, Production } from './inside.js';
import { type Paths, stay } from './paths.js';
import type { Problem } from './problem.js';
import { add, addFrom, addTimes, infinite, leastByKey, leastSum, lower } from './vectors.js';

/** One way to compute a value: a definition, an assignment, and the state that the result lands in. */
export interface Choice {
  readonly value: Value;
  readonly production: Production;
  readonly assignment: number;
  readonly landing: number;
}

export interface Use {
  readonly toGo: Paths;
  /** The consumer at the end of a path; none for an output. */
  readonly consumer: (state: number) => Choice | undefined;
  /** The least regret of a plan that has this use. The algebra offers many that the best one lacks. */
  readonly regret: number;
}

export interface Outside {
  readonly uses: readonly Use[];
  /** For the value's producer, which serves all uses at once or is repeated for one. An input has none. */
  readonly toGo: Paths;
  /** The uses that a path of `toGo` serves, by its last state. */
  readonly served: (state: number) => readonly Use[];
  /** The best state for all uses to part at. */
  readonly hub: number;
  /** The uses that the best plan has. */
  readonly certain: readonly Use[];
  /** For each production, the regret and the best landing of each assignment. */
  readonly regrets: readonly {
    readonly regret: Float64Array;
    readonly landing: (assignment: number) => number;
  }[];
}

/** What one operand of one production asks of a value, for each state. */
interface Demand {
  readonly toGo: Float64Array;
  readonly consumer: Use['consumer'];
}

const OUTPUT = -1;
const PRIVATE = -2;

/** Visit values from last to first. */
export class OutsidePass {
  /** Regrets below this are rounding errors. */
  readonly noise: number;
  private readonly demands: Map<number, Demand[]>[];
  /** All consumers of an accumulator are alternatives, so they are one use. */
  private readonly accumulators: ReadonlySet<Value | undefined>;

  constructor(
    private readonly problem: Problem,
    private readonly insides: readonly Inside[],
  ) {
    const { values, outputs } = problem.graph;
    this.demands = values.map(() => new Map<number, Demand[]>());
    this.accumulators = new Set(
      values.flatMap(({ definitions }) => definitions.map((each) => each.accumulator)),
    );
    let total = 0;
    for (const output of outputs) {
      const boundary = problem.boundary(output);
      const toGo = infinite(problem.sizes(output).length);
      toGo[boundary] = -insides[output.id].offered.cost[boundary];
      this.demand(output, OUTPUT, { toGo, consumer: () => undefined });
      total += insides[output.id].offered.cost[boundary];
    }
    this.noise = 1e-12 * total;
  }

  visit(value: Value): Outside {
    const { own, offered, productions } = this.insides[value.id];
    const { length } = own.cost;
    const demands = [...this.demands[value.id].values()];
    // An input has no producer to guide, so with one use it has nothing to choose.
    const isSettled = isInput(value) && demands.length === 1;
    const uses = demands.map((alternatives): Use => {
      const ends = alternatives.reduce((least, { toGo }) => lower(least, toGo), infinite(length));
      const best = leastSum(offered.cost, ends);
      const regret = offered.cost[best] + ends[best];
      const toGo = isSettled ? stay(ends) : this.problem.spread(value, ends, 'backward');
      const consumer = (state: number): Choice | undefined => {
        const cheapest = alternatives.reduce((a, b) => (b.toGo[state] < a.toGo[state] ? b : a));
        return cheapest.toGo[state] < Infinity ? cheapest.consumer(state) : undefined;
      };
      return { toGo, consumer, regret };
    });
    const certain = uses.filter(({ regret }) => regret <= this.noise);

    // A use that the best plan lacks joins the others only where it gains.
    const together = new Float64Array(length);
    for (const use of uses)
      add(together, use.toGo.cost, certain.length === 0 || certain.includes(use) ? Infinity : 0);
    const hub = leastSum(own.cost, together);
    const joint = own.cost[hub] + together[hub];
    const leastRegret = uses.reduce((lowest, { regret }) => Math.min(lowest, regret), Infinity);
    const least = joint < Infinity ? joint - Math.max(0, Math.min(joint, leastRegret)) : 0;
    const served = (state: number): readonly Use[] => {
      const alone = uses.reduce((a, b) => (b.toGo.cost[state] < a.toGo.cost[state] ? b : a));
      return alone.toGo.cost[state] < together[state] - least ? [alone] : uses;
    };
    const cheapest = (): Float64Array =>
      uses.reduce(
        (all, use) => lower(all, use.toGo.cost),
        add(new Float64Array(length).fill(-least), together),
      );
    const toGo =
      uses.length === 1 || isInput(value)
        ? uses[0].toGo
        : this.problem.spread(value, cheapest(), 'backward');
    const regrets = productions.map((production) => this.regret(value, production, toGo.cost));
    return { uses, toGo, served, hub, certain, regrets };
  }

  private regret(
    value: Value,
    production: Production,
    toGo: Float64Array,
  ): Outside['regrets'][number] {
    const { definition, work, storage, cost } = production;
    const { kernel, accumulator } = definition;
    const { operandStates, outcome, outcomes, deliveries } = this.problem.assignments(kernel);

    const rests = this.problem.deliveryCosts(kernel, this.problem.sizes(value));
    addFrom(addFrom(rests, storage, deliveries.target), toGo, deliveries.target);
    const rest = leastByKey(rests, deliveries.outcome, outcomes);
    const regret = addFrom(work.slice(), rest.score, outcome);
    const landing = (assignment: number): number =>
      deliveries.target[rest.position[outcome[assignment]]];

    kernel.operands.forEach((operand, at) => {
      const offered = this.insides[operand.value.id].offered.cost;
      const beyond = addFrom(regret.slice(), offered, operandStates[at], -1);
      const { score, position } = leastByKey(beyond, operandStates[at], offered.length);
      const consumer = (state: number): Choice => {
        const assignment = position[state];
        return { value, production, assignment, landing: landing(assignment) };
      };
      this.demand(operand.value, operand.use, { toGo: score, consumer });
    });
    if (accumulator) {
      this.demand(accumulator, PRIVATE, {
        toGo: lower(infinite(cost.length), add(addTimes(cost.slice(), -1, storage), toGo)),
        consumer: (state) => ({
          value,
          production,
          assignment: production.assignment[state],
          landing: state,
        }),
      });
    }
    return { regret, landing };
  }

  private demand(value: Value, use: number, demand: Demand): void {
    append(this.demands[value.id], this.accumulators.has(value) ? PRIVATE : use, demand);
  }
}
