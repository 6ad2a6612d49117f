// Numbers the passes of a loop nest, the innermost loop fastest, so that threads or blocks can take them.
import { match } from 'ts-pattern';
import { declare, minus, most, plus, quotient, remainder, times } from '../build.js';
import { namedIn } from '../inspect.js';
import type { Expression, For, Statement, Variable } from '../program.js';

export const passesOf = ({ start, end, step }: For): Expression =>
  most(quotient(plus(minus(end, start), step - 1), step), 0);

export const countOf = (nest: readonly For[]): Expression => nest.map(passesOf).reduce(times);

/** Declares the counters of the pass with this number. */
export const countersAt = (nest: readonly For[], pass: Expression): Statement[] =>
  nest.map((loop, depth) => {
    const inner = nest.slice(depth + 1);
    const passed = inner.length > 0 ? quotient(pass, atLeastOne(countOf(inner))) : pass;
    const own = depth > 0 ? remainder(passed, atLeastOne(passesOf(loop))) : passed;
    return declare(loop.counter, plus(loop.start, times(own, loop.step)));
  });

/** An empty nest never divides, but a compiler objects to a literal 0. */
const atLeastOne = (count: Expression): Expression =>
  count.kind === 'literal' ? most(count, 1) : count;

/** Whether no bound depends on a counter of the nest. */
export function isRectangular(nest: readonly For[]): boolean {
  const inBounds = namedIn(nest.flatMap(({ start, end }) => [start, end]));
  return !nest.some(({ counter }) => inBounds.has(counter));
}

/** An upper bound on the number of passes, which may be infinite. */
export const mostPasses = (nest: readonly For[]): number =>
  nest
    .map(({ start, end, step }) => Math.max(Math.ceil(span(start, end) / step), 0))
    .reduce((all, passes) => (all && passes ? all * passes : 0));

const span = (start: Expression, end: Expression): number =>
  match(end)
    .with({ kind: 'literal' }, ({ value }) =>
      start.kind === 'literal' ? value - start.value : Infinity,
    )
    .with({ operator: 'min' }, ({ left, right }) => Math.min(span(start, left), span(start, right)))
    .with({ operator: '+', right: { kind: 'literal' } }, ({ left, right }) =>
      left === start ? right.value : Infinity,
    )
    .otherwise(() => Infinity);

/** What an index gains when the counter gains 1, if that is a constant. */
export function slope(index: Expression, counter: Variable): number | undefined {
  if (index === counter) return 1;
  if (!namedIn([index]).has(counter)) return 0;
  if (index.kind !== 'binary') return undefined;
  const { operator, left, right } = index;
  const [a, b] = [slope(left, counter), slope(right, counter)];
  if (a === undefined || b === undefined) return undefined;
  if (operator === '+') return a + b;
  if (operator === '-') return a - b;
  if (operator === '*' && left.kind === 'literal') return left.value * b;
  if (operator === '*' && right.kind === 'literal') return a * right.value;
  return undefined;
}
