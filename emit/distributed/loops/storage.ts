// Gives every temporary a place in one workspace, so that a call allocates nothing.
//
// Fixed places usually come within a few percent of the live peak, but no packing is sure to. Where
// they do not fit, temporaries slide together whenever a new one finds no gap, which needs no more
// than the live peak.
import { isWithin, nestOf } from '../passes.js';
import type { Loop } from '../program.js';
import { type Buffer, buffersOf, type Section, storageOf, type Task, type User } from './tasks.js';

export interface Extent {
  readonly offset: number;
  readonly length: number;
}

/** A move to a lower offset. The two places may overlap. */
export interface Slide extends Extent {
  readonly to: number;
}

export interface PlacedTask<Item = Task> {
  readonly task: Item;
  readonly slidesBefore: readonly Slide[];
  /** Of the temporaries that are live. */
  readonly offsets: ReadonlyMap<Buffer, number>;
  /** The largest gap between them, up to the capacity. */
  readonly spare: Extent;
}

export interface PlacedSection<Item = Task> extends Section<PlacedTask<Item>> {
  /** After it, and after the loops that end with it. */
  readonly slidesAfter: readonly Slide[];
}

/** The positions of the first and the last task during which a temporary holds a value. */
interface Life {
  readonly buffer: Buffer;
  readonly first: number;
  last: number;
}

/** Which temporaries get a place. */
type Choice = (buffer: Buffer) => boolean;
const all: Choice = () => true;

function livesOf(sections: readonly Section<User>[], isPlaced: Choice): Life[] {
  const lives = new Map<Buffer, Life>();
  const tasks = sections.flatMap((section) => section.tasks.map((task) => ({ section, task })));
  const spans = new Map<Loop, [first: number, last: number]>();
  tasks.forEach(({ section }, at) => {
    for (const loop of nestOf(section.loop)) spans.set(loop, [spans.get(loop)?.[0] ?? at, at]);
  });
  tasks.forEach(({ section: { loop, once }, task }, at) => {
    for (const buffer of buffersOf(task).map(storageOf)) {
      if (buffer.home === undefined || !isPlaced(buffer)) continue;
      const home = sections[buffer.home];
      const spanned = nestOf(loop).find((it) => !isWithin(home.loop, it));
      const [first, last] = (spanned && spans.get(spanned)) ?? [at, at];
      const life = lives.get(buffer) ?? { buffer, first, last };
      life.last = home.once && !once ? Infinity : last;
      lives.set(buffer, life);
    }
  });
  return [...lives.values()];
}

const overlap = (a: Life, b: Life): boolean => a.first <= b.last && b.first <= a.last;

/** The most elements that the temporaries hold at one time. */
export function livePeak(sections: readonly Section<User>[], isPlaced = all): number {
  const lives = livesOf(sections, isPlaced);
  const during = (at: number): number =>
    lives.reduce(
      (sum, { buffer, first, last }) => sum + (first <= at && at <= last ? buffer.length : 0),
      0,
    );
  return lives.reduce((peak, { first }) => Math.max(peak, during(first)), 0);
}

type Offsets = Map<Buffer, number>;

const inOrder = (offsets: ReadonlyMap<Buffer, number>): [Buffer, number][] =>
  [...offsets].filter(([{ length }]) => length > 0).sort(([, a], [, b]) => a - b);

/** Lowest first. The last one reaches to `capacity`. */
function gaps(offsets: Offsets, capacity: number): Extent[] {
  const found: Extent[] = [];
  let end = 0;
  for (const [{ length }, offset] of inOrder(offsets)) {
    if (offset > end) found.push({ offset: end, length: offset - end });
    end = Math.max(end, offset + length);
  }
  return [...found, { offset: end, length: capacity - end }];
}

const firstFit = (offsets: Offsets, { length }: Buffer, capacity = Infinity): number | undefined =>
  gaps(offsets, capacity).find((gap) => gap.length >= length)?.offset;

export const endOf = (offsets: ReadonlyMap<Buffer, number>): number =>
  inOrder(offsets).reduce((end, [{ length }, offset]) => Math.max(end, offset + length), 0);

/** The best of a few greedy packings, at multiples of `alignment`. */
function fixedPlaces(lives: readonly Life[], alignment: number): Offsets {
  const padded = ({ buffer }: Life): Buffer => ({
    ...buffer,
    length: Math.ceil(buffer.length / alignment) * alignment,
  });
  const span = ({ first, last }: Life): number => Math.min(last - first + 1, 2 ** 20);
  const priorities = [
    (life: Life): number => life.buffer.length,
    (life: Life): number => life.buffer.length * span(life),
    span,
  ];
  const packings = priorities.map((priority) => {
    const placed: [Life, number][] = [];
    for (const life of lives.toSorted((a, b) => priority(b) - priority(a))) {
      const rivals = placed.filter(([other]) => overlap(life, other));
      const taken = new Map(rivals.map(([other, offset]) => [padded(other), offset]));
      placed.push([life, firstFit(taken, padded(life)) ?? 0]);
    }
    return new Map(placed.map(([{ buffer }, offset]) => [buffer, offset]));
  });
  return packings.reduce((best, packing) => (endOf(packing) < endOf(best) ? packing : best));
}

function slideTogether(offsets: Offsets): Slide[] {
  const slides: Slide[] = [];
  let to = 0;
  for (const [buffer, offset] of inOrder(offsets)) {
    if (offset > to) slides.push({ offset, length: buffer.length, to });
    offsets.set(buffer, to);
    to += buffer.length;
  }
  return slides;
}

/**
 * @param capacity At least the live peak.
 * @param alignment Places are multiples of it, if there is room for that.
 */
export function placeTemporaries<Item extends User>(
  sections: readonly Section<Item>[],
  capacity: number,
  isPlaced = all,
  alignment = 1,
): PlacedSection<Item>[] {
  const lives = livesOf(sections, isPlaced);
  const fixed = [...new Set([alignment, 1])]
    .map((own) => fixedPlaces(lives, own))
    .find((packing) => endOf(packing) <= capacity);
  const live: Offsets = new Map();
  let position = 0;
  return sections.map(({ loop, once, tasks }) => {
    const placed = tasks.map((task): PlacedTask<Item> => {
      const slidesBefore: Slide[] = [];
      const born = lives.filter(({ first }) => first === position);
      // What outlives a pass goes lowest, where no slide within the loop moves it.
      const depthOf = ({ buffer }: Life): number => nestOf(sections[buffer.home ?? 0].loop).length;
      for (const { buffer } of born.sort((a, b) => depthOf(a) - depthOf(b))) {
        const offset = fixed?.get(buffer) ?? firstFit(live, buffer, capacity);
        if (offset === undefined) slidesBefore.push(...slideTogether(live));
        live.set(buffer, offset ?? endOf(live));
      }
      const offsets = new Map(live);
      const spare = gaps(live, capacity).reduce((a, b) => (b.length > a.length ? b : a));
      for (const { buffer, last } of lives) if (last === position) live.delete(buffer);
      position++;
      return { task, slidesBefore, offsets, spare };
    });
    // For the same reason, and since residents must be where the next call expects them.
    return { loop, once, tasks: placed, slidesAfter: fixed ? [] : slideTogether(live) };
  });
}
