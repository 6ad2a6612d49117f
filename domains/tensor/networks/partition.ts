// Orders from the top down: a network is cut in two where few indices cross, and so is each part.
import type { Steps } from '../../../src/extract/deadline.js';
import { Heap } from '../../../src/extract/heap.js';
import type { Random } from '../../../src/extract/random.js';
import { append } from '../memo.js';
import type { Network } from './network.js';
import { Tree } from './tree.js';

/** An index that more operands have crosses almost any cut. */
const MOST_HOLDERS = 24;
const MOST_PASSES = 8;

interface Edge {
  readonly weight: number;
  readonly ends: readonly number[];
  /** How many of its ends are on each side. */
  readonly counts: [number, number];
}

export function* partitionTree(network: Network, random: Random): Steps<Tree> {
  const tree = new Tree(network);
  const leastShare = 0.1 + 0.35 * random.fraction();
  function* order(part: readonly number[]): Steps<number> {
    if (part.length <= 2) return part.length === 1 ? part[0] : tree.join(part[0], part[1]);
    const sides = bisect(edgesOf(network, part), Math.ceil(leastShare * (part.length - 1)), random);
    yield;
    const [one, other] = [0, 1].map((side) => part.filter((_, at) => sides[at] === side));
    return tree.join(yield* order(one), yield* order(other));
  }
  yield* order([...network.operands.keys()]);
  return tree;
}

/** For each operand of a part, the indices that tie it to others there. */
function edgesOf({ operands, extents }: Network, part: readonly number[]): Edge[][] {
  const holders = new Map<number, number[]>();
  part.forEach((operand, at) => operands[operand].legs.forEach((leg) => append(holders, leg, at)));
  const edges = part.map((): Edge[] => []);
  for (const [index, ends] of holders) {
    if (ends.length < 2 || ends.length > MOST_HOLDERS) continue;
    const edge: Edge = { weight: Math.log2(extents[index]), ends, counts: [ends.length, 0] };
    for (const end of ends) edges[end].push(edge);
  }
  return edges;
}

/**
 * Grows one side from a random vertex, and refines the cut as Fiduccia and Mattheyses do: a pass
 * moves each vertex once, the most gainful first, and goes back to the best cut that it saw.
 */
function bisect(edges: readonly Edge[][], least: number, random: Random): Uint8Array {
  const sides = new Uint8Array(edges.length);
  const members = [edges.length, 0];
  const gainOf = (vertex: number): number => {
    const side = sides[vertex];
    let gain = 0;
    for (const { weight, counts } of edges[vertex])
      gain += weight * (Number(counts[side] === 1) - Number(counts[1 - side] === 0));
    return gain;
  };
  const flip = (vertex: number): void => {
    const [from, to] = [sides[vertex], 1 - sides[vertex]];
    for (const { counts } of edges[vertex]) {
      counts[from]--;
      counts[to]++;
    }
    members[from]--;
    members[to]++;
    sides[vertex] = to;
  };

  const region = new Set([random.below(edges.length)]);
  for (const vertex of region) {
    if (2 * members[1] + 1 >= edges.length) break;
    flip(vertex);
    for (const { ends } of edges[vertex]) for (const end of ends) region.add(end);
    if (region.size === members[1]) region.add(sides.indexOf(0));
  }

  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const [queue, keys] = [new Heap(), new Float64Array(edges.length)];
    const offer = (vertex: number): void =>
      queue.push(vertex, (keys[vertex] = 1e-3 * random.fraction() - gainOf(vertex)));
    edges.forEach((_, vertex) => offer(vertex));
    const moved = new Set<number>();
    let [gained, most, kept] = [0, 1e-9, 0];
    while (queue.size > 0) {
      const [key, vertex] = [queue.leastKey, queue.pop()];
      if (key !== keys[vertex] || moved.has(vertex) || members[sides[vertex]] <= least) continue;
      gained += gainOf(vertex);
      flip(vertex);
      moved.add(vertex);
      if (gained > most) [most, kept] = [gained + 1e-9, moved.size];
      for (const { ends } of edges[vertex]) for (const end of ends) if (!moved.has(end)) offer(end);
    }
    [...moved].slice(kept).forEach(flip);
    if (kept === 0) break;
  }
  return sides;
}
