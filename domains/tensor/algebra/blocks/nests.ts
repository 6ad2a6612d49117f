// A sum as a nest of loops. Blocks along an index of the result are laid side by side, and those
// along a summed index are added up.
import type { Formula, Operator } from '../../../../emit/distributed/formula.js';
import { product } from '../../../../emit/distributed/layout.js';
import { upTo } from '../../distribution.js';
import {
  type Addend,
  type Definition,
  framesOf,
  shapeOf,
  type Stack,
  type Tensor,
  withFactors,
} from '../forms.js';
import { blockName, type Table } from '../table.js';
import type { Cones } from './cones.js';
import { Cutter } from './cutter.js';
import { bindingOf, type Nest } from './proposals.js';

/** A tensor, with the modes and the lineage of an addend. */
export const asAddend = (like: Addend, tensor: Tensor): Addend => ({
  coefficient: 1,
  factors: [{ tensor, indices: upTo(like.order), divides: false }],
  order: like.order,
  axes: tensor.shape.map((extent, mode) => ({ ...like.axes[mode], extent })),
  lineage: like.lineage,
});

/** What the outermost loop does in each pass: it fills one block of the sum, or adds to all of it. */
export function passOf(
  table: Table,
  cones: Cones,
  sum: Tensor,
  sink: Definition,
  nest: Nest,
): Stack | Addend {
  const name = blockName(sum);
  let inner = new Cutter(table, cones).definition(sink, bindingOf(nest));
  let [frame] = framesOf(inner);
  if (nest.some(({ loop }) => loop.order)) {
    const own = table.grouped(frame, [frame.factors], name);
    const weight = { tensor: orderingsOf(table, frame, nest), indices: [], divides: false };
    inner = { addends: [(frame = withFactors(own, [...own.factors, weight]))] };
  }
  for (const { index: mode, loop } of nest.filter(({ index }) => index < frame.order).reverse()) {
    const shape = shapeOf(frame);
    const known = 'stack' in inner ? (inner as Tensor) : table.own({ name, shape, loop, ...inner });
    const stack = { block: asAddend(frame, known), mode };
    if (!loop.parent) return stack;
    const whole = table.own({
      name,
      shape: shape.with(mode, sum.shape[mode]),
      loop: loop.parent,
      stack,
    });
    [inner, frame] = [whole, asAddend(frame, whole)];
  }
  return frame;
}

/** How many blocks a pass of ordered loops stands for: k! over the factorial of each run of equal passes. */
function orderingsOf(table: Table, like: Addend, nest: Nest): Tensor {
  const join = (left: Formula, operator: Operator, right: Formula): Formula => ({
    operator,
    left,
    right,
  });
  const [one, { loop }] = [{ constant: 1 }, nest[nest.length - 1]];
  let formula: Formula = { constant: product(upTo(nest.length).map((n) => n + 1)) };
  let run: Formula = one;
  for (let depth = 1; depth < nest.length && loop.order === '<='; depth++) {
    const gap = join({ pass: depth - 1 }, '-', { pass: depth });
    const isSame: Formula = { apply: 'max', to: [{ constant: 0 }, join(one, '-', gap)] };
    run = join(one, '+', run === one ? isSame : join(isSame, '*', run));
    formula = join(formula, '/', run);
  }
  const frame = { coefficient: 1, factors: [], order: 0, axes: [], lineage: like.lineage };
  return table.own({ name: 'orderings', shape: [], loop, mapping: { frame, formula } });
}
