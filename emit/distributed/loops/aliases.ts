// Leaves out the slices and insertions whose block can be used where it lies in the whole tensor.
import { LONG_RUN } from '../matrix-product.js';
import { isWithin, nestOf } from '../passes.js';
import {
  BLAS_INTEGERS,
  type Buffer,
  buffersOf,
  type Section,
  stridesOf,
  type Task,
} from './tasks.js';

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
      const others = inLoop.filter((task) => task !== window);
      const isRun = block.shape.every(
        (extent, at) => extent === 1 || block.strides[at] === whole.strides[at],
      );
      const isInside = (digit?.blocks ?? window.passes) * block.shape[mode] <= whole.shape[mode];
      const isOlder = whole.home === undefined || !isWithin(sections[whole.home].loop, loop);
      const isOwn = block.home !== undefined && sections[block.home].loop === loop && !block.alias;
      const isSafe =
        kind === 'slice'
          ? others.every((task) => ![block, whole].includes(task.target.buffer))
          : !accumulate &&
            window.frees.includes(block) &&
            !others.flatMap(buffersOf).includes(whole);
      const fits = isRun || (kind === 'slice' && takesStrides(others, block, whole, mode));
      if (!(fits && isInside && isOlder && isOwn && isSafe)) return false;
      block.strides = whole.strides;
      block.alias = { whole, window, depth: nestOf(loop).length - 1 };
      return true;
    }
    return { ...section, tasks: section.tasks.filter((task) => !isLeftOut(task)) };
  });
}

/** Whether the tasks can read a block with the strides of the whole. */
function takesStrides(tasks: readonly Task[], block: Buffer, whole: Buffer, mode: number): boolean {
  const modes = [...block.shape.keys()].filter((at) => block.shape[at] > 1);
  modes.sort((a, b) => block.strides[a] - block.strides[b]);
  const keepsOrder = modes.every((at, n) =>
    n === 0 ? whole.strides[at] === 1 : whole.strides[at] > whole.strides[modes[n - 1]],
  );
  if (!keepsOrder || whole.strides[mode] * block.shape[mode] < LONG_RUN) return false;
  return tasks.every((task) => {
    if (task.kind !== 'product') return task.kind === 'sweep' || !buffersOf(task).includes(block);
    const { extents, runs } = task;
    const views = [task.a, task.b].filter(({ buffer }) => buffer === block);
    return views.every(({ indices }) => {
      const strides = stridesOf({ buffer: whole, indices }, extents);
      const isRun = (run: readonly number[]): boolean =>
        run.slice(1).every((index, n) => strides[index] === strides[run[n]] * extents[run[n]]);
      return (
        [runs.rows, runs.columns, runs.summed].every(isRun) && Math.max(...strides) < BLAS_INTEGERS
      );
    });
  });
}
