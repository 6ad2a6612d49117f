// What all parts of the lowering share: the variant in hand, and its loops over a block of events.
import { code, type Operand, type Value } from '../../../emit/loops/index.js';
import type { Code, Model } from '../variant.js';

export interface Context extends Model, Code {
  /** From one dimension of a block to the next. */
  readonly stride: number;
  /** How many passes of a vector loop a processor runs at once. */
  readonly lanes?: number;
  /** On a GPU the lanes are threads, which keep their events through the loops inside. */
  readonly onDevice: boolean;
}

export const square = (value: Value): Value => value.times(value);

export const range = (count: number): number[] => Array.from({ length: count }, (_, n) => n);

type Body = (counter: Value) => void;

export const inLanes = ({ lanes }: Context, name: string, end: Operand, body: Body): void =>
  code.vector(name, { end, lanes }, body);

/** A lane for each event of a block. */
export const eachEvent = (context: Context, body: Body): void =>
  inLanes(context, 'event', context.block, body);

/** Each event of a block meets the rows in order. */
export const sweep = (
  context: Context,
  name: string,
  rows: Operand,
  body: (row: Value, event: Value) => void,
): void =>
  context.onDevice
    ? eachEvent(context, (event) => code.for(name, rows, (row) => body(row, event)))
    : code.for(name, rows, (row) => eachEvent(context, (event) => body(row, event)));
