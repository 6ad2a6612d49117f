// A sum as a nest of loops. Blocks along an index of the result are laid side by side, and those
// along a summed index are added up.
import type { Formula, Operator } from '../../../../emit/distributed/formula.js';
import { product } from '../../../../emit/distributed/layout.js';
import type { Loop } from '../../../../emit/distributed/program.js';
import { upTo } from '../../distribution.js';
import {
  type Addend,
  type Definition,
  framesOf,
  renamed,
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

/** The values of an addend in all passes, with the number of the pass as a first mode. */
export function stacked(table: Table, addend: Addend, loop: Loop, name: string): Tensor {
  const lifted: Addend = {
    ...addend,
    factors: addend.factors.map((each) => renamed(each, (index) => index + 1)),
    axes: [{ name: 'block', extent: 1 }, ...addend.axes],
    order: addend.order + 1,
  };
  const shape = shapeOf(lifted);
  const stack = {
    block: asAddend(lifted, table.own({ name, shape, loop, addends: [lifted] })),
    mode: 0,
  };
  return table.own({
    name: `${name}s`,
    shape: shape.with(0, loop.count),
    loop: loop.parent,
    stack,
  });
}

/** The block that each pass of the outermost loop fills, or what it adds, or the sum of all that it adds. */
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
  const [{ loop }] = nest;
  if (!loop.lanes) return frame;
  const part = table.own({ name, shape: sum.shape, loop, addends: [frame] });
  const tensor = stacked(table, asAddend(frame, part), loop, name);
  const axes = [...frame.axes.slice(0, frame.order), { name: 'block', extent: loop.count }];
  const factors = [{ tensor, indices: [frame.order, ...upTo(frame.order)], divides: false }];
  return { ...frame, coefficient: 1, axes, factors };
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
