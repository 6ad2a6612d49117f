// Chooses the states and assignments that the rules add to the e-graph.
//
// There are far too many to add them all, so each round bounds every choice, and keeps the best few
// of each definition and the best waypoints for every two uses of a value, each with a whole plan
// around it. Later rounds take the waypoints of the round before as paid for. The extractor settles
// what is really shared.
import { product } from '../../../emit/distributed/layout.js';
import { charge } from '../cost.js';
import { upTo } from '../distribution.js';
import { memo } from '../memo.js';
import { type Definition, isInput, type Kernel, type Value } from '../values.js';
import { inside, type Inside } from './inside.js';
import { type Choice, type Outside, OutsidePass, type Use } from './outside.js';
import { follow, type Paths } from './paths.js';
import type { Problem } from './problem.js';
import { add, leastFew } from './vectors.js';

export interface Candidates {
  /** By the id of a value. */
  readonly states: readonly Set<number>[];
  /** By the id of a kernel. */
  readonly assignments: readonly Set<number>[];
}

const ROUNDS = 2;
/** A use looks for waypoints with this many of the uses after it, so the work stays linear. */
const PARTNERS = 8;

export function allCandidates(problem: Problem): Candidates {
  return {
    states: problem.graph.values.map((value) => new Set(upTo(problem.sizes(value).length))),
    assignments: problem.graph.kernels.map(
      (kernel) => new Set(upTo(problem.assignments(kernel).outcome.length)),
    ),
  };
}

/** Whether nothing was left out, which also needs every grid mode to be dealt on its own. */
export function isComplete(problem: Problem, { states, assignments }: Candidates): boolean {
  const { values, kernels } = problem.graph;
  return (
    problem.atoms.every((atom) => atom.length === 1) &&
    values.every((value) => states[value.id].size === problem.sizes(value).length) &&
    kernels.every(
      (kernel) => assignments[kernel.id].size === problem.assignments(kernel).outcome.length,
    )
  );
}

/** `pause` is awaited after each value, and says whether there is time for another round. */
export async function bestCandidates(
  problem: Problem,
  breadth: number,
  pause: () => Promise<boolean>,
): Promise<Candidates> {
  const { values, kernels } = problem.graph;
  const kept = {
    states: values.map(() => new Set<number>()),
    assignments: kernels.map(() => new Set<number>()),
  };
  let shared: ReadonlySet<number>[] = values.map(() => new Set());
  let before: readonly Inside[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const insides: Inside[] = [];
    for (const value of values) {
      insides.push(inside(problem, value, insides, before, shared[value.id]));
      await pause();
    }
    before = insides;
    const pass = new OutsidePass(problem, insides);
    const outsides = new Array<Outside>(values.length);
    for (const value of values.toReversed()) {
      outsides[value.id] = pass.visit(value);
      await pause();
    }
    const selection = new Round(problem, insides, outsides, kept, pass.noise);
    shared = values.map((value) => (problem.checkTime(), selection.select(value, breadth)));
    if (shared.every((states) => states.size === 0) || !(await pause())) break;
  }
  return kept;
}

class Round {
  private readonly visited = new Map<object, Set<number>>();
  private readonly agenda: (() => void)[] = [];

  constructor(
    private readonly problem: Problem,
    private readonly insides: readonly Inside[],
    private readonly outsides: readonly Outside[],
    private readonly kept: Candidates,
    private readonly noise: number,
  ) {}

  /** Keeps the value's candidates, and returns the states that its uses are likely to share. */
  select(value: Value, breadth: number): ReadonlySet<number> {
    const { negligible = 0 } = this.problem.setting;
    this.insides[value.id].productions.forEach((production, position) => {
      const { regret, landing } = this.outsides[value.id].regrets[position];
      const best = leastFew(regret, breadth, Infinity);
      for (const assignment of best) {
        const choice = { value, production, assignment, landing: landing(assignment) };
        const bar = this.noise + this.oneExchange(value, production.definition, best[0]);
        if (regret[assignment] > bar) break;
        this.keepChoice(choice);
        this.keepConsumers(value, choice.landing);
        if (bar < negligible) break;
      }
    });
    if (this.problem.graph.outputs.includes(value))
      this.keepSource(value, this.insides[value.id].offered, this.problem.boundary(value));
    const isSlight = value.weight * this.exchange(product(value.shape)) < negligible;
    const shared = this.selectWaypoints(value, isSlight ? 1 : breadth);
    for (let task = this.agenda.pop(); task; task = this.agenda.pop()) task();
    return shared;
  }

