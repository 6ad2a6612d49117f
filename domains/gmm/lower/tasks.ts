// The sizes that the entries read, and how a task goes through its share of the blocks.
import type { ArrayView, LoopKernel, Operand, Value } from '../../../emit/loops/index.js';
import { code } from '../../../emit/loops/index.js';
import { SIZES } from '../layout.js';
import type { Context } from './context.js';

/** The kernels that work on one block. */
export type Steps = Readonly<Record<'load' | 'densities' | 'normalize' | 'moments', LoopKernel>>;

export const sizes = code.input('sizes', 'f64');
export const size = sizes.scalars(SIZES);
/** It has a name of its own, since `events` is the array. */
export const eventCount = sizes.from(SIZES.indexOf('events')).scalars(['event_count']).event_count;

export const countBlocks = ({ block }: Context): Value =>
  code.let('blocks', eventCount.plus(block - 1).over(block));

/** The events of a block, which only in the last are fewer than it holds. */
export const countIn = ({ block }: Context, number: Value): Value =>
  code.let('count', eventCount.minus(number.times(block)).min(block));

/** There may be several tasks for each thread, so that one that is held up does fewer. */
export const asTasks = (name: string, end: Operand, body: (task: Value) => void): void =>
  code.parallel(name, { end, balance: 'dynamic' }, body);

/** Loads the blocks of a range one after another. */
export function eachBlock(
  context: Context,
  { load }: Steps,
  events: ArrayView,
  { start, end }: Record<'start' | 'end', Value>,
  body: (x: ArrayView, number: Value, count: Value) => void,
): void {
  const { type, dimensions, stride, block } = context;
  const x = code.scratch('x', type, dimensions * stride).rows(stride);
  const own = { start: code.let('first_block', start), end: code.let('end_block', end) };
  code.for('block', own, (number) => {
    const count = countIn(context, number);
    load(count, events.from(number.times(block * dimensions)), x);
    body(x, number, count);
  });
}
