// Seconds for the parts of a step. Graph kernels wait for memory and for wrong guesses of branches,
// so the model counts those, in the constants of a machine profile.
import type { Machine } from '../../emit/machine.js';
import type { Situation, Spread } from './components.js';

/** A few scalar instructions. A `stride` is a load from the shared cache, and a `jump` one from memory. */
export const visit = ({ operation, memory }: Machine): number => 8 * operation + memory;

/** One access at a random place among so many bytes. */
const scattered = ({ caches, stride, jump }: Machine, bytes: number): number =>
  bytes <= caches.own ? stride / 4 : bytes <= caches.shared ? stride : jump;

/** Fixed ranges of vertices get less even shares than blocks that are taken as threads go. */
const EFFICIENCY = { serial: 1, owners: 0.8, atomic: 0.9, blocks: 0.95 };

/** A loop costs several forks, since the threads must fetch the frontier from the one that made it. */
const divided = ({ cores, fork }: Machine, spread: Spread, seconds: number): number =>
  spread === 'serial' ? seconds : 4 * fork + seconds / (cores * EFFICIENCY[spread]);

/** Vertices of high degree tend to stop listening first. */
const listeners = ({ vertices, edges, openEdges }: Situation): number =>
  Math.min(openEdges, vertices * Math.sqrt(openEdges / Math.max(edges, openEdges, 1)));

/** Near the lesser of two, and smooth. */
const harmonic = (a: number, b: number): number => (a * b) / Math.max(a + b, 1);

const receivers = (it: Situation): number => harmonic(it.frontierEdges, listeners(it));

const stateAccess = ({ machine, vertices, traits }: Situation): number =>
  scattered(machine, vertices * traits.stateBytes);

export function push(it: Situation, spread: Spread): number {
  const { machine, frontier, frontierEdges } = it;
  const walk = frontier * machine.jump;
  const delivery =
    frontierEdges * (visit(machine) + stateAccess(it)) +
    receivers(it) * (machine.jump + 2 * stateAccess(it));
  if (spread === 'atomic')
    return divided(machine, spread, walk + delivery + receivers(it) * 2 * machine.jump);
  if (spread !== 'owners') return walk + delivery;
  const search = frontier * machine.jump * Math.log2(2 + frontierEdges / frontier);
  return walk + search + divided(machine, spread, delivery);
}

export function pull(it: Situation, spread: Spread, testsBits: boolean): number {
  const { machine, vertices, frontierEdges, openEdges, edges, traits } = it;
  // Where vertices settle, an edge of a listener can only come from the frontier or from a listener.
  const share = Math.min(
    1,
    (frontierEdges + 1) / ((traits.settles ? frontierEdges + openEdges : edges) + 1),
  );
  const probes = traits.takesAny ? harmonic(openEdges, listeners(it) / share) : openEdges;
  const misguess = traits.takesAny ? 0 : Math.min(share, 1 - share) * machine.jump;
  const test = testsBits ? scattered(machine, vertices / 8) + misguess : 0;
  const sending = traits.takesAny ? 0 : probes * share * stateAccess(it);
  const scan = vertices * visit(machine) + listeners(it) * machine.jump;
  return divided(machine, spread, scan + probes * (visit(machine) + test) + sending);
}

/** Writing messages to an inbox. Only a push visits it for each edge. */
export function posting(it: Situation, spread: Spread): number {
  const { machine, vertices, frontierEdges, traits } = it;
  const visits = traits.takesAny ? receivers(it) : frontierEdges;
  return (visits * scattered(machine, 12 * vertices)) / (spread === 'serial' ? 1 : machine.cores);
}

export const receive = (it: Situation, spread: Spread): number =>
  divided(it.machine, spread, (1 + receivers(it)) * (2 * visit(it.machine) + stateAccess(it)));

export const setBits = ({ machine, vertices, frontier }: Situation): number =>
  (vertices / 256 + 2 * frontier) * visit(machine);

export const listBits = ({ machine, vertices, frontier }: Situation): number =>
  (vertices / 32 + Math.min(vertices, 32 * frontier)) * visit(machine);

/** A vertex passes about half the levels of a heap of all. */
export const dijkstra = (it: Situation): number =>
  (it.vertices * it.machine.jump * Math.log2(it.vertices + 1)) / 2 +
  it.edges * (visit(it.machine) + stateAccess(it));

/** What it takes to start a run of steps, and to take one, in jumps. */
const [RUN_JUMPS, STEP_JUMPS] = [8000, 8];

/**
 * The steps are about four times the side of a grid with such degrees: a line if a vertex has two edges,
 * and a square if it has four or more. A quarter of the edges comes again.
 */
export function deltaStepping(it: Situation): number {
  const { machine, vertices, edges } = it;
  const dimensions = Math.min(Math.max(edges / (2 * vertices), 1), 2);
  const jumps = RUN_JUMPS + 4 * vertices ** (1 / dimensions) * STEP_JUMPS + 4 * vertices;
  const relaxing = 1.25 * edges * (visit(machine) + stateAccess(it));
  return jumps * machine.jump + Math.min(relaxing, divided(machine, 'owners', relaxing));
}

/** For triangles, `edges` counts each edge once, and `frontierEdges` the paths of two such edges. */
export const merge = (
  { machine, edges, frontierEdges: paths }: Situation,
  spread: Spread,
): number =>
  divided(machine, spread, edges * machine.jump + paths * 2 * (visit(machine) + machine.stride));

export function mark(
  { machine, vertices, edges, frontierEdges: paths }: Situation,
  spread: Spread,
): number {
  const probe = visit(machine) + scattered(machine, vertices);
  // Each thread has marks of its own, on fresh pages.
  return (
    vertices * visit(machine) +
    divided(machine, spread, edges * (machine.jump + 2 * probe) + paths * probe)
  );
}
