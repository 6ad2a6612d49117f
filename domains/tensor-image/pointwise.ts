// A tensor equation as arithmetic on whole images, point by point. What is more than that, such as a
// contraction, a transposition or a broadcast, becomes a value of its own and stays with the tensors.
import { equalLists } from '../../emit/distributed/layout.js';
import {
  type Addend,
  type Equation,
  type Operand,
  operandsIn,
  type Reference,
  type Sum,
} from '../tensor/equations.js';
import type { Computation, Value, Values } from './values.js';

/** A longer equation is left to the tensors, whose search does not grow with it as that of images does. */
const MOST_OPERANDS = 64;

/**
 * Each reference of the result is a scalar or has the indices of the left side, in their order.
 * There is none if nothing would be left to compute.
 */
export function pointwiseForm(
  values: Values,
  value: Value,
  equation: Equation,
): Computation | undefined {
  const { sum } = equation;
  const frame = sum.indices;
  if ([...operandsIn(sum)].length > MOST_OPERANDS) return undefined;

  const fits = ({ indices }: Operand, within: Operand): boolean =>
    indices.length === 0 ||
    (within.indices.length > 0 &&
      indices.length === frame.length &&
      frame.every((it) => indices.includes(it)));
  const made = new Set<Operand>();
  function apart(part: Operand): Reference {
    const reference = values.apart(equation, part, part.indices.length > 0 ? frame : [], [value]);
    made.add(reference);
    return reference;
  }

  function split(operand: Operand): Operand {
    if (operand.kind === 'sum') return splitSum(operand);
    if (operand.kind === 'reference')
      return operand.indices.length === 0 || equalLists(operand.indices, frame)
        ? operand
        : apart(operand);
    return !operand.extreme && operand.operands.every((it) => fits(it, operand))
      ? { ...operand, operands: operand.operands.map(split) }
      : apart(operand);
  }

  function splitSum(whole: Sum): Sum {
    const isPointwise = ({ factors }: Addend): boolean =>
      factors.every((it) => fits(it.operand, whole));
    const addends = whole.addends.map((addend): Addend => {
      if (isPointwise(addend))
        return {
          ...addend,
          factors: addend.factors.map((it) => ({ ...it, operand: split(it.operand) })),
        };
      const operand = apart({ ...whole, addends: [addend] });
      return { coefficient: 1, factors: [{ operand, divides: false }] };
    });
    return { ...whole, addends };
  }

  const result = splitSum(sum);
  const [{ coefficient, factors }, ...others] = result.addends;
  const isCopy =
    others.length === 0 && coefficient === 1 && factors.length === 1 && !factors[0].divides;
  return isCopy && made.has(factors[0].operand)
    ? undefined
    : values.computation({ ...equation, sum: result }, []);
}
