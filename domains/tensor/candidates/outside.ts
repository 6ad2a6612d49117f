// From the outputs down: how much worse than the best plan each choice is, which is its *regret*.
//
// A state's regret is its inside cost plus its cost *to go*, which is kept relative to the best
// plan. Each use of a value has its own cost to go, so two uses that share the value up to a
// waypoint s have the joint regret inside(s) + toGo₁(s) + toGo₂(s).
import { charge } from '../cost.js';
import { memo } from '../memo.js';
import { isInput, type Value } from '../values.js';
import type { Inside, Production } from './inside.js';
import { type Paths, shortestPaths, stay } from './paths.js';
import type { Problem } from './problem.js';

/** One way to compute a value: a definition, an assignment, and the state that the result lands in. */
export interface Choice {
  readonly value: Value;
  readonly production: Production;
  readonly assignment: number;
  readonly landing: number;
}

export interface Use {
  readonly toGo: Paths;
  /** The consumer at the end of each path; none for an output. */
  readonly consumers: readonly (Choice | undefined)[];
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
  readonly regrets: readonly { readonly regret: Float64Array; readonly landing: Int32Array }[];
}

interface Demand {
  readonly toGo: Float64Array;
  readonly consumers: (Choice | undefined)[];
}

const OUTPUT = -1;
const PRIVATE = -2;

/** Visit values from last to first. */
export class OutsidePass {
  /** Regrets below this are rounding errors. */
  readonly noise: number;
  private readonly demands: Map<number, Demand>[];
  /** All consumers of an accumulator are alternatives, so they are one use. */
  private readonly accumulators: ReadonlySet<Value | undefined>;

  constructor(
    private readonly problem: Problem,
    private readonly insides: readonly Inside[],
  ) {
    const { values, outputs } = problem.graph;
    this.demands = values.map(() => new Map<number, Demand>());
    this.accumulators = new Set(
      values.flatMap(({ definitions }) => definitions.map((each) => each.accumulator)),
    );
    let total = 0;
    for (const output of outputs) {
      const boundary = problem.boundary(output);
      this.demand(output, OUTPUT).toGo[boundary] = -insides[output.id].offered.cost[boundary];
      total += insides[output.id].offered.cost[boundary];
    }
    this.noise = 1e-12 * total;
  }

  visit(value: Value): Outside {
    const { own, offered, productions } = this.insides[value.id];
    const sizes = this.problem.sizes(value.shape);
    const spread = (cost: Float64Array): Paths =>
      value.movable ? shortestPaths(this.problem.rates(value), cost, 'backward') : stay(cost);
    const uses = [...this.demands[value.id].values()].map(({ toGo, consumers }) => {
      let regret = Infinity;
      for (let state = 0; state < toGo.length; state++)
        regret = Math.min(regret, offered.cost[state] + toGo[state]);
      return { toGo: spread(toGo), consumers, regret };
    });
    const certain = uses.filter(({ regret }) => regret <= this.noise);

    // A use that the best plan lacks joins the others only where it gains.
    const together = new Float64Array(sizes.length);
    for (const use of uses) {
      const most = certain.length === 0 || certain.includes(use) ? Infinity : 0;
      const { cost } = use.toGo;
      for (let state = 0; state < cost.length; state++)
        together[state] += Math.min(most, cost[state]);
    }
    let hub = 0;
    for (let state = 1; state < sizes.length; state++) {
      if (own.cost[state] + together[state] < own.cost[hub] + together[hub]) hub = state;
    }
    const joint = own.cost[hub] + together[hub];
    const leastRegret = uses.reduce((lowest, { regret }) => Math.min(lowest, regret), Infinity);
    const least = joint < Infinity ? joint - Math.max(0, Math.min(joint, leastRegret)) : 0;
    const served = (state: number): readonly Use[] => {
      const alone = uses.reduce((a, b) => (b.toGo.cost[state] < a.toGo.cost[state] ? b : a));
      return alone.toGo.cost[state] < together[state] - least ? [alone] : uses;
    };
    const cheapest = (cost: number, state: number): number =>
      uses.reduce((a, use) => Math.min(a, use.toGo.cost[state]), cost - least);
    const toGo =
      uses.length === 1 || isInput(value) ? uses[0].toGo : spread(together.map(cheapest));
    const regrets = productions.map((production) => this.regret(value, production, toGo.cost));
    return { uses, toGo, served, hub, certain, regrets };
  }

  private regret(
    value: Value,
    production: Production,
    toGo: Float64Array,
  ): Outside['regrets'][number] {
    const { definition, work, storage } = production;
    const { kernel, accumulator } = definition;
    const { operandStates, resultState, partial, landings } = this.problem.assignments(kernel);
    const sizes = this.problem.sizes(value.shape);

    const afterPartial = new Float64Array(landings.length).fill(Infinity);
    const partialLanding = new Int32Array(landings.length);
    landings.forEach((options, position) => {
      for (const { state, source, kind } of options) {
        const rest =
          kernel.weight * charge(kind, sizes[source], sizes[state]) + storage[state] + toGo[state];
        if (rest >= afterPartial[position]) continue;
        afterPartial[position] = rest;
        partialLanding[position] = state;
      }
    });
    const landing = resultState.map((state, at) =>
      partial[at] < 0 ? state : partialLanding[partial[at]],
    );
    const regret = work.map(
      (cost, at) =>
        cost +
        (partial[at] < 0 ? storage[landing[at]] + toGo[landing[at]] : afterPartial[partial[at]]),
    );

    kernel.operands.forEach((operand, position) => {
      const demand = this.demand(operand.value, operand.use);
      const offered = this.insides[operand.value.id].offered.cost;
      const states = operandStates[position];
      for (let assignment = 0; assignment < states.length; assignment++) {
        const state = states[assignment];
        if (!(regret[assignment] - offered[state] < demand.toGo[state])) continue;
        demand.toGo[state] = regret[assignment] - offered[state];
        demand.consumers[state] = { value, production, assignment, landing: landing[assignment] };
      }
    });
    if (accumulator) {
      const demand = this.demand(accumulator, PRIVATE);
      production.cost.forEach((cost, state) => {
        if (!(cost - storage[state] + toGo[state] < demand.toGo[state])) return;
        demand.toGo[state] = cost - storage[state] + toGo[state];
        const assignment = production.assignment[state];
        demand.consumers[state] = { value, production, assignment, landing: state };
      });
    }
    return { regret, landing };
  }

  private demand(value: Value, use: number): Demand {
    const key = this.accumulators.has(value) ? PRIVATE : use;
    const states = this.problem.sizes(value.shape).length;
    return memo(this.demands[value.id], key, () => ({
      toGo: new Float64Array(states).fill(Infinity),
      consumers: new Array<Choice | undefined>(states),
    }));
  }
}
