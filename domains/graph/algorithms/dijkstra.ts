// Dijkstra's algorithm, which settles each vertex once, and so is near-linear whatever the weights are.
import { NEVER, pauser } from '../../../emit/host.js';
import { placedOnce, zerosFor } from '../../../emit/loops/arrays.js';
import type { LoadedLoops } from '../../../emit/loops/load.js';
import type { Adjacency } from '../adjacency.js';
import { codeFor } from '../compile.js';
import { NO_ROOM } from '../job.js';
import { CHILDREN, lowerDijkstra, ROOT, SETTLE, SETTLING, SURVEY } from '../lower/dijkstra.js';

/** The edges after which a call ends, so that the event loop runs and an abort is seen. */
const SLICE = 2 ** 21;

export const dijkstraCode = codeFor('dijkstra', lowerDijkstra);

interface Survey {
  readonly isNegative: boolean;
  readonly squaredDegrees: number;
}

const surveys = new WeakMap<Adjacency, Survey>();

/** An unweighted graph needs none. */
export function surveyOf(loops: LoadedLoops, adjacency: Adjacency): Survey | undefined {
  const { starts, weights } = adjacency;
  if (!weights || surveys.has(adjacency)) return surveys.get(adjacency);
  const facts = new Float64Array(2);
  const rows = [starts, weights].map((array) => placedOnce(loops, array));
  loops.callSync(SURVEY, [Int32Array.of(starts.length - 1), ...rows, facts]);
  surveys.set(adjacency, { isNegative: facts[0] > 0, squaredDegrees: facts[1] });
  return surveys.get(adjacency);
}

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
  loops: LoadedLoops,
  { starts, neighbors, weights }: Adjacency,
  { distances, active, parents, potentials }: Settling,
  signal?: AbortSignal,
): Promise<void> {
  const [control, none] = [new Int32Array(SETTLING.length), new Float64Array(1)];
  const given = {
    size: 0,
    queued: active.length,
    budget: 0,
    weighted: weights ? 1 : 0,
    hasParents: parents ? 1 : 0,
    hasPotentials: potentials ? 1 : 0,
  };
  control.set(SETTLING.map((name) => given[name]));
  const room = ROOT + distances.length + CHILDREN;
  const heap = [
    zerosFor(loops, Float64Array, room, NO_ROOM),
    ...[room, distances.length].map((length) => zerosFor(loops, Int32Array, length, NO_ROOM)),
  ];
  const arrays = [
    control,
    ...[starts, neighbors, weights].map((array) => (array ? placedOnce(loops, array) : none)),
    ...[active, potentials ?? none, distances, parents ?? new Int32Array(1), ...heap],
  ];
  const pause = pauser(signal);
  do {
    await pause();
    control[SETTLING.indexOf('budget')] = SLICE;
    await loops.call(SETTLE, arrays, NEVER, true);
  } while (control[SETTLING.indexOf('size')] > 0);
  for (const array of heap) loops.release?.(array);
}
