// What each node of a class would cost in place of the chosen one. It runs on an inspection's data
// alone, in a page as well, and takes about as long as one pass over what the class can reach.
//
// The classes that the implementation computes from this one are closed to the node, since using
// them would make a cycle. All others are completed by Knuth's generalization of Dijkstra's
// algorithm, in which what the implementation has anyway is free. That counts a shared operand
// twice, so each completion is then priced exactly.

import { Heap } from '../extract/heap.js';
import { clamp } from '../extract/tree.js';
import { type Alternative, type InspectedGraph, NODE_STATES } from './inspection.js';
import { operandsOf } from './read.js';

/** The node of a class, or -1. */
type Choices = (id: number) => number;

const USABLE = NODE_STATES.indexOf('usable');

/** One for each node of the class, in their order. */
export function priceAlternatives(graph: InspectedGraph, id: number): Alternative[] {
  const { classes, nodes, choice } = graph;
  const { chosen, firstNode } = classes;
  const roots = choice ? graph.roots : [];
  const present = nodesBelow(graph, roots, (other) => chosen[other]);
  const sum = (list: number[]): number => list.reduce((all, node) => all + nodes.cost[node], 0);
  const surcharge = choice?.surcharge ?? 0;
  const closed = usersOf(graph, present, id);
  const staying = nodesBelow(graph, roots, (other) => (other === id ? -1 : chosen[other]));
  // What only the chosen node needs may be chosen anew, or kept for its sharing. Either can win.
  const kept = staying.size + 1 < present.size && chosen[id] >= 0 ? [staying, present] : [staying];
  const completions = kept.map((fixed) => complete(graph, id, closed, fixed));

  return Array.from({ length: firstNode[id + 1] - firstNode[id] }, (_, at): Alternative => {
    const node = firstNode[id] + at;
    const state = NODE_STATES[nodes.state[node]];
    const same = { node, added: [], removed: [] };
    if (state !== 'usable') return { ...same, verdict: state };
    if (node === chosen[id]) return { ...same, verdict: 'chosen', cost: choice?.cost };
    if (operandsOf(graph, node).some((operand) => completions[0](operand) < 0))
      return { ...same, verdict: 'cycle' };
    const priced = completions.flatMap((completion) => {
      const whole = nodesBelow(graph, [...roots, id], (other) =>
        other === id ? node : (staying.get(other) ?? completion(other)),
      );
      const added = [...whole].flatMap(([other, it]) => (present.get(other) === it ? [] : it));
      const removed = [...present].flatMap(([other, it]) => (whole.get(other) === it ? [] : it));
      // Not the chosen cost plus a difference, which would lose a small cost beside a large one.
      const cost =
        sum(added) === sum(removed) && choice ? choice.cost : sum([...whole.values()]) + surcharge;
      return { node, verdict: 'possible', cost, added, removed } as const;
    });
    return priced.reduce((best, next) => (next.cost < best.cost ? next : best));
  });
}

/** The node of each class that some roots need. */
function nodesBelow(
  { nodes: { firstChild, children } }: InspectedGraph,
  roots: readonly number[],
  choices: Choices,
): Map<number, number> {
  const found = new Map<number, number>();
  const needed = new Set(roots);
  for (const id of needed) {
    const node = choices(id);
    if (node < 0) continue;
    found.set(id, node);
    for (let edge = firstChild[node]; edge < firstChild[node + 1]; edge++)
      needed.add(children[edge]);
  }
  return found;
}

/** A class, and those that an implementation computes from it. */
function usersOf(graph: InspectedGraph, present: Map<number, number>, id: number): Set<number> {
  const parents = new Map<number, number[]>();
  for (const [parent, node] of present) {
    for (const operand of operandsOf(graph, node)) {
      const known = parents.get(operand);
      if (known) known.push(parent);
      else parents.set(operand, [parent]);
    }
  }
  const users = new Set([id]);
  for (const user of users) for (const parent of parents.get(user) ?? []) users.add(parent);
  return users;
}

/** A cheap node, without cycles, for each open class below `id`. Those of `fixed` are free. */
function complete(
  { classes: { firstNode }, nodes: { firstChild, children, state, cost } }: InspectedGraph,
  id: number,
  closed: ReadonlySet<number>,
  fixed: ReadonlyMap<number, number>,
): Choices {
  const count = firstNode.length - 1;
  const best = new Int32Array(count).fill(-1);
  const totals = new Float64Array(count).fill(Infinity);
  const settled = new Uint8Array(count);
  const owners = new Int32Array(state.length);
  const waiting = new Int32Array(state.length);
  // The edges into each class, as linked lists. Edge e is e + 1 here, so that 0 ends a list.
  const firstUse = new Int32Array(count);
  const nextUse = new Int32Array(children.length + 1);
  const users = new Int32Array(children.length + 1);
  const heap = new Heap();
  const offer = (owner: number, node: number, total: number): void => {
    if (settled[owner] || !(total < totals[owner])) return;
    [best[owner], totals[owner]] = [node, total];
    heap.push(owner, total);
  };

  for (const [other, node] of fixed) if (!closed.has(other)) offer(other, node, 0);
  const reached = [id];
  for (const other of reached) {
    if (other !== id && (closed.has(other) || fixed.has(other))) continue;
    for (let node = firstNode[other]; node < firstNode[other + 1]; node++) {
      if (state[node] !== USABLE) continue;
      owners[node] = other;
      waiting[node] = firstChild[node + 1] - firstChild[node];
      for (let edge = firstChild[node]; edge < firstChild[node + 1]; edge++) {
        const operand = children[edge];
        if (firstUse[operand] === 0 && operand !== id) reached.push(operand);
        [users[edge + 1], nextUse[edge + 1]] = [node, firstUse[operand]];
        firstUse[operand] = edge + 1;
      }
      if (other !== id && waiting[node] === 0) offer(other, node, cost[node]);
    }
  }
  while (heap.size > 0) {
    const next = heap.pop();
    if (settled[next]) continue;
    settled[next] = 1;
    for (let use = firstUse[next]; use > 0; use = nextUse[use]) {
      const node = users[use];
      if (--waiting[node] > 0 || owners[node] === id) continue;
      let total = cost[node];
      for (let edge = firstChild[node]; edge < firstChild[node + 1]; edge++)
        total += totals[children[edge]];
      offer(owners[node], node, clamp(total));
    }
  }
  return (other) => best[other];
}
