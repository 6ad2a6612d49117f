// Slow, plain answers that share no code with the extractors.

import type { PricedGraph } from '../../src/extract/graph.js';

const childrenOf = (graph: PricedGraph, node: number) => [
  ...graph.children.subarray(graph.firstChild[node], graph.firstChild[node + 1]),
];

/** The cost of a choice, or infinity if it is cyclic, incomplete or takes a node of another class. */
export function priceOf(graph: PricedGraph, choices: ArrayLike<number>, shared = true): number {
  const paid = new Set<number>();
  const visit = (current: number, path: number[]): number => {
    const node = choices[current];
    if (path.includes(current)) return Infinity;
    if (!(node >= graph.firstNode[current] && node < graph.firstNode[current + 1])) return Infinity;
    if (shared && paid.has(current)) return 0;
    paid.add(current);
    const below = [...path, current];
    return childrenOf(graph, node).reduce(
      (sum, child) => sum + visit(child, below),
      graph.costs[node],
    );
  };
  return graph.roots.reduce((sum, root) => sum + visit(root, []), 0);
}

/** The least price over every choice for the classes that the roots reach. */
export function exhaustiveOptimum(graph: PricedGraph, shared = true): number {
  const choices = new Array<number>(graph.firstNode.length - 1).fill(-1);
  const onlyGrows = graph.costs.every((cost) => cost >= 0);
  const reaches = (from: number, goal: number): boolean =>
    from === goal ||
    (choices[from] >= 0 && childrenOf(graph, choices[from]).some((child) => reaches(child, goal)));
  let least = Infinity;
  const search = (demanded: number[], paid: number): void => {
    if (onlyGrows && paid >= least) return;
    const [current, ...rest] = demanded.filter((candidate) => choices[candidate] < 0);
    if (current === undefined) {
      least = Math.min(least, priceOf(graph, choices, shared));
      return;
    }
    for (let node = graph.firstNode[current]; node < graph.firstNode[current + 1]; node++) {
      const children = childrenOf(graph, node);
      if (children.some((child) => reaches(child, current))) continue;
      choices[current] = node;
      search([...children, ...rest], paid + graph.costs[node]);
      choices[current] = -1;
    }
  };
  search([...graph.roots], 0);
  return least;
}

/** The nodes of every extraction. */
export function allExtractions(graph: PricedGraph): number[][] {
  const choices = new Array<number>(graph.firstNode.length - 1).fill(-1);
  const found: number[][] = [];
  const search = (demanded: number[]): void => {
    const [current, ...rest] = demanded.filter((candidate) => choices[candidate] < 0);
    if (current === undefined) {
      if (priceOf(graph, choices) < Infinity) found.push(choices.filter((node) => node >= 0));
      return;
    }
    for (let node = graph.firstNode[current]; node < graph.firstNode[current + 1]; node++) {
      choices[current] = node;
      search([...childrenOf(graph, node), ...rest]);
    }
    choices[current] = -1;
  };
  search([...graph.roots]);
  return found;
}