  private selectWaypoints(value: Value, breadth: number): ReadonlySet<number> {
    const { own, offered } = this.insides[value.id];
    const { hub, certain } = this.outsides[value.id];
    const uses = this.outsides[value.id].uses.toSorted((a, b) => a.regret - b.regret);
    if (uses.length < 2) return new Set();
    const shared = new Set(follow(own, hub));
    for (const use of uses) {
      if (!certain.includes(use) && !(use.toGo.cost[hub] < 0)) continue;
      this.keepSource(value, own, hub);
      this.keepUse(value, use, hub);
    }
    uses.forEach((use, position) => {
      for (const partner of uses.slice(position + 1, position + 1 + PARTNERS)) {
        const joint = add(add(offered.cost.slice(), use.toGo.cost), partner.toGo.cost);
        leastFew(joint, Math.ceil(breadth / 2), 0).forEach((state, rank) => {
          this.keepSource(value, offered, state);
          this.keepUse(value, use, state);
          this.keepUse(value, partner, state);
          if (rank === 0 && isInput(value) && certain.includes(partner))
            for (const waypoint of follow(offered, state)) shared.add(waypoint);
        });
      }
    });
    // Where one kernel has all the uses, its bound has the sharing already, and free states would mislead it.
    const hasAll = ({ operands }: Kernel): boolean =>
      operands.filter((operand) => operand.value === value).length === certain.length;
    return certain.length < 2 || this.problem.graph.kernels.some(hasAll) ? new Set() : shared;
  }

  private exchange(size: number): number {
    return charge(this.problem.model.transfer('permutation', 2), size, size);
  }

  /** What sharing could plausibly save a kernel: sending the largest of its blocks once. */
  private oneExchange(value: Value, { kernel }: Definition, assignment: number): number {
    const { problem } = this;
    const { operandStates, resultState } = problem.assignments(kernel);
    const sizes = kernel.operands.map(
      (operand, at) => problem.sizes(operand.value)[operandStates[at][assignment]],
    );
    const largest = Math.max(problem.sizes(value)[resultState[assignment]], ...sizes);
    return kernel.weight * this.exchange(largest) + problem.toll(largest);
  }

  private keepChoice({ value, production, assignment, landing }: Choice): void {
    const { kernel, accumulator } = production.definition;
    const { operandStates } = this.problem.assignments(kernel);
    const need = (source: Value, state: number): void =>
      this.keepSource(source, this.insides[source.id].offered, state);
    this.kept.assignments[kernel.id].add(assignment);
    this.kept.states[value.id].add(landing);
    kernel.operands.forEach((operand, position) =>
      need(operand.value, operandStates[position][assignment]),
    );
    if (accumulator) need(accumulator, landing);
  }

  /** Keeps the cheapest way to a state. */
  private keepSource(value: Value, paths: Paths, state: number): void {
    this.walk(value, paths, state, (start) => {
      const { productions, own, shared } = this.insides[value.id];
      if (isInput(value) || (paths !== own && shared.has(start))) return;
      const production = productions.reduce((a, b) => (b.cost[start] < a.cost[start] ? b : a));
      const assignment = production.assignment[start];
      if (assignment >= 0) this.keepChoice({ value, production, assignment, landing: start });
    });
  }

  /** Keeps the cheapest way from a state to the outputs. */
  private keepConsumers(value: Value, state: number): void {
    const { uses, toGo, served } = this.outsides[value.id];
    if (uses.length === 1) return this.keepUse(value, uses[0], state);
    this.walk(value, toGo, state, (end) =>
      served(end).forEach((use) => this.keepUse(value, use, end)),
    );
  }

  private keepUse(value: Value, { toGo, consumer: consumerAt }: Use, state: number): void {
    this.walk(value, toGo, state, (end) => {
      const consumer = consumerAt(end);
      if (!consumer) return;
      this.keepChoice(consumer);
      this.keepConsumers(consumer.value, consumer.landing);
    });
  }

  /** Keeps a path, and goes on from its other end later, so that long specifications need no deep stack. */
  private walk(value: Value, paths: Paths, state: number, goOn: (end: number) => void): void {
    const visited = memo(this.visited, paths, () => new Set());
    const path = follow(paths, state);
    const end = path[path.length - 1];
    for (const waypoint of path) this.kept.states[value.id].add(waypoint);
    if (visited.has(end)) return;
    visited.add(end);
    this.agenda.push(() => goOn(end));
  }
}
