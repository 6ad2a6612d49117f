// The states of the dynamic program in frontier.ts.

import type { Crossing } from './crossings.js';

/** The crossings behind a state, last first. */
interface Trail {
  readonly region: number;
  readonly crossing: Crossing;
  readonly earlier: Trail | undefined;
}

export interface State {
  /** Unfolded classes, in order of original class. */
  readonly demands: readonly number[];
  readonly cost: number;
  /** The cost, and the estimates of the demands. */
  readonly bound: number;
  readonly trail: Trail | undefined;
}

/** Holds the cheapest state for each set of original classes. */
export class StateSet {
  private readonly states = new Map<number, State>();

  constructor(
    private readonly classOf: Int32Array,
    states: State[] = [],
  ) {
    for (const state of states) this.add(state);
  }

  get size(): number {
    return this.states.size;
  }

  add(state: State): void {
    const { classOf } = this;
    let hash = 0;
    let previous = -1;
    for (const demand of state.demands) {
      if (classOf[demand] === previous) continue;
      previous = classOf[demand];
      hash = mix(hash, previous);
    }
    for (let key = hash >>> 2; ; key++) {
      const known = this.states.get(key);
      if (known && !this.sameClasses(known.demands, state.demands)) continue;
      if (!known || state.cost < known.cost) this.states.set(key, state);
      return;
    }
  }

  sorted(): State[] {
    return [...this.states.values()].sort((a, b) => a.bound - b.bound);
  }

  private sameClasses(left: readonly number[], right: readonly number[]): boolean {
    const { classOf } = this;
    let leftIndex = 0;
    let rightIndex = 0;
    while (leftIndex < left.length && rightIndex < right.length) {
      const current = classOf[left[leftIndex]];
      if (classOf[right[rightIndex]] !== current) return false;
      while (leftIndex < left.length && classOf[left[leftIndex]] === current) leftIndex++;
      while (rightIndex < right.length && classOf[right[rightIndex]] === current) rightIndex++;
    }
    return leftIndex === left.length && rightIndex === right.length;
  }
}

export function mix(hash: number, value: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ (value + 1), 0x2c1b3c6d);
}

/** Joins two lists of demands, each in order of original class. */
export function merge(
  left: readonly number[],
  right: readonly number[],
  classOf: Int32Array,
): number[] {
  const merged: number[] = [];
  let cursor = 0;
  for (const demand of left) {
    while (cursor < right.length && classOf[right[cursor]] < classOf[demand]) {
      merged.push(right[cursor++]);
    }
    merged.push(demand);
  }
  while (cursor < right.length) merged.push(right[cursor++]);
  return merged;
}
