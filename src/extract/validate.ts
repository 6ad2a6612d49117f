// The one walk over a choice of nodes: it prices the choice, or finds what is wrong with it.

import { EggwrightError } from '../errors.js';
import type { PricedGraph } from './graph.js';

/** An acyclic choice with -1 for every class that the roots do not reach, and its cost. */
export interface Solution {
  readonly choices: Int32Array;
  readonly cost: number;
}

export interface Walk {
  /** The classes that the roots reach, children before parents. */
  readonly order: number[];
  /** One cycle of classes for each edge that closes one. */
  readonly cycles: number[][];
}

const [UNSEEN, OPEN, DONE] = [0, 1, 2];

export function walk(graph: PricedGraph, choices: Int32Array): Walk {
  const { firstNode, firstChild, children, roots } = graph;
  const state = new Uint8Array(firstNode.length - 1);
  const order: number[] = [];
  const cycles: number[][] = [];
  const path: number[] = [];
  const cursors: number[] = [];
  const enter = (current: number): void => {
    const node = choices[current];
    if (!(node >= firstNode[current] && node < firstNode[current + 1])) {
      throw new EggwrightError(
        `invalid extraction: class ${current} is needed, but has choice ${node}`,
      );
    }
    state[current] = OPEN;
    path.push(current);
    cursors.push(firstChild[node]);
  };
  for (const root of roots) {
    if (state[root] === UNSEEN) enter(root);
    while (path.length > 0) {
      const top = path.length - 1;
      const current = path[top];
      if (cursors[top] === firstChild[choices[current] + 1]) {
        state[current] = DONE;
        order.push(current);
        path.pop();
        cursors.pop();
        continue;
      }
      const child = children[cursors[top]++];
      if (state[child] === UNSEEN) enter(child);
      else if (state[child] === OPEN) cycles.push(path.slice(path.lastIndexOf(child)));
    }
  }
  return { order, cycles };
}

/** Keeps the choices that the roots reach and prices them. Throws if they are no extraction. */
export function validate(graph: PricedGraph, choices: Int32Array): Solution {
  const { order, cycles } = walk(graph, choices);
  if (cycles.length > 0)
    throw new EggwrightError(`invalid extraction: a cycle of classes ${cycles[0]}`);
  return solutionOf(graph, choices, order);
}

/** @param order That of a walk without cycles. */
export function solutionOf(graph: PricedGraph, choices: Int32Array, order: number[]): Solution {
  const used = new Int32Array(graph.firstNode.length - 1).fill(-1);
  let cost = 0;
  for (const current of order) {
    used[current] = choices[current];
    cost += graph.costs[choices[current]];
  }
  return { choices: used, cost };
}
