// The kernels that symmetry adds: repacking, and the Gram matrix.
import { sizeOf } from '../../../emit/distributed/layout.js';
import {
  keptModes,
  packedModes,
  packedShape,
  type Refolding,
} from '../../../emit/distributed/packing.js';
import { upTo } from '../distribution.js';
import type { Order } from '../orders/index.js';
import { permuted } from '../symmetry.js';
import type { Arithmetic, Kernel } from '../values.js';

const COPY = [{ coefficient: 1, factors: [{ operand: 0, divides: false }] }];

/** The modes of the source that a pair has a part in get indices of their own, as if they were summed. */
export function repacking(refolding: Refolding): Arithmetic {
  const { shape, from, to } = refolding;
  const extents = packedShape(shape, to);
  const order = extents.length;
  const [kept, sourceShape] = [keptModes(refolding), packedShape(shape, from)];
  const indices = kept.map((mode, at) => (mode < 0 ? extents.push(sourceShape[at]) - 1 : mode));
  return {
    kind: 'repack',
    monomials: COPY,
    operands: [{ indices }],
    order,
    extents,
    indexNames: [],
    landsProduct: false,
    refolding,
    whole: upTo(extents.length).filter((index) => !kept.includes(index)),
  };
}

/**
 * The order of the modes of one side of a repacking that runs along a given order of the other's.
 * The second mode of a pair is the faster.
 */
export function orderAlong(
  { shape, from, to }: Refolding,
  side: 'from' | 'to',
  other: Order,
): Order {
  const [own, others] = (side === 'from' ? [from, to] : [to, from]).map((it) =>
    packedModes(shape, it),
  );
  const modes = other.flatMap((mode) => others[mode].modes.toReversed());
  return [...new Set(modes.map((mode) => own.findIndex((it) => it.modes.includes(mode))))];
}

/** Adds a product that was formed apart. */
export const landing = ({ order, extents, indexNames }: Arithmetic): Arithmetic => ({
  kind: 'elementwise',
  monomials: COPY,
  operands: [{ indices: upTo(order) }],
  order,
  extents: extents.slice(0, order),
  indexNames,
  landsProduct: true,
});

/** The contraction as a matrix times its own transpose, if it is one under some symmetry. */
export function gramOf(kernel: Kernel): Arithmetic | undefined {
  const { kind, operands, monomials, order, extents, indexNames } = kernel;
  const [left, right] = operands;
  if (kind !== 'contract' || left.value !== right.value) return undefined;
  const identity = { permutation: upTo(left.indices.length), sign: 1 } as const;
  const rows = left.indices.filter((index) => !right.indices.includes(index));
  const columns = right.indices.filter((index) => !left.indices.includes(index));
  const symmetry = [identity, ...right.value.symmetries].find((it) =>
    permuted(right.indices, it).every((index, mode) =>
      columns.includes(index) ? rows.includes(left.indices[mode]) : index === left.indices[mode],
    ),
  );
  const summed = upTo(extents.length).slice(order);
  if (!symmetry || sizeOf(extents, rows) === 1 || sizeOf(extents, summed) === 1) return undefined;
  return {
    kind,
    monomials: [{ ...monomials[0], coefficient: symmetry.sign * monomials[0].coefficient }],
    operands: [{ indices: left.indices }, { indices: permuted(right.indices, symmetry) }],
    order,
    extents,
    indexNames,
    landsProduct: false,
    gramRows: rows,
    whole: [...rows, ...columns],
  };
}
