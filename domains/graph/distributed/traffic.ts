// The bytes that all processes send to others in one step, from the sizes of that step.
import type { BandRecord, StepSizes } from '../../../emit/graphs/parts.js';
import { shareOf } from '../../../emit/graphs/program.js';
import type { Machine } from '../../../emit/machine.js';
import type { Traits } from '../program.js';

export type Direction = 'push' | 'pull';
export type PacketForm = 'sparse' | 'dense';
/** A packet goes to the other processes of a row of the grid, or of a column. */
export type Side = 'row' | 'column';

/** What the cost of a program depends on. */
export interface Shape {
  readonly traits: Traits;
  readonly listens: boolean;
  /** Of the values that `send` reads of each end of an edge, and of a message. */
  readonly sourceBytes: number;
  readonly targetBytes: number;
  readonly messageBytes: number;
}

export interface Setting {
  readonly machine: Machine;
  readonly shape: Shape;
  readonly vertices: number;
  /** An undirected edge counts twice. */
  readonly edges: number;
  readonly highestDegree: number;
  readonly processes: number;
  /** Of the grid of processes. */
  readonly columns: number;
  /** What the options leave of the alternatives. */
  readonly direction?: Direction;
  readonly form?: PacketForm;
}

/** What is known when a step begins. It is the data of every class. */
export interface Situation extends Setting, StepSizes {
  /** For the choice of a grid: how many such steps a run is taken to have. */
  readonly repeats: number;
}

/** Who gets messages. Each edge into a receiver carries one by the same `chance`. */
export interface Arrivals {
  readonly receivers: BandRecord['receivers'];
  readonly chance: number;
}

export const membersOf = ({ processes, columns }: Setting, side: Side): number =>
  side === 'row' ? columns : processes / columns;

/** A pull also needs a byte that says whether a target listens. */
export const mirroredBytes = ({ shape }: Setting, side: Side): number =>
  shape.targetBytes + Number(side === 'row' && shape.listens);

/** Of packets that name so many vertices in all, each with a value of so many bytes. */
function packetBytes(
  it: Setting,
  side: Side,
  form: PacketForm,
  named: number,
  width: number,
): number {
  const packets = it.processes * (membersOf(it, side) - 1);
  const names = form === 'dense' ? (packets * shareOf(it.vertices, it.processes)) / 8 : 4 * named;
  return names + named * width;
}

export const expandBytes = (it: Situation, side: Side, form: PacketForm): number =>
  packetBytes(it, side, form, it.frontier * (membersOf(it, side) - 1), it.shape.sourceBytes);

export const mirrorBytes = (it: Situation, side: Side, form: PacketForm): number =>
  packetBytes(it, side, form, it.stale[side] * (membersOf(it, side) - 1), mirroredBytes(it, side));

/** The chance that at least one of so many edges carries a message. */
const anyOf = (edges: number, chance: number): number =>
  -Math.expm1(edges * Math.log1p(-Math.min(chance, 1)));

/**
 * The edges into a vertex lie on the members of a side at random, and each member but the owner that has
 * a message for it sends one.
 */
export function foldedMessages(it: Setting, side: Side, { receivers, chance }: Arrivals): number {
  const members = membersOf(it, side);
  return receivers.reduce(
    (sum, { count, degree }) =>
      sum + (count * (members - 1) * anyOf(degree, chance / members)) / anyOf(degree, chance),
    0,
  );
}

export const foldBytes = (it: Setting, side: Side, form: PacketForm, arrivals: Arrivals): number =>
  packetBytes(it, side, form, foldedMessages(it, side, arrivals), it.shape.messageBytes);

/** Where vertices settle, an edge of a listener can only come from the frontier or from a listener. */
const shareOfFrontier = ({ shape, frontierEdges, openEdges, edges }: Situation): number =>
  Math.min(
    1,
    (frontierEdges + 1) / ((shape.traits.settles ? frontierEdges + openEdges : edges) + 1),
  );

/** Before a step, every edge of the frontier is taken to carry a message. A push sends to the deaf too. */
export function expectedArrivals(it: Situation, direction: Direction): Arrivals {
  const { vertices, edges, frontierEdges } = it;
  const open = direction === 'pull' ? it.openEdges : edges;
  const chance = direction === 'pull' ? shareOfFrontier(it) : (frontierEdges + 1) / (edges + 1);
  // Vertices of high degree tend to stop listening first.
  const listeners = Math.min(open, vertices * Math.sqrt(open / Math.max(edges, open, 1)));
  const degree = Math.max(1, open / Math.max(listeners, 1));
  return { receivers: [{ count: listeners * anyOf(degree, chance), degree }], chance };
}

/** After a step, the chance is that by which its receivers would have got so many messages. */
export function arrivalsOf(it: Situation, direction: Direction, record: BandRecord): Arrivals {
  const { receivers, messages } = record;
  if (direction === 'pull' && it.shape.traits.takesAny)
    return { receivers, chance: shareOfFrontier(it) };
  const messagesBy = (chance: number): number =>
    receivers.reduce(
      (sum, { count, degree }) => sum + (count * degree * chance) / anyOf(degree, chance),
      0,
    );
  let [low, high] = [0, 1];
  for (let halving = 0; halving < 40; halving++) {
    const middle = (low + high) / 2;
    [low, high] = messagesBy(middle) < messages ? [middle, high] : [low, middle];
  }
  return { receivers, chance: high };
}
