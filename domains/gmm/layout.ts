// Where things lie in the arrays that JavaScript and the compiled code share.
import { BYTES } from '../../emit/loops/program.js';
import { match } from 'ts-pattern';
import {
  type Model,
  type Moments,
  type Problem,
  roundUp,
  tasksOf,
  type Variant,
} from './variant.js';

/** The entries of the array of sizes that every call takes. */
export const SIZES = [
  'events',
  'components',
  'event_parts',
  'component_parts',
  'cell_parts',
  'slab',
] as const;

export const triangle = (side: number): number => (side * (side + 1)) / 2;

/**
 * One component's parameters. The log of its weighted density at x is
 * `constant - |factor (x - mean) + bias|²`, where the bias makes up for the rounding of the mean.
 * A full factor is a lower triangle, stored as a square by rows.
 */
type ParameterLayout = Readonly<Record<'constant' | 'mean' | 'bias' | 'factor' | 'length', number>>;

export const parameterLayout = ({ dimensions, covariance }: Model): ParameterLayout => ({
  constant: 0,
  mean: 1,
  bias: 1 + dimensions,
  factor: 1 + 2 * dimensions,
  length: 1 + 2 * dimensions + (covariance === 'full' ? dimensions ** 2 : dimensions),
});

/**
 * One component's moments: the sums of r y yᵀ over the events, where r is the responsibility and y is
 * x - centre with a 1 appended. So the last row holds the first moments, and then the sum of r.
 */
export interface MomentLayout {
  readonly length: number;
  /** The cells of one tile, with its padding. */
  readonly tile: number;
  /** Needs column <= row. A diagonal model has only the diagonal and the last row. */
  cellOf(row: number, column: number): number;
}

export function momentLayout({ dimensions, covariance }: Model, moments: Moments): MomentLayout {
  const rows = dimensions + 1;
  if (covariance === 'diagonal') {
    const { side, lanes } = moments.kind === 'tiles' ? moments : { side: 1, lanes: 1 };
    const tile = roundUp(2 * side, lanes);
    return {
      length: Math.ceil(rows / side) * tile,
      tile,
      cellOf: (row, column) =>
        Math.floor(column / side) * tile + 2 * (column % side) + (row === column ? 1 : 0),
    };
  }
  return match<Moments, MomentLayout>(moments)
    .with({ kind: 'cells' }, () => ({
      length: triangle(rows),
      tile: 1,
      cellOf: (row, column) => triangle(row) + column,
    }))
    .with({ kind: 'tiles' }, ({ side, lanes }) => {
      const tile = roundUp(side * side, lanes);
      const [outer, inner] = [(at: number) => Math.floor(at / side), (at: number) => at % side];
      return {
        length: triangle(Math.ceil(rows / side)) * tile,
        tile,
        cellOf: (row, column) =>
          (triangle(outer(row)) + outer(column)) * tile + inner(row) * side + inner(column),
      };
    })
    .with({ kind: 'gemm' }, () => ({
      length: rows * rows,
      tile: 1,
      cellOf: (row, column) => row * rows + column,
    }))
    .exhaustive();
}

/** The bytes of responsibilities that are stored, unless that leaves a part of the events no block. */
const SLAB_BYTES = { eachTask: 2 ** 20, most: 2 ** 28 };

/** The blocks whose responsibilities exist at one time. */
export function slabOf(
  { events, components, type }: Problem,
  { block, fused, spread }: Pick<Variant, 'block' | 'fused' | 'spread'>,
): number {
  if (fused) return spread.events;
  const room = Math.min(SLAB_BYTES.eachTask * tasksOf(spread), SLAB_BYTES.most);
  const fitting = Math.floor(room / (block * components * BYTES[type]));
  return Math.min(roundUp(Math.max(fitting, 1), spread.events), Math.ceil(events / block));
}
