// Seconds for the parts of a step. Graph kernels wait for memory and for wrong guesses of branches,
// so the model counts those, in the constants of a machine profile.
import { inNode } from '../../emit/loops/host.js';
import type { Hardware } from '../../emit/native/machine.js';
import { checkProfile, defaultProfile } from '../../emit/profile/index.js';
import type { Situation, Spread } from './components.js';
import type { GraphOptions } from './job.js';

export interface Machine {
  readonly cores: number;
  /** A few scalar instructions, a load from the shared cache, one from memory, and a parallel loop. */
  readonly visit: number;
  readonly stride: number;
  readonly jump: number;
  readonly fork: number;
  /** The bytes of a core's own cache, and of the shared one. */
  readonly near: number;
  readonly shared: number;
}

export const MOST_CORES = 256;
const USUAL_CACHES = [2 ** 19, 2 ** 23];

/** Even a repeated import takes as long as a small run. */
let found: Hardware | undefined;

export async function machineFor({ target, profile }: GraphOptions): Promise<Machine> {
  const { cores, operation, memory, stride, jump, fork } = checkProfile(profile ?? defaultProfile);
  if (inNode()) found ??= (await import('../../emit/native/machine.js')).hardware();
  const [near, shared = near] = (found?.cacheBytes ?? USUAL_CACHES).slice(-2);
  const available = target === 'js' ? 1 : (found?.cores ?? 1);
  return {
    cores: Math.min(profile ? cores : available, MOST_CORES),
    visit: 8 * operation + memory,
    stride,
    jump,
    // The threads also have to fetch the frontier from the cache of the one that made it.
    fork: 4 * fork,
    near,
    shared,
  };
}

/** One access at a random place among so many bytes. */
const scattered = ({ near, shared, stride, jump }: Machine, bytes: number): number =>
  bytes <= near ? stride / 4 : bytes <= shared ? stride : jump;

/** Fixed ranges of vertices get less even shares than blocks that are taken as threads go. */
const EFFICIENCY = { serial: 1, owners: 0.8, atomic: 0.9, blocks: 0.95 };

const divided = ({ cores, fork }: Machine, spread: Spread, seconds: number): number =>
  spread === 'serial' ? seconds : fork + seconds / (cores * EFFICIENCY[spread]);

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
    frontierEdges * (machine.visit + stateAccess(it)) +
    receivers(it) * (machine.jump + 2 * stateAccess(it));
  if (spread === 'atomic')
    return divided(machine, spread, walk + delivery + receivers(it) * 2 * machine.jump);
  if (spread !== 'owners') return walk + delivery;
  const search = frontier * machine.stride * Math.log2(2 + frontierEdges / frontier);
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
  const scan = vertices * machine.visit + listeners(it) * machine.jump;
  return divided(machine, spread, scan + probes * (machine.visit + test) + sending);
}

/** Writing messages to an inbox. Only a push visits it for each edge. */
export function posting(it: Situation, spread: Spread): number {
  const { machine, vertices, frontierEdges, traits } = it;
  const visits = traits.takesAny ? receivers(it) : frontierEdges;
  return (visits * scattered(machine, 12 * vertices)) / (spread === 'serial' ? 1 : machine.cores);
}

export const receive = (it: Situation, spread: Spread): number =>
  divided(it.machine, spread, (1 + receivers(it)) * (2 * it.machine.visit + stateAccess(it)));

export const setBits = ({ machine, vertices, frontier }: Situation): number =>
  (vertices / 256 + 2 * frontier) * machine.visit;

export const listBits = ({ machine, vertices, frontier }: Situation): number =>
  (vertices / 32 + Math.min(vertices, 32 * frontier)) * machine.visit;

/** For triangles, `edges` counts each edge once, and `frontierEdges` the paths of two such edges. */
export const merge = (
  { machine, edges, frontierEdges: paths }: Situation,
  spread: Spread,
): number =>
  divided(machine, spread, edges * machine.jump + paths * 2 * (machine.visit + machine.stride));

export function mark(
  { machine, vertices, edges, frontierEdges: paths }: Situation,
  spread: Spread,
): number {
  const probe = machine.visit + scattered(machine, vertices);
  // Each thread has marks of its own, on fresh pages.
  return (
    vertices * machine.visit +
    divided(machine, spread, edges * (machine.jump + 2 * probe) + paths * probe)
  );
}
