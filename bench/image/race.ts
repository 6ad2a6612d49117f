// Our kernels against the fastest candidates of each peer.
import { isAvailable } from '../peer-process.js';
import type { Row, Table } from '../suite.js';
import { type Grid, maxError } from './grids.js';
import { startPeer } from './peers.js';
import type { Candidate, Peer, PeerName, Problem } from './peers.js';
import { inTurn, sideOf, type Timing } from '../turns.js';

/** A compiled kernel of ours, and the array that it writes. */
export interface Ours {
  readonly name: string;
  readonly call: () => unknown;
  readonly output: Grid;
}

/** How many of the best implementations the tuner times. */
export const TUNED_FROM = 6;

const FINALISTS = 2;
/** A candidate that is this much slower than the best gets no more turns. */
const HOPELESS = 2.5;
const HEAT_ROUNDS = 2;

export const timeColumns = (ours: Timing, peer?: Timing): Record<string, number | undefined> => ({
  ms: ours.seconds * 1000,
  bestMs: ours.bestSeconds * 1000,
  peerMs: peer && peer.seconds * 1000,
  peerBestMs: peer && peer.bestSeconds * 1000,
  speedup: peer && peer.seconds / ours.seconds,
});

/** The candidates with their best seconds, the fastest first. */
async function heat(candidates: readonly Candidate[]): Promise<[Candidate, number][]> {
  const best = new Map(candidates.map((candidate) => [candidate, Infinity]));
  for (const rounds of [1, HEAT_ROUNDS]) {
    const lead = Math.min(...best.values());
    const hopeful = [...best].filter(([, seconds]) => seconds <= lead * HOPELESS);
    const sides = hopeful.map(([{ side }]) => side);
    const timings = await inTurn(sides, { rounds, settling: 0 });
    for (const [n, [candidate, seconds]] of hopeful.entries())
      best.set(candidate, Math.min(seconds, timings[n].bestSeconds));
  }
  return [...best].sort((a, b) => a[1] - b[1]);
}

export async function race(
  title: string,
  problem: Problem,
  ours: readonly Ours[],
  wanted: readonly PeerName[],
): Promise<Table[]> {
  const peers = new Map<PeerName, Peer>();
  try {
    const finalists: { peer: PeerName; candidate: Candidate }[] = [];
    const heats: Table[] = [];
    for (const name of wanted.filter(isAvailable)) {
      const peer = await startPeer(name, problem);
      peers.set(name, peer);
      const ranked = await heat(peer.candidates);
      finalists.push(
        ...ranked.slice(0, FINALISTS).map(([candidate]) => ({ peer: name, candidate })),
      );
      if (ranked.length === 1) continue;
      const rows = ranked.map(([candidate, seconds]) => ({
        name: `${problem.name}, ${name}, ${candidate.name}`,
        bestMs: seconds * 1000,
      }));
      heats.push({ title: `${title}: the heat of ${name}'s candidates`, rows });
    }

    const timings = await inTurn([
      ...ours.map(({ call }) => sideOf(call)),
      ...finalists.map(({ candidate }) => candidate.side),
    ]);
    const results = finalists
      .map((finalist, n) => ({ ...finalist, timing: timings[ours.length + n] }))
      .sort((a, b) => a.timing.seconds - b.timing.seconds);

    const rows: Row[] = [];
    for (const peer of peers.keys()) {
      const [{ candidate, timing }] = results.filter((result) => result.peer === peer);
      const expected = await candidate.output();
      rows.push(
        ...ours.map(({ name, output }, n) => ({
          name,
          peer,
          winner: candidate.name,
          ...timeColumns(timings[n], timing),
          maxError: maxError(output, expected),
        })),
      );
    }
    if (peers.size === 0)
      rows.push(...ours.map(({ name }, n) => ({ name, ...timeColumns(timings[n]) })));
    const versions = [...peers].map(([name, { version }]) => `, ${name} ${version}`).join('');
    return [{ title: title + versions, rows }, ...heats];
  } finally {
    for (const peer of peers.values()) await peer.dispose();
  }
}
