// Seconds for the parts of a step on several processes: those of the busiest one.
import { shareOf } from '../../../emit/graphs/program.js';
import type { Situation as Local } from '../components.js';
import * as local from '../cost.js';
import {
  type Direction,
  expandBytes,
  expectedArrivals,
  foldBytes,
  foldedMessages,
  membersOf,
  mirrorBytes,
  type PacketForm,
  type Side,
  type Situation,
} from './traffic.js';

/** The largest share of the edges. The longest row is split only among the columns of the grid. */
function busiest({ processes, columns, edges, highestDegree }: Situation): number {
  const hub = Math.min(1, highestDegree / Math.max(edges, 1));
  return hub / columns + (1 - hub) / processes;
}

/** The step as that process sees it. It has the vertices of one side as targets, and of the other as sources. */
function partOf(it: Situation, direction: Direction): Local {
  const [share, rows] = [busiest(it), membersOf(it, 'column')];
  return {
    machine: it.machine,
    traits: it.shape.traits,
    held: direction === 'push' ? 'list' : 'bitmap',
    isEveryone: false,
    vertices: it.vertices / (direction === 'push' ? it.columns : rows),
    frontier: it.frontier / (direction === 'push' ? rows : it.columns),
    edges: it.edges * share,
    frontierEdges: it.frontierEdges * share,
    openEdges: (direction === 'push' ? it.edges : it.openEdges) * share,
  };
}

export function push(it: Situation): number {
  const part = partOf(it, 'push');
  return local.push(part, 'serial') + local.posting(part, 'serial');
}

export const pull = (it: Situation): number => local.pull(partOf(it, 'pull'), 'serial', true);

/** It ends with a sum over all processes. */
export const receive = (it: Situation): number =>
  local.receive(partOf({ ...it, columns: it.processes }, 'push'), 'serial') +
  it.machine.latency * Math.ceil(Math.log2(it.processes));

/** @param named The vertices in the packets of all processes, each of which is packed and unpacked. */
function exchange(
  it: Situation,
  side: Side,
  form: PacketForm,
  bytes: number,
  named: number,
): number {
  const { machine, vertices, processes } = it;
  const members = membersOf(it, side);
  const words = form === 'dense' ? (members * shareOf(vertices, processes)) / 32 : 0;
  return (
    machine.latency * (members - 1) +
    (machine.send * bytes) / 8 / processes +
    (machine.reduce * named) / processes +
    2 * words * local.visit(machine)
  );
}

export const expand = (it: Situation, side: Side, form: PacketForm): number =>
  exchange(it, side, form, expandBytes(it, side, form), it.frontier * membersOf(it, side));

export const mirror = (it: Situation, side: Side, form: PacketForm): number =>
  exchange(it, side, form, mirrorBytes(it, side, form), it.stale[side] * membersOf(it, side));

export function fold(it: Situation, side: Side, form: PacketForm): number {
  const arrivals = expectedArrivals(it, side === 'column' ? 'push' : 'pull');
  const bytes = foldBytes(it, side, form, arrivals);
  return exchange(it, side, form, bytes, 2 * foldedMessages(it, side, arrivals));
}

/** Each entry is sent with its weight, and sorted in a few passes. */
export const deal = ({ machine, edges, processes }: Situation): number =>
  (edges / processes) * (2 * machine.send + 4 * machine.jump);
