// Dijkstra's algorithm, which settles each vertex once, and so is near-linear whatever the weights are.
import { Deadline } from '../../../src/extract/deadline.js';
import { Heap } from '../../../src/extract/heap.js';
import type { Adjacency } from '../adjacency.js';

const EDGES_BETWEEN_CLOCKS = 2 ** 16;

interface Settling {
  /** Changed in place. Only the `active` vertices may have an edge that lowers another. */
  readonly distances: Float64Array;
  readonly active: Int32Array;
  /** Gets the vertex before each whose distance falls. */
  readonly parents?: Int32Array;
  /** As in Johnson's algorithm: no edge weighs less than the rise of these, but for rounding. */
  readonly potentials?: Float64Array;
}

export async function settle(
  { starts, neighbors, weights }: Adjacency,
  { distances, active, parents, potentials }: Settling,
  signal?: AbortSignal,
): Promise<void> {
  const [heap, settled] = [new Heap(), new Uint8Array(distances.length)];
  const queue = (vertex: number): void =>
    heap.push(vertex, distances[vertex] - (potentials?.[vertex] ?? 0));
  const advance = (): void => {
    for (let work = 0; heap.size > 0 && work < EDGES_BETWEEN_CLOCKS; work++) {
      const source = heap.pop();
      if (settled[source]) continue;
      settled[source] = 1;
      work += starts[source + 1] - starts[source];
      for (let edge = starts[source]; edge < starts[source + 1]; edge++) {
        const target = neighbors[edge];
        const distance = distances[source] + (weights ? weights[edge] : 1);
        if (distance >= distances[target] || settled[target]) continue;
        distances[target] = distance;
        if (parents) parents[target] = source;
        queue(target);
      }
    }
  };
  active.forEach(queue);
  for (const pauses = new Deadline(Infinity); heap.size > 0; await pauses.proceed()) {
    signal?.throwIfAborted();
    advance();
  }
}
