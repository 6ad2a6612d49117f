// The body of the kernel that carries out one task.
import { match, P } from 'ts-pattern';
import { type ArrayView, code, type Value } from '../../loops/index.js';
import type { Traits } from '../../targets/target.js';
import { factorsOfPower, type FunctionName } from '../formula.js';
import { equalLists } from '../layout.js';
import { gemmLoops } from './gemm.js';
import { nestOnGrid } from './gpu/grid.js';
import { productsOnGrid } from './gpu/products.js';
import { repackOnGrid } from './gpu/repack.js';
import { filling, type Nest, nestLoops } from './nest.js';
import type { Spare } from './private-sums.js';
import { repackLoops } from './repack.js';
import type { Sizes } from './sizes.js';
import {
  type Buffer,
  stridesOf,
  type Sweep,
  type Task,
  type Term,
  type View,
  viewsOf,
  type Window,
} from './tasks.js';
import type { Dimension } from './tiling.js';

/** What a kernel is given. */
export interface Scope {
  arrayOf(buffer: Buffer): ArrayView;
  /** Those of the program's loops around it, outermost first. */
  readonly passes: readonly Value[];
  readonly spare: Spare;
  readonly sizes: Sizes;
  readonly device: Traits['device'];
}

const SCHEDULES = {
  cpu: {
    nest: (nest: Nest, { spare }: Scope) => nestLoops(nest, spare),
    product: gemmLoops,
    repack: repackLoops,
  },
  gpu: { nest: nestOnGrid, product: productsOnGrid, repack: repackOnGrid },
};

export function kernelBody(task: Task, scope: Scope): void {
  if (task.target.buffer.length === 0) return;
  match(task)
    .with({ kind: 'sweep' }, (sweep) => sweepLoops(sweep, scope))
    .with({ kind: 'product' }, (product) => SCHEDULES[scope.device].product(product, scope))
    .with({ kind: P.union('slice', 'insert') }, (window) => windowLoops(window, scope))
    .with({ kind: 'repack' }, (repack) => SCHEDULES[scope.device].repack(repack, scope))
    .exhaustive();
}

function sweepLoops({ extents, target, term, accumulate, extreme }: Sweep, scope: Scope): void {
  const origin = ({ buffer }: View): ArrayView => scope.arrayOf(buffer);
  const isLike = (view: View) => (other: View) =>
    view.buffer === other.buffer && equalLists(stridesOf(view, extents), stridesOf(other, extents));
  const views = viewsOf(term).filter((view, n, all) => all.findIndex(isLike(view)) === n);
  const evaluate = (part: Term, operands: readonly Value[]): Value => {
    if ('buffer' in part) return operands[views.findIndex(isLike(part))];
    if ('constant' in part) return code.value(part.constant, origin(target).type);
    if ('pass' in part) return scope.passes[part.pass].to(origin(target).type);
    if ('apply' in part) {
      const values = part.to.map((it) => evaluate(it, operands));
      return applied(part.apply, values, factorsOfPower(part));
    }
    return evaluate(part.left, operands).operate(part.operator, evaluate(part.right, operands));
  };
  const nest = {
    dimensions: scope.sizes.dimensions(extents, [target, ...views]),
    target: origin(target),
    operands: views.map(origin),
    accumulate,
    extreme,
    value: (operands: readonly Value[]) => evaluate(term, operands),
  };
  SCHEDULES[scope.device].nest(nest, scope);
}

function applied(name: FunctionName, operands: readonly Value[], factors?: number): Value {
  if (name !== 'finite' && !factors) return code.math(name, ...operands);
  const x = code.let('x', operands[0]);
  if (factors)
    return Array<Value>(factors)
      .fill(x)
      .reduce((a, b) => a.times(b));
  return code.select(code.math('abs', x).eq(Infinity), 0, x);
}

/** The first index of a block in the mode that is cut. */
export const startOf = ({ digit, extents, mode }: Window, pass: Value): Value =>
  (digit ? pass.over(digit.every).remainder(digit.blocks) : pass).times(extents[mode]);

function windowLoops(window: Window, scope: Scope): void {
  const { arrayOf, passes, sizes, device } = scope;
  const { kind, extents, source, target, accumulate, mode, wholeExtent, digit } = window;
  const width = extents[mode];
  const at = ({ buffer }: View, position: Value | number): ArrayView =>
    arrayOf(buffer).rows(buffer.strides[mode]).from(position, 0);
  const limited = (views: readonly View[], limit?: Value): Dimension[] =>
    sizes
      .dimensions(extents, views)
      .map((dimension, n) => (n === mode ? { ...dimension, limit } : dimension));
  const start = startOf(window, passes[passes.length - 1]);
  const isPadded = (digit?.blocks ?? window.passes) * width > wholeExtent;
  const filled = code.let('filled', code.value(wholeExtent).minus(start).min(width).max(0));
  const copy = {
    dimensions: limited([target, source], isPadded ? filled : undefined),
    target: at(target, kind === 'insert' ? start : 0),
    operands: [at(source, kind === 'slice' ? start : 0)],
    accumulate,
    value: ([value]: readonly Value[]) => value,
  };
  SCHEDULES[device].nest(copy, scope);
  if (!isPadded || kind !== 'slice') return;
  const padding = limited([target], code.value(width).minus(filled));
  SCHEDULES[device].nest(filling(at(target, filled), padding), scope);
}
