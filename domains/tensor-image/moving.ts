// conv(Σₖ A[i,k] B[k,j], u ⊗ v) = Σₖ conv(A, u)[i,k] conv(B, v)[k,j]
//
// Every boundary is linear and acts on each axis alone, so the border stays as it is. The identity
// takes common factors out of the mask's sum, which worsens no error bound.
import { product } from '../../emit/distributed/layout.js';
import type { Mask } from '../image/pipeline.js';
import { factorMask, offsetsOf } from '../image/search/masks.js';
import type { Addend, Equation, Factor, Index, Operand, Reference } from '../tensor/equations.js';
import { append } from '../tensor/memo.js';
import type { Filter } from '../tensor/syntax/tree.js';
import { imageShape } from './pipeline.js';
import type { Computation, Value, Values } from './values.js';

/** In the place of a factor, for the axes that none has. */
const BROADCAST = -1;

/**
 * @param replaced The operand of the convolution, and what its `equation` replaces in turn.
 * @param expands Whether the mask may go to each addend of a sum, which is multiplying out.
 */
export function moveMask(
  values: Values,
  name: string,
  { mask, boundary }: Filter,
  equation: Equation,
  replaced: readonly Value[],
  expands: boolean,
): Computation | undefined {
  const { sum, extents } = equation;
  const frame = sum.indices;
  if (sum.addends.length > 1 && !expands) return undefined;

  function convolved(operand: Operand, part: Mask): Reference | undefined {
    const indices = [...new Set(operand.indices)];
    const shape = indices.map((index) => extents[index]);
    const own = transposed(part, frame, indices);
    if (!imageShape(shape, own) || (boundary === 'zero' && !readsEverywhere(own, shape)))
      return undefined;
    const source = isWhole(operand) ? operand : values.apart(equation, operand, indices, replaced);
    const { name } = values.convolved(values.named(source.name), { mask: own, boundary }, replaced);
    return { kind: 'reference', name, indices };
  }

  function moved(addend: Addend): Addend | undefined {
    const groups = axesByFactor(mask, frame, addend.factors);
    if (!groups) return undefined;
    let [{ coefficient }, rest] = [addend, mask];
    const factors = [...addend.factors];
    for (const [count, [at, axes]] of [...groups].entries()) {
      const parts =
        count === groups.size - 1 ? { part: rest, rest } : factorMask(rest, axes, 'f64');
      if (!parts) return undefined;
      rest = parts.rest;
      if (at === BROADCAST) {
        // What is the same along an axis is only scaled, unless there are zeros beyond its ends.
        if (boundary === 'zero' || !parts.part.weights.some(Boolean)) return undefined;
        coefficient *= parts.part.weights.reduce((a, b) => a + b);
        continue;
      }
      const operand = convolved(factors[at].operand, parts.part);
      if (!operand) return undefined;
      factors[at] = { operand, divides: false };
    }
    return Number.isFinite(coefficient) ? { coefficient, factors } : undefined;
  }

  const addends = sum.addends.map(moved);
  if (!addends.every((it) => it !== undefined)) return undefined;
  const { indexNames } = equation;
  return values.computation({ name, sum: { ...sum, addends }, indexNames, extents }, replaced);
}

const isWhole = (operand: Operand): operand is Reference =>
  operand.kind === 'reference' && new Set(operand.indices).size === operand.indices.length;

/** Nothing, if the addend is not linear in one factor along each axis that the mask spans. */
function axesByFactor(
  { shape, weights }: Mask,
  frame: readonly Index[],
  factors: readonly Factor[],
): Map<number, number[]> | undefined {
  const [first] = factors;
  // A function or a diagonal that stands alone would only get another name, again and again.
  const isOpaque = factors.length === 1 && first.operand.kind !== 'sum' && !isWhole(first.operand);
  if (isOpaque || weights.length === 1 || !weights.some(Boolean)) return undefined;
  const groups = new Map<number, number[]>();
  for (const [axis, index] of frame.entries()) {
    if (shape[axis] === 1) continue;
    const holders = factors.filter(({ operand }) => operand.indices.includes(index));
    if (holders.length > 1 || holders[0]?.divides) return undefined;
    append(groups, holders.length > 0 ? factors.indexOf(holders[0]) : BROADCAST, axis);
  }
  return groups;
}

/** A mask over the indices `from`, as one over those `to`, among which are all that it spans. */
function transposed({ shape, weights }: Mask, from: readonly Index[], to: readonly Index[]): Mask {
  const axes = to.map((index) => from.indexOf(index));
  const strides = axes.map((axis) => product(shape.slice(axis + 1)));
  const sides = axes.map((axis) => shape[axis] ?? 1);
  const centre = (weights.length - 1) / 2;
  return {
    shape: sides,
    weights: offsetsOf({ shape: sides, weights }).map(
      (offset) => weights[offset.reduce((at, step, mode) => at + step * strides[mode], centre)],
    ),
  };
}

/**
 * Whether every point is sure to have a weight other than 0 within the array. One that has none is
 * 0 whatever the factors hold, and a product with that 0 could be NaN.
 */
function readsEverywhere(mask: Mask, shape: readonly number[]): boolean {
  const { weights } = mask;
  return offsetsOf(mask).some(
    (offset, at) =>
      weights[at] !== 0 &&
      weights[weights.length - 1 - at] !== 0 &&
      offset.filter(Boolean).length <= 1 &&
      offset.every((step, axis) => 2 * Math.abs(step) <= shape[axis]),
  );
}
