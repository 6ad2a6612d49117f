// Shares out a sum whose target is too small to be shared out: each thread adds into a copy of its
// own, and the copies are then added in a fixed order.
import {
  assign,
  declare,
  element,
  least,
  literal,
  loops,
  plus,
  quotient,
  times,
  variable,
} from '../../loops/build.js';
import type {
  ArrayVariable,
  Element,
  ElementType,
  Expression,
  Statement,
} from '../../loops/program.js';

/** Storage that one kernel may use as it likes. It counts what the kernel takes. */
export class Spare {
  readonly array: ArrayVariable;
  taken = 0;

  constructor(
    type: ElementType,
    readonly length: number,
  ) {
    this.array = { kind: 'array', name: 'partial', type, writable: true };
  }
}

const MOST_COPIES = 64;
/** Elements between copies, which keep threads off each other's cache lines. */
const PADDING = 16;
const BLOCK = 2048;
const PARALLEL_LENGTH = 2 ** 15;

/**
 * A parallel loop that deals the units from 0 to `units` evenly to at most `mostParts` threads.
 * @param share The work on the units from `first` up to below `last`.
 */
export function dealOut(
  units: number,
  mostParts: number,
  share: (first: Expression, last: Expression, part: Expression) => Statement[],
): { statements: Statement[]; parts: Expression } {
  const [parts, part, first, last] = ['parts', 'part', 'first', 'last'].map((name) =>
    variable(name),
  );
  const statements = [
    declare(parts, least({ kind: 'threads' }, Math.min(units, mostParts))),
    ...loops(
      [{ counter: part, end: parts, schedule: 'parallel' }],
      [
        declare(first, quotient(times(part, units), parts)),
        declare(last, quotient(times(plus(part, 1), units), parts)),
        ...share(first, last, part),
      ],
    ),
  ];
  return { statements, parts };
}

export interface SharedSum {
  readonly target: ArrayVariable;
  readonly length: number;
  readonly accumulate: boolean;
  readonly units: number;
  /** Adds the units from `first` up to below `last` to a copy of the target. */
  add(first: Expression, last: Expression, copy: Element): Statement[];
}

/** Nothing, if there is no room for two copies. */
export function withPrivateSums(sum: SharedSum, spare: Spare): Statement[] | undefined {
  const { target, length, accumulate, units } = sum;
  const stride = length + PADDING;
  const copies = Math.min(MOST_COPIES, units, Math.floor(spare.length / stride));
  if (copies < 2) return undefined;
  spare.taken = copies * stride;

  const [i, block, copy] = ['i', 'block', 'copy'].map((name) => variable(name));
  const zero = literal(target.type, 0);
  const inCopy = (n: Expression): Element => element(spare.array, plus(times(n, stride), i));
  const { statements, parts } = dealOut(units, copies, (first, last, part) => [
    ...loops([{ counter: i, end: length, schedule: 'vector' }], [assign(inCopy(part), '=', zero)]),
    ...sum.add(first, last, element(spare.array, times(part, stride))),
  ]);
  const inBlock = {
    counter: i,
    start: block,
    end: least(plus(block, BLOCK), length),
    schedule: 'vector',
  } as const;
  const schedule = length < PARALLEL_LENGTH ? 'serial' : 'parallel';
  return [
    ...statements,
    ...loops(
      [{ counter: block, end: length, step: BLOCK, schedule }],
      [
        ...(accumulate ? [] : loops([inBlock], [assign(element(target, i), '=', zero)])),
        ...loops(
          [{ counter: copy, end: parts }, inBlock],
          [assign(element(target, i), '+=', inCopy(copy))],
        ),
      ],
    ),
  ];
}
