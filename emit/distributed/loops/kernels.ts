// The body of the kernel that carries out one task.
import { match, P } from 'ts-pattern';
import {
  binary,
  declare,
  element,
  least,
  literal,
  minus,
  most,
  times,
  variable,
} from '../../loops/build.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  Statement,
  Variable,
} from '../../loops/program.js';
import { equalLists } from '../layout.js';
import { gemmLoops } from './gemm.js';
import { nestLoops, zeroLoops } from './nest.js';
import type { Spare } from './private-sums.js';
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
  arrayOf(buffer: Buffer): ArrayVariable;
  /** The pass of the program's loop. Only slices and insertions get it. */
  readonly pass: Variable;
  readonly spare: Spare;
}

export function kernelBody(task: Task, scope: Scope): Statement[] {
  if (task.target.buffer.length === 0) return [];
  return match(task)
    .with({ kind: 'sweep' }, (sweep) => sweepLoops(sweep, scope))
    .with({ kind: 'product' }, (product) => gemmLoops(product, scope.arrayOf, scope.spare))
    .with({ kind: P.union('slice', 'insert') }, (window) => windowLoops(window, scope))
    .exhaustive();
}

function dimensionsOf(extents: readonly number[], views: readonly View[]): Dimension[] {
  const strides = views.map((view) => stridesOf(view, extents));
  return extents.map((extent, index) => ({ extent, strides: strides.map((own) => own[index]) }));
}

function sweepLoops({ extents, target, term, accumulate }: Sweep, scope: Scope): Statement[] {
  const origin = ({ buffer }: View): Element => element(scope.arrayOf(buffer), 0);
  const isLike = (view: View) => (other: View) =>
    view.buffer === other.buffer && equalLists(stridesOf(view, extents), stridesOf(other, extents));
  const views = viewsOf(term).filter((view, n, all) => all.findIndex(isLike(view)) === n);
  const evaluate = (part: Term, operands: readonly Element[]): Expression => {
    if ('buffer' in part) return operands[views.findIndex(isLike(part))];
    if ('constant' in part) return literal(origin(target).array.type, part.constant);
    return binary(part.operator, evaluate(part.left, operands), evaluate(part.right, operands));
  };
  const nest = {
    dimensions: dimensionsOf(extents, [target, ...views]),
    target: origin(target),
    operands: views.map(origin),
    accumulate,
    value: (operands: readonly Element[]) => evaluate(term, operands),
  };
  return nestLoops(nest, scope.spare);
}

function windowLoops(window: Window, { arrayOf, pass, spare }: Scope): Statement[] {
  const { kind, extents, source, target, accumulate, mode, wholeExtent } = window;
  const width = extents[mode];
  const at = ({ buffer }: View, position: Expression | number): Element =>
    element(arrayOf(buffer), times(position, buffer.strides[mode]));
  const limited = (views: readonly View[], limit?: Expression): Dimension[] =>
    dimensionsOf(extents, views).map((dimension, n) =>
      n === mode ? { ...dimension, limit } : dimension,
    );
  const [start, filled] = [times(pass, width), variable('filled')];
  const isPadded = window.passes * width > wholeExtent;
  const copy = {
    dimensions: limited([target, source], isPadded ? filled : undefined),
    target: at(target, kind === 'insert' ? start : 0),
    operands: [at(source, kind === 'slice' ? start : 0)],
    accumulate,
    value: ([value]: readonly Element[]) => value,
  };
  if (!isPadded || width === 0) return nestLoops(copy, spare);
  return [
    declare(filled, most(least(minus(wholeExtent, start), width), 0)),
    ...nestLoops(copy, spare),
    ...(kind === 'slice'
      ? zeroLoops(at(target, filled), limited([target], minus(width, filled)), spare)
      : []),
  ];
}
