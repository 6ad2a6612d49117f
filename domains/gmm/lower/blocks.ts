// What every variant does to a block of events: load it, and normalize its densities.
import { code, type LoopKernel } from '../../../emit/loops/index.js';
import { type Context, eachEvent, square, sweep } from './context.js';

/**
 * The log of the least root that is not taken as 0. Such a responsibility is far below rounding, and
 * products of smaller ones would be subnormal, which is many times slower.
 */
const LEAST_ROOT = { f64: -115, f32: -25 };

export function loadBlock({ type, dimensions, stride, block }: Context): LoopKernel {
  const [count, x] = [code.variable('count'), code.array('x', type).rows(stride)];
  const events = code.input('events', type).rows(dimensions);
  return code.kernel('load_block', [count, events, x], () => {
    code.describe('Gives each dimension a row. The last event fills up a short block.');
    code.vector('event', block, (event) =>
      code.vector('j', dimensions, (j) =>
        x.at(j, event).set(events.at(event.min(count.minus(1)), j)),
      ),
    );
  });
}

export function normalize(context: Context): LoopKernel {
  const { type, block } = context;
  const [count, components] = [code.variable('count'), code.variable('components')];
  const [roots, scores] = [code.array('roots', type).rows(block), code.array('scores', type)];
  return code.kernel('normalize', [count, components, roots, scores], () => {
    code.describe(
      'Turns log-densities into the square roots of responsibilities, which are 0 beyond `count`.',
      "An event's score is their log-sum-exp, taken relative to the largest.",
    );
    const [sums, floor] = [code.scratch('sums', type, block), code.value(LEAST_ROOT[type], type)];
    eachEvent(context, (event) => {
      scores.at(event).set(roots.at(event));
      sums.at(event).set(0);
    });
    sweep(context, 'k', components, (k, event) =>
      scores.at(event).set(roots.at(k, event).max(scores.at(event))),
    );
    sweep(context, 'k', components, (k, event) => {
      const half = code.let('half', roots.at(k, event).minus(scores.at(event)).times(0.5));
      const root = code.let('root', code.math('exp', floor.max(half)));
      root.set(code.select(half.lt(floor), 0, root));
      roots.at(k, event).set(root);
      sums.at(event).add(square(root));
    });
    eachEvent(context, (event) => {
      const sum = code.let('sum', sums.at(event));
      const scale = code.value(1, type).over(code.math('sqrt', sum));
      scores.at(event).set(scores.at(event).plus(code.math('log', sum)));
      sums.at(event).set(code.select(event.lt(count), scale, 0));
    });
    sweep(context, 'k', components, (k, event) =>
      roots.at(k, event).set(roots.at(k, event).times(sums.at(event))),
    );
  });
}
