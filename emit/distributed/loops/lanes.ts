// A loop whose passes are shared out among threads, as one task. The temporaries of a pass lie in
// storage of their own, of which each thread has a copy.
import { isWithin, nestOf } from '../passes.js';
import type { Loop } from '../program.js';
import { endOf, livePeak, type PlacedSection, placeTemporaries } from './storage.js';
import { type Buffer, buffersOf, type Section, storageOf, type Task } from './tasks.js';

export interface Shared {
  readonly kind: 'shared';
  readonly loop: Loop;
  readonly sections: readonly PlacedSection[];
  /** The elements of one thread. */
  readonly length: number;
  /** The storage of all the loop's lanes, and then the older buffers that it uses. */
  readonly buffers: readonly Buffer[];
}

/** @param slack How much more than its live peak the storage of a pass may take, as a share of that. */
export function withSharedLoops(
  sections: readonly Section[],
  slack: number,
): Section<Task | Shared>[] {
  const sharedLoopOf = ({ loop }: Section): Loop | undefined =>
    nestOf(loop).find(({ lanes }) => lanes);
  return sections.map((section, home) => {
    const [loop, { once }] = [sharedLoopOf(section), section];
    if (!loop) return section;
    if (home > 0 && sharedLoopOf(sections[home - 1]) === loop)
      return { loop: undefined, once, tasks: [] };

    const isInside = (it: Pick<Section, 'loop'>): boolean => isWithin(it.loop, loop);
    const isOwn = (buffer: Buffer): boolean =>
      buffer.home !== undefined && isInside(sections[buffer.home]);
    const inside = sections.map((it) => (isInside(it) ? it : { ...it, tasks: [] }));
    const capacity = Math.floor((1 + slack) * livePeak(inside, isOwn));
    const placed = placeTemporaries(inside, capacity, isOwn).filter(isInside);
    const tasks = placed.flatMap((it) => it.tasks);
    const length = tasks.reduce((most, { offsets }) => Math.max(most, endOf(offsets)), 0);
    const lanes = {
      name: 'lanes',
      length: length * (loop.lanes ?? 1),
      shape: [],
      strides: [],
      home,
    };
    const older = tasks
      .flatMap(({ task }) => buffersOf(task).map(storageOf))
      .filter((it) => !isOwn(it));
    const buffers = [lanes, ...new Set(older)];
    const task = { kind: 'shared', loop, sections: placed, length, buffers } as const;
    return { loop: undefined, once, tasks: [task] };
  });
}
