// From the outputs down: how much worse than the best plan each choice is, which is its *regret*.
//
// A state's regret is its inside cost plus its cost *to go*, which is kept relative to the best
// plan. Each use of a value has its own cost to go, so two uses that share the value up to a
// waypoint s have the joint regret inside(s) + toGo₁(s) + toGo₂(s).
import { charge } from '../cost.js';
import { isInput, type Value } from '../values.js';
import type { Inside, Production } from './inside.js';
import { shortestPaths, stay, type Paths } from './paths.js';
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
}

export interface Outside {
  readonly uses: readonly Use[];
  /** For the value's producer, which serves all uses at once or is repeated for one. An input has none. */
  readonly toGo: Paths;
  /** The uses that a path of `toGo` serves, by its last state. */
  readonly served: (state: number) => readonly Use[];
  /** The best state for all uses to part at. */
  readonly hub: number;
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
    for (const output of outputs) {
      const { boundary } = problem.space(output.shape.length);
      this.demand(output, OUTPUT).toGo[boundary] = -insides[output.id].offered.cost[boundary];
    }
  }

  visit(value: Value): Outside {
    const { own, productions } = this.insides[value.id];
    const sizes = this.problem.sizes(value.shape);
    const spread = (cost: Float64Array): Paths =>
      value.movable
        ? shortestPaths(this.problem.space(value.shape.length), sizes, cost, 'backward')
        : stay(cost);
    const uses = [...this.demands[value.id].values()].map(({ toGo, consumers }) => ({
      toGo: spread(toGo),
      consumers,
    }));

    const together = new Float64Array(sizes.length);
    for (const { toGo } of uses) toGo.cost.forEach((cost, state) => (together[state] += cost));
    let hub = 0;
    for (let state = 1; state < sizes.length; state++) {
      if (own.cost[state] + together[state] < own.cost[hub] + together[hub]) hub = state;
    }
    const least = own.cost[hub] + together[hub];
    const served = (state: number): readonly Use[] => {
      const alone = uses.reduce((a, b) => (b.toGo.cost[state] < a.toGo.cost[state] ? b : a));
      return alone.toGo.cost[state] < together[state] - least ? [alone] : uses;
    };
    const toGo =
      uses.length === 1 || isInput(value)
        ? uses[0].toGo
        : spread(
            together.map((cost, state) =>
              uses.reduce((a, use) => Math.min(a, use.toGo.cost[state]), cost - least),
            ),
          );
    const regrets = productions.map((production) => this.regret(value, production, toGo.cost));
    return { uses, toGo, served, hub, regrets };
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
        const rest = charge(kind, sizes[source], sizes[state]) + storage[state] + toGo[state];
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
        demand.consumers[state] = {
          value,
          production,
          assignment: production.assignment[state],
          landing: state,
        };
      });
    }
    return { regret, landing };
  }

  private demand(value: Value, use: number): Demand {
    const key = this.accumulators.has(value) ? PRIVATE : use;
    const states = this.problem.sizes(value.shape).length;
    const demand = this.demands[value.id].get(key) ?? {
      toGo: new Float64Array(states).fill(Infinity),
      consumers: new Array<Choice | undefined>(states),
    };
    this.demands[value.id].set(key, demand);
    return demand;
  }
}
