// Leaves out the slices and insertions whose block is one run of the whole tensor.
import { isWithin, nestOf } from '../passes.js';
import { buffersOf, type Section, type Task } from './tasks.js';

/** It notes in each such block where it lies. */
export function withAliases(sections: readonly Section[]): Section[] {
  return sections.map((section) => {
    const { loop } = section;
    const inLoop = sections.flatMap((it) => (loop && isWithin(it.loop, loop) ? it.tasks : []));
    function isLeftOut(window: Task): boolean {
      if (window.kind !== 'slice' && window.kind !== 'insert') return false;
      const { kind, source, target, mode, digit, accumulate } = window;
      const [block, whole] = (kind === 'slice' ? [target, source] : [source, target]).map(
        (it) => it.buffer,
      );
      const isRun = block.shape.every(
        (extent, at) => extent === 1 || block.strides[at] === whole.strides[at],
      );
      const isInside = (digit?.blocks ?? window.passes) * block.shape[mode] <= whole.shape[mode];
      const isOlder = whole.home === undefined || !isWithin(sections[whole.home].loop, loop);
      const isOwn = block.home !== undefined && sections[block.home].loop === loop && !block.alias;
      const others = inLoop.filter((task) => task !== window);
      const isSafe =
        kind === 'slice'
          ? others.every((task) => ![block, whole].includes(task.target.buffer))
          : !accumulate &&
            window.frees.includes(block) &&
            !others.flatMap(buffersOf).includes(whole);
      if (!(isRun && isInside && isOlder && isOwn && isSafe)) return false;
      block.alias = { whole, window, depth: nestOf(loop).length - 1 };
      return true;
    }
    return { ...section, tasks: section.tasks.filter((task) => !isLeftOut(task)) };
  });
}
