// The five checks of the Graph500 specification, on the list of edges and not on our form of it.
import type { EdgeList } from 'eggwright/graph';

export interface Tree {
  readonly parents: Int32Array;
  readonly levels: Int32Array;
}

/** What is wrong with a search of an undirected graph, if anything. */
export function faultInSearch(
  { vertices, sources, targets }: EdgeList,
  root: number,
  { parents, levels }: Tree,
): string | undefined {
  if (parents[root] !== root || levels[root] !== 0)
    return 'the root is not its own parent at level 0';
  const hasEdge = new Uint8Array(vertices);
  hasEdge[root] = 1;
  for (let edge = 0; edge < sources.length; edge++) {
    const [a, b] = [sources[edge], targets[edge]];
    if (levels[a] < 0 !== levels[b] < 0) return `the tree has only one end of the edge ${a}, ${b}`;
    if (Math.abs(levels[a] - levels[b]) > 1) return `the edge ${a}, ${b} skips a level`;
    if (parents[a] === b) hasEdge[a] = 1;
    if (parents[b] === a) hasEdge[b] = 1;
  }
  for (let vertex = 0; vertex < vertices; vertex++) {
    const parent = parents[vertex];
    if (parent === -1 && levels[vertex] === -1) continue;
    if (!hasEdge[vertex]) return `no edge joins ${vertex} to its parent ${parent}`;
    // Levels that fall by one at each parent rule out a cycle, and lead to the root.
    if (vertex !== root && !(levels[parent] >= 0 && levels[vertex] === levels[parent] + 1))
      return `${vertex} is not one level below its parent ${parent}`;
  }
  return undefined;
}
