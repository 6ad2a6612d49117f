// Our time and memory beside the peers', to the same e-graphs.
import { geometricMean, type Row } from '../suite.js';
import { inTurn } from '../turns.js';
import { checkSameGraph, ours } from './measurement.js';
import { type Part, rowsOf } from './part.js';
import { findPeers, type Peer } from './peers.js';
import type { Workload } from './workloads.js';

/** egg's default limit. A longer run changes little in each iteration, so what each costs decides it. */
const MOST_WIDE_ITERATIONS = 30;
/** Below this, a runtime's own growth, such as compiled code, outweighs the e-graph. */
const LEAST_NODES_FOR_MEMORY = 100_000;

interface Result extends Row {
  readonly nodes: number;
  readonly iterations?: number;
  readonly bytesPerNode?: number;
  readonly peerBytesPerNode?: number;
  readonly recordedBytesPerNode?: number;
  readonly recordedSpeedup?: number;
}

async function race(workload: Workload, peers: readonly Peer[], rounds: number): Promise<Result[]> {
  const runs = [ours(workload), ...peers.map((peer) => () => peer.measure(workload))];
  const [own, ...theirs] = await inTurn(runs, { rounds });
  const { name } = workload;
  const { classes, nodes, iterations, seconds } = own;
  // A tiny e-graph is lost in the steps by which memory grows.
  const perNode = (bytes: number | undefined): number | undefined =>
    bytes === undefined || workload.runs ? undefined : Math.round(bytes / nodes);
  const firstSeconds = workload.runs && own.firstSeconds;
  const row = {
    name,
    classes,
    nodes,
    iterations,
    seconds,
    firstSeconds,
    bytesPerNode: perNode(own.bytes),
    recordedBytesPerNode: perNode(own.recordedBytes),
  };
  if (peers.length === 0) return [row];
  return theirs.map((other, position) => {
    const peer = peers[position].name;
    checkSameGraph(`${name}: ${peer}`, own, other);
    return {
      ...row,
      peer,
      peerSeconds: other.seconds,
      peerBytesPerNode: perNode(other.bytes),
      speedup: other.seconds / seconds,
      recordedSpeedup: other.seconds / Number(own.recordedSeconds),
    };
  });
}

const isNarrow = ({ iterations = 0 }: Result): boolean => iterations > MOST_WIDE_ITERATIONS;

/** @param results Those of one peer. */
function summarize(peer: string, results: readonly Result[]): Row[] {
  const meanOf = (among: readonly Result[], field: keyof Result): number =>
    geometricMean(among.map((result) => Number(result[field])));
  const mean = (name: string, among: readonly Result[]): Row[] => {
    const recordedSpeedup = meanOf(among, 'recordedSpeedup');
    return among.length === 0
      ? []
      : [{ name, peer, speedup: meanOf(among, 'speedup'), recordedSpeedup }];
  };
  const [least] = results.toSorted((a, b) => Number(a.speedup) - Number(b.speedup));
  const large = results.filter((it) => it.nodes >= LEAST_NODES_FOR_MEMORY && it.bytesPerNode);
  const memory = {
    name: 'geometric mean, memory',
    peer,
    bytesPerNode: Math.round(meanOf(large, 'bytesPerNode')),
    recordedBytesPerNode: Math.round(meanOf(large, 'recordedBytesPerNode')),
    peerBytesPerNode: Math.round(meanOf(large, 'peerBytesPerNode')),
  };
  return [
    ...mean(
      'geometric mean, wide',
      results.filter((result) => !isNarrow(result)),
    ),
    ...mean('geometric mean, narrow', results.filter(isNarrow)),
    ...mean('geometric mean', results),
    { name: 'least speed-up', peer, speedup: least.speedup, workload: least.name },
    ...(large.length > 0 ? [memory] : []),
  ];
}

export const againstPeers: Part = async (chosen, rounds) => {
  const peers = findPeers();
  const results = await rowsOf(chosen, (workload) => race(workload, peers, rounds));
  return [
    {
      title:
        `Wide workloads, of at most ${MOST_WIDE_ITERATIONS} iterations, beside egg 0.11.0 and egglog 3.0.0, to the same e-graphs.\n` +
        "Bytes are the growth of a process's peak resident memory from the empty e-graph.\n" +
        '"Recorded" adds what our egg takes when the e-graph is first read, as for an extraction.\n' +
        'Where firstSeconds is given, all engines have the mean of many runs, and it is our first.',
      rows: results.filter((result) => !isNarrow(result)),
    },
    {
      title: `Narrow workloads, of over ${MOST_WIDE_ITERATIONS} iterations.`,
      rows: results.filter(isNarrow),
    },
    {
      title: `In all. Memory is of the e-graphs with ${LEAST_NODES_FOR_MEMORY} nodes or more.`,
      rows: peers.flatMap(({ name }) =>
        summarize(
          name,
          results.filter(({ peer }) => peer === name),
        ),
      ),
    },
  ];
};
