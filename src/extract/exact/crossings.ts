// The ways to meet a set of demands on one region, for the dynamic program of frontier.ts.
//
// A demand is an unfolded class: a class, and the use that it is wanted for. The use decides only
// the demand's estimate, which is its cheapest term under the relaxation's shares.

import type { Relaxation } from './relaxation.js';
import { SteinerTrees, type Table } from './steiner.js';

/** A tree of steps that derives `classes` from the node `exit`, or from leaves if that is -1. */
interface Tree {
  readonly classes: readonly number[];
  readonly exit: number;
  /** Its nodes, if the tables do not hold it. */
  readonly nodes?: readonly number[];
}

export interface Crossing {
  readonly cost: number;
  /** How much it raises cost plus estimates. Never negative, beyond rounding. */
  readonly excess: number;
  /** What it demands of other regions, in order of original class. */
  readonly demands: readonly number[];
  readonly trees: readonly Tree[];
}

export class Crossings {
  readonly steiner: SteinerTrees;

  constructor(
    private readonly relaxation: Relaxation,
    region: number,
  ) {
    this.steiner = new SteinerTrees(relaxation.network, relaxation.unfolding.regions, region);
  }

  /**
   * The crossings of less excess than `allowance`, least first: every partition of the demanded
   * classes into trees, with an exit for each. If there are more than `most`, or more than
   * `terminals` classes, or if `once` asks for single trees
   * where there are any, the list is whole only below the excess `horizon`.
   */
  list(
    demands: readonly number[],
    allowance: number,
    most: number,
    terminals: number,
    once: boolean,
  ): { crossings: Crossing[]; horizon: number } {
    const { classOrigins } = this.relaxation.unfolding;
    const classes = [...new Set(demands.map((demand) => classOrigins[demand]))];
    if (classes.length > terminals) return { crossings: this.guess(classes, demands), horizon: 0 };
    const tables = this.steiner.tables(classes);
    const whole = tables.length - 1;
    let horizon = allowance;
    const singleTrees = (mask: number): Crossing[] => {
      const part = classes.filter((_, bit) => (mask >> bit) & 1);
      const served = demands.filter((demand) => part.includes(classOrigins[demand]));
      return this.singleTrees(part, served, tables[mask], horizon);
    };
    if (this.steiner.exits.length === 0) return { crossings: singleTrees(whole), horizon };
    if (once && whole > 1) {
      const crossings = singleTrees(whole);
      if (crossings.length > 0) return { crossings, horizon: 0 };
    }

    const singles: Crossing[][] = [];
    const forests: Crossing[][] = [];
    for (let mask = 1; mask <= whole; mask++) {
      singles[mask] = singleTrees(mask);
      const found = singles[mask].slice();
      const trim = (): void => {
        found.sort(byExcess);
        if (found.length > most) horizon = Math.min(horizon, found.splice(most)[0].excess);
      };
      const rest = mask & (mask - 1);
      for (let part = rest; part > 0; part = (part - 1) & rest) {
        for (const first of singles[mask ^ part]) {
          for (const others of forests[part]) {
            if (first.excess + others.excess >= horizon) break;
            found.push(this.join(first, others));
          }
          if (found.length > 2 * most) trim();
        }
      }
      trim();
      forests[mask] = found;
    }
    return { crossings: forests[whole], horizon };
  }

  nodesOf({ trees }: Crossing): number[] {
    const { owners } = this.relaxation.network;
    return trees.flatMap(({ classes, exit, nodes }) => {
      if (exit < 0) return nodes ?? this.steiner.trace(classes, -1);
      return [exit, ...this.steiner.trace(classes, owners[exit])];
    });
  }

  private guess(classes: number[], demands: readonly number[]): Crossing[] {
    const { cost, nodes } = this.steiner.approximate(classes);
    const excess = demands.reduce((rest, demand) => rest - this.relaxation.inside[demand], cost);
    return [{ cost, excess, demands: [], trees: [{ classes, exit: -1, nodes }] }];
  }

  private singleTrees(
    classes: number[],
    served: number[],
    table: Table,
    allowance: number,
  ): Crossing[] {
    const { network, unfolding, inside } = this.relaxation;
    const { firstNode, firstChild, children } = unfolding.network;
    const estimate = served.reduce((sum, demand) => sum + inside[demand], 0);
    const found: Crossing[] = [];
    if (table.grounded - estimate < allowance) {
      const cost = table.grounded;
      found.push({ cost, excess: cost - estimate, demands: [], trees: [{ classes, exit: -1 }] });
    }
    const demands: number[] = [];
    for (const exit of this.steiner.exits) {
      const owner = network.owners[exit];
      const cost = table.costs[unfolding.regions.places[owner]] + network.costs[exit];
      if (cost === Infinity) continue;
      let excess = cost - estimate;
      let count = 0;
      for (const demand of served) {
        const copy = firstNode[unfolding.copyNear(demand, owner)] + exit - network.firstNode[owner];
        for (let slot = firstChild[copy]; slot < firstChild[copy + 1]; slot++) {
          excess += inside[children[slot]];
          demands[count++] = children[slot];
        }
      }
      if (excess >= allowance) continue;
      const sorted = this.inOrder(demands.slice(0, count));
      found.push({ cost, excess, demands: sorted, trees: [{ classes, exit }] });
    }
    this.steiner.work += 4 * served.length * this.steiner.exits.length + 100 * (found.length + 1);
    return found.sort(byExcess);
  }

  private join(first: Crossing, second: Crossing): Crossing {
    this.steiner.work += 100;
    return {
      cost: first.cost + second.cost,
      excess: first.excess + second.excess,
      demands: this.inOrder(first.demands.concat(second.demands)),
      trees: first.trees.concat(second.trees),
    };
  }

  private inOrder(demands: number[]): number[] {
    const { classOrigins } = this.relaxation.unfolding;
    return demands.sort((a, b) => classOrigins[a] - classOrigins[b] || a - b);
  }
}

const byExcess = (a: Crossing, b: Crossing): number => a.excess - b.excess;
