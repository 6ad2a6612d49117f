// The local steps of one simulated rank.
import { match, P } from 'ts-pattern';
import { matrixGroups, product, summedIndices } from '../layout.js';
import type { Contraction, DistributedTensor, Elementwise, Formula, Indexed } from '../program.js';
import { type Block, type Cursor, forEachRow } from './blocks.js';

/** The blocks that one rank holds. */
export type Holdings = (tensor: DistributedTensor) => Block;

function localExtent(index: number, operands: readonly Indexed[], blockOf: Holdings): number {
  const [{ tensor, indices }] = operands.filter((operand) => operand.indices.includes(index));
  return blockOf(tensor).extents[indices.indexOf(index)];
}

/** Yields after each column of the product, since one contraction can take minutes. */
export function* contract(step: Contraction, blockOf: Holdings): Generator<void> {
  const { left, right, target, coefficient } = step;
  const { rows, columns, summed, batch } = matrixGroups(left, right, target);
  const [m, n, k, count] = [rows, columns, summed, batch].map((group) =>
    product(group.map((index) => localExtent(index, [left, right], blockOf))),
  );
  const [a, b, c] = [left, right, target].map(({ tensor }) => blockOf(tensor).data);
  if (!step.accumulate) c.fill(0);
  const columnsPerYield = Math.ceil(2 ** 20 / Math.max(1, m * k));
  for (let column = 0; column < n * count; column++) {
    const matrix = Math.floor(column / n);
    addProduct(m, k, coefficient, a, matrix * m * k, b, column * k, c, column * m);
    if ((column + 1) % columnsPerYield === 0) yield;
  }
}

/** y += alpha A x for a column-major A, four columns at a time to spare loads and stores of y. */
function addProduct(
  m: number,
  k: number,
  alpha: number,
  a: Float64Array,
  aStart: number,
  x: Float64Array,
  xStart: number,
  y: Float64Array,
  yStart: number,
): void {
  let p = 0;
  for (; p + 4 <= k; p += 4) {
    const x0 = alpha * x[xStart + p];
    const x1 = alpha * x[xStart + p + 1];
    const x2 = alpha * x[xStart + p + 2];
    const x3 = alpha * x[xStart + p + 3];
    for (let i = 0, at = aStart + p * m; i < m; i++, at++)
      y[yStart + i] += a[at] * x0 + a[at + m] * x1 + a[at + 2 * m] * x2 + a[at + 3 * m] * x3;
  }
  for (; p < k; p++) {
    const x0 = alpha * x[xStart + p];
    for (let i = 0, at = aStart + p * m; i < m; i++, at++) y[yStart + i] += a[at] * x0;
  }
}

function cursorOver(loops: readonly number[], { indices }: Indexed, block: Block): Cursor {
  const strides = loops.map(() => 0);
  let offset = 0;
  indices.forEach((index, mode) => {
    const first = indices.indexOf(index);
    // A later mode of a diagonal is whole, so it is addressed by the global index.
    if (first !== mode) offset += block.shifts[first] * block.strides[mode];
    strides[loops.indexOf(index)] +=
      (first === mode ? 1 : block.periods[first]) * block.strides[mode];
  });
  return { data: block.data, offset, strides };
}

type Evaluator = (values: Float64Array) => number;

/** Closures, not `new Function`, which a page's content security policy may forbid. */
const evaluator = (formula: Formula): Evaluator =>
  match(formula)
    .returnType<Evaluator>()
    .with({ constant: P.select() }, (constant) => () => constant)
    .with({ operand: P.select() }, (operand) => (values) => values[operand])
    .with({ operator: P._ }, ({ operator, left, right }) => {
      const [a, b] = [evaluator(left), evaluator(right)];
      return match(operator)
        .returnType<Evaluator>()
        .with('+', () => (values) => a(values) + b(values))
        .with('-', () => (values) => a(values) - b(values))
        .with('*', () => (values) => a(values) * b(values))
        .with('/', () => (values) => a(values) / b(values))
        .exhaustive();
    })
    .exhaustive();

/** Prepares an element-wise step once, for all ranks. */
export function elementwise({ formula, operands, target }: Elementwise): (of: Holdings) => void {
  const summed = summedIndices(operands, target);
  const loops = [...target.indices, ...summed];
  const evaluate = evaluator(formula);
  const values = new Float64Array(operands.length);
  const isSum = summed.length > 0;

  return (blockOf) => {
    const all = [...operands, target];
    const extents = loops.map((index) => localExtent(index, all, blockOf));
    const cursors = all.map((indexed) => cursorOver(loops, indexed, blockOf(indexed.tensor)));
    const result = cursors[operands.length];
    if (isSum) result.data.fill(0);
    forEachRow(extents, cursors, (length, strides) => {
      for (let i = 0; i < length; i++) {
        for (let n = 0; n < values.length; n++)
          values[n] = cursors[n].data[cursors[n].offset + i * strides[n]];
        const at = result.offset + i * strides[values.length];
        result.data[at] = isSum ? result.data[at] + evaluate(values) : evaluate(values);
      }
    });
  };
}
