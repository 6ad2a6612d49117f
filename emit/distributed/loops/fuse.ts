// Joins consecutive element-wise tasks into one pass over memory, by putting the first one's term
// in the place of its target. Each element goes through the same operations as before.
import { substituted } from '../formula.js';
import { product } from '../layout.js';
import { isSum, type Section, stridesOf, type Task, type View, viewsOf } from './tasks.js';

/** Beyond these, streams outrun the prefetcher, and terms that are used twice grow exponentially. */
const MOST = { streams: 10, reads: 32 };

/** @param dropTemporaries Whether a temporary may vanish, which changes the peak of memory. */
export const fuse = (sections: readonly Section[], dropTemporaries: boolean): Section[] =>
  sections.map((section) => {
    const tasks: Task[] = [];
    for (let task of section.tasks) {
      for (let last = tasks.at(-1); last; last = tasks.at(-1)) {
        const joined = join(last, task, dropTemporaries);
        if (!joined) break;
        tasks.pop();
        task = joined;
      }
      tasks.push(task);
    }
    return { ...section, tasks };
  });

function join(first: Task, second: Task, dropTemporaries: boolean): Task | undefined {
  if (first.kind !== 'sweep' || second.kind !== 'sweep' || isSum(first)) return undefined;
  const { buffer, indices } = first.target;
  const { extents, target } = second;
  const isDead =
    buffer === target.buffer
      ? !second.accumulate
      : dropTemporaries && second.frees.includes(buffer);
  // A broadcast would compute each element many times.
  if (!isDead || product(extents) > buffer.length) return undefined;

  const term = substituted<View, View>(second.term, (use) => {
    if (use.buffer !== buffer) return use;
    return substituted<View, View>(first.term, (view) => ({
      buffer: view.buffer,
      indices: view.indices.map((index) => use.indices[indices.indexOf(index ?? -1)]),
    }));
  });
  const layout = (view: View): string =>
    stridesOf(view, extents)
      .filter((_, index) => extents[index] > 1)
      .join();
  const views = viewsOf(term);
  const readsWhatItOverwrites = views.some(
    (view) => view.buffer === target.buffer && (isSum(second) || layout(view) !== layout(target)),
  );
  const streams = new Set(views.map((view) => `${layout(view)} ${view.buffer.name}`));
  if (readsWhatItOverwrites || streams.size > MOST.streams || views.length > MOST.reads)
    return undefined;
  const [steps, frees] = [first.steps.concat(second.steps), first.frees.concat(second.frees)];
  return { ...second, term, steps, frees };
}
