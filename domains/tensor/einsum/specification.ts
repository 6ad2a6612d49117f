// A network as one tensor equation: result[...] = operand0[...] * operand1[...] * ...
import { InputError } from '../../../src/errors.js';
import {
  defineTensors,
  type TensorSpecification,
  tensor,
  type TensorExpression,
} from '../syntax/index.js';
import { EXTENT_RULE, isExtent, LIMITS } from '../syntax/limits.js';
import {
  bindNetwork,
  checkShape,
  type Network,
  printShape,
  type Shape,
  shapeOf,
} from './network.js';
import type { EinsumList } from './subscripts.js';

export const RESULT = 'result';
export const operandName = (position: number): string => `operand${position}`;

/**
 * The equation that NumPy's subscripts stand for, to be given to `optimizeTensors`. Its inputs are
 * `operand0`, `operand1`, ..., with these shapes, and its output is `result`. Where the subscripts are
 * lists of integers, `result` may give those of the output.
 *
 * @example
 * const chain = einsumSpecification('ij,jk,kl->il', [[100, 5], [5, 100], [100, 5]]);
 * await optimizeTensors(chain, { cost: 'multiplications' });
 */
export function einsumSpecification(
  subscripts: string | readonly EinsumList[],
  shapes: readonly Shape[],
  result?: EinsumList,
): TensorSpecification {
  const isText = typeof subscripts === 'string';
  if (!isText && !(Array.isArray(subscripts) && subscripts.length > 0))
    throw new InputError(
      "einsum: the first argument must be subscripts such as 'ij,jk->ik' or [[0, 1], [1, 2]]",
    );
  if (isText && result !== undefined)
    throw new InputError('einsum: subscripts that are text give their result after "->"');
  if (!Array.isArray(shapes))
    throw new InputError('einsum: the shapes must be an array, with one shape for each operand');
  shapes.forEach(checkShape);
  return specificationOf(
    bindNetwork(isText ? subscripts : { operands: subscripts, result }, shapes),
  );
}

export function specificationOf(network: Network): TensorSpecification {
  checkLimits(network);
  const product = network.operands
    .map((indices, n): TensorExpression => tensor(operandName(n))(...indices))
    .reduce((left, right) => left.times(right));
  return defineTensors({
    ranges: Object.fromEntries(
      [...network.extents].map(([index, extent]) => [index, { extent, indices: [index] }]),
    ),
    equations: [tensor(RESULT)(...network.result).assign(product)],
  });
}

/** The front end would refuse these too, but in the words of the `.tensor` format. */
function checkLimits(network: Network): void {
  const { operands, result } = network;
  const demand = (subject: string, count: number, things: string, limit: number): void => {
    if (count > limit)
      throw new InputError(
        `einsum: ${subject} has ${count} ${things}, and the limit is ${limit}. Split it into several calls, or merge modes`,
      );
  };
  demand('the product', operands.length, 'operands', LIMITS.factorsInProduct);
  operands.forEach((indices, n) => {
    demand(`operand ${n}`, indices.length, 'modes', LIMITS.order);
    const shape = shapeOf(network, indices);
    if (!shape.every(isExtent))
      throw new InputError(
        `einsum: to be planned, each extent must be ${EXTENT_RULE}, but operand ${n} has shape ${printShape(shape)}`,
      );
  });
  demand('the result', result.length, 'modes', LIMITS.order);
}
