// The local steps of one simulated rank.
import { match, P } from 'ts-pattern';
import { FUNCTIONS, IDENTITIES } from '../formula.js';
import { product, summedIndices } from '../layout.js';
import { mappingOf } from '../matrix-product.js';
import type { Contraction, DistributedTensor, Elementwise, Formula, Indexed } from '../program.js';
import { type Block, type Cursor, forEachRow } from './blocks.js';

/** The blocks that one rank holds. */
export type Holdings = (tensor: DistributedTensor) => Block;

/** By index. The first mode of a diagonal has the index's tuple. */
function localExtents(operands: readonly Indexed[], blockOf: Holdings): number[] {
  const extents: number[] = [];
  for (const { tensor, indices } of operands)
    indices.forEach((index, mode) => (extents[index] ??= blockOf(tensor).extents[mode]));
  return extents;
}

/** Yields after every million products or so, since one contraction can take minutes. */
export function* contract(step: Contraction, blockOf: Holdings): Generator<void> {
  const { left, right, target, coefficient } = step;
  const extents = localExtents([left, right], blockOf);
  if (!step.accumulate) blockOf(target.tensor).data.fill(0);
  if (extents.includes(0)) return;

  const { swapped, rows, columns, summed, loops } = mappingOf(step, extents);
  const runs = [rows, summed, columns, ...loops.map((index) => [index])];
  const [m, k, ...outer] = runs.map((run) => product(run.map((index) => extents[index])));
  const cursors = (swapped ? [right, left, target] : [left, right, target]).map(
    ({ tensor, indices }): Cursor => {
      const { data, strides } = blockOf(tensor);
      return { data, offset: 0, strides: runs.map(([i]) => strides[indices.indexOf(i)] ?? 0) };
    },
  );
  const [a, b, c] = cursors;
  const addProduct = a.strides[0] === 1 ? addColumns : addDots;
  const columnsPerYield = Math.ceil(2 ** 20 / (m * k));
  const positions = outer.map(() => 0);
  for (let column = product(outer); column > 0; column--) {
    addProduct(m, k, coefficient, a, b, c);
    if (column % columnsPerYield === 0) yield;
    for (let loop = 0; loop < outer.length; loop++) {
      const steps = positions[loop] + 1 < outer[loop] ? 1 : -positions[loop];
      positions[loop] += steps;
      for (const cursor of cursors) cursor.offset += steps * cursor.strides[loop + 2];
      if (steps === 1) break;
    }
  }
}

/** y += alpha A x for a column-major A, four columns at a time to spare loads and stores of y. */
function addColumns(m: number, k: number, alpha: number, A: Cursor, X: Cursor, Y: Cursor): void {
  const [a, x, y, first] = [A.data, X.data, Y.data, Y.offset];
  const [across, step] = [A.strides[1], X.strides[1]];
  let p = 0;
  for (; p + 4 <= k; p += 4) {
    const x0 = alpha * x[X.offset + p * step];
    const x1 = alpha * x[X.offset + (p + 1) * step];
    const x2 = alpha * x[X.offset + (p + 2) * step];
    const x3 = alpha * x[X.offset + (p + 3) * step];
    for (let i = 0, at = A.offset + p * across; i < m; i++, at++)
      y[first + i] +=
        a[at] * x0 + a[at + across] * x1 + a[at + 2 * across] * x2 + a[at + 3 * across] * x3;
  }
  for (; p < k; p++) {
    const x0 = alpha * x[X.offset + p * step];
    for (let i = 0, at = A.offset + p * across; i < m; i++, at++) y[first + i] += a[at] * x0;
  }
}

/** The same for any other A, a row at a time. */
function addDots(m: number, k: number, alpha: number, A: Cursor, X: Cursor, Y: Cursor): void {
  const [a, x, across, step] = [A.data, X.data, A.strides[1], X.strides[1]];
  for (let i = 0; i < m; i++) {
    let dot = 0;
    let at = A.offset + i * A.strides[0];
    for (let p = 0, from = X.offset; p < k; p++, at += across, from += step) dot += a[at] * x[from];
    Y.data[Y.offset + i] += alpha * dot;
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
export const evaluator = (formula: Formula, passes: readonly number[] = []): Evaluator =>
  match(formula)
    .returnType<Evaluator>()
    .with({ constant: P.select() }, (constant) => () => constant)
    .with({ operand: P.select() }, (operand) => (values) => values[operand])
    .with({ pass: P.select() }, (depth) => () => passes[depth])
    .with({ apply: P._ }, ({ apply, to }) => {
      const own: (a: number, b: number) => number = FUNCTIONS[apply];
      const [a, b = (): number => 0] = to.map((part) => evaluator(part, passes));
      return (values) => own(a(values), b(values));
    })
    .with({ operator: P._ }, ({ operator, left, right }) => {
      const [a, b] = [evaluator(left, passes), evaluator(right, passes)];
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
export function elementwise(step: Elementwise, passes: readonly number[]): (of: Holdings) => void {
  const { formula, operands, target, extreme } = step;
  const summed = summedIndices(operands, target);
  const loops = [...target.indices, ...summed];
  const evaluate = evaluator(formula, passes);
  const fold = extreme ? FUNCTIONS[extreme] : (a: number, b: number): number => a + b;
  const values = new Float64Array(operands.length);
  const isSum = summed.length > 0;

  return (blockOf) => {
    const all = [...operands, target];
    const local = localExtents(all, blockOf);
    const extents = loops.map((index) => local[index]);
    const cursors = all.map((indexed) => cursorOver(loops, indexed, blockOf(indexed.tensor)));
    const result = cursors[operands.length];
    if (isSum) result.data.fill(extreme ? IDENTITIES[extreme] : 0);
    forEachRow(extents, cursors, (length, strides) => {
      for (let i = 0; i < length; i++) {
        for (let n = 0; n < values.length; n++)
          values[n] = cursors[n].data[cursors[n].offset + i * strides[n]];
        const at = result.offset + i * strides[values.length];
        result.data[at] = isSum ? fold(result.data[at], evaluate(values)) : evaluate(values);
      }
    });
  };
}
