// How the entries read their sizes, and how a task finds its share of the blocks.
import {
  convert,
  declare,
  element,
  type Index,
  least,
  minus,
  plus,
  quotient,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Expression,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { type Size, SIZES } from '../layout.js';
import { at, call, type Context, each, readable, scratch, writable } from './context.js';

/** The kernels that work on one block. */
export interface Steps {
  readonly load: Procedure;
  readonly densities: Procedure;
  readonly normalize: Procedure;
}

export interface Sizes extends Readonly<Record<Size, Variable>> {
  readonly array: ArrayVariable;
  readonly blocks: Variable;
  /** Declares the number of events, that of blocks, and these. */
  read(...names: Size[]): Statement[];
}

export function sizesOf({ block }: Context): Sizes {
  const array = readable('sizes', 'f64');
  const sizes = Object.fromEntries(
    SIZES.map((name) => [name, variable(name === 'events' ? 'event_count' : name)]),
  ) as Record<Size, Variable>;
  const blocks = variable('blocks');
  const load = (name: Size): Statement =>
    declare(sizes[name], convert('index', element(array, SIZES.indexOf(name))));
  return {
    ...sizes,
    array,
    blocks,
    read: (...names) => [
      ...['events' as const, ...names].map(load),
      declare(blocks, quotient(plus(sizes.events, block - 1), block)),
    ],
  };
}

/** The start and the end of one of the even parts of `count` things. */
export const share = (count: Index, part: Index, parts: Index): [Expression, Expression] => [
  quotient(times(count, part), parts),
  quotient(times(count, plus(part, 1)), parts),
];

/** The events of a block, which only in the last are fewer than it holds. */
export const countIn = ({ block }: Context, sizes: Sizes, number: Index): Expression =>
  least(block, minus(sizes.events, times(number, block)));

export interface Loaded {
  readonly number: Variable;
  readonly count: Variable;
  readonly x: ArrayVariable;
}

/** Loads the blocks of a range one after another. */
export function eachBlock(
  context: Context,
  { load, sizes, events }: { load: Procedure; sizes: Sizes; events: ArrayVariable },
  [start, end]: readonly Expression[],
  body: (block: Loaded) => readonly Statement[],
): Statement[] {
  const { type, dimensions, stride, block } = context;
  const [x, count] = [writable('x', type), variable('count')];
  const [first, last] = [variable('first_block'), variable('end_block')];
  return [
    scratch(x, dimensions * stride),
    declare(first, start),
    declare(last, end),
    ...each('block', first, last, (number) => [
      declare(count, countIn(context, sizes, number)),
      call(load, count, at(events, number, block * dimensions, 0), x),
      ...body({ number, count, x }),
    ]),
  ];
}
