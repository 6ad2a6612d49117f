// The cost model of the DxTer paper, in floating-point operations.
import { match } from 'ts-pattern';
import { product } from '../../../emit/distributed/layout.js';
import type { CostModel } from '../cost.js';
import { operationCount, type Arithmetic } from '../values.js';

// In units of one floating-point operation: a message, an element sent, an element moved in memory.
const ALPHA = 120_000;
const BETA = 100;
const GAMMA = 1;
const PSI = 0.25;

/** DxTer's model, with its flaws, so that costs compare with the original's. */
export const dxter: CostModel = {
  transfer(op, p) {
    const rounds = ALPHA * Math.ceil(Math.log2(p));
    const tariff = match(op)
      .with('allGather', () => ({
        fixed: rounds,
        perElement: (BETA * (p - 1)) / p + PSI * (1 + 1 / p),
      }))
      .with('permutation', () => ({ fixed: ALPHA, perElement: BETA + 2 * PSI }))
      .with('allToAll', () => ({
        fixed: ALPHA * (p - 1),
        perElement: (BETA * (p - 1)) / p + 2 * PSI,
      }))
      .with('localRedistribute', 'transpose', () => ({ fixed: 0, perElement: PSI }))
      .with('reduceScatter', () => ({
        fixed: rounds,
        perElement: (BETA + GAMMA) * (p - 1) + PSI * (p + 1),
      }))
      .with('allReduce', () => ({ fixed: rounds, perElement: ((2 * BETA + GAMMA) * (p - 1)) / p }))
      .exhaustive();
    return { ...tariff, perSource: 0 };
  },
  kernel(kernel, inPlace) {
    const operations =
      kernel.kind === 'contract'
        ? 2
        : (routineCost(kernel, inPlace) ?? operationCount(kernel, inPlace));
    return (extents) => GAMMA * operations * product(extents);
  },
  allocation: 1,
};

/** DxTer's fixed price for each of its sums, or nothing for a step that it lacks. */
function routineCost(kernel: Arithmetic, inPlace: boolean): number | undefined {
  const { monomials, operands, order, extents, landsProduct } = kernel;
  const isSumOfTensors =
    !kernel.formula &&
    extents.length === order &&
    monomials.every(({ factors }) => factors.length === 1 && !factors[0].divides) &&
    operands.every(({ indices }) => indices.length === order && new Set(indices).size === order);
  if (!isSumOfTensors) return undefined;
  const transposed = monomials.filter(({ factors }) =>
    operands[factors[0].operand].indices.some((index, mode) => index !== mode),
  );
  if (inPlace)
    return monomials[0].coefficient === 1 && transposed.length === 0 && !landsProduct ? 1 : 2;
  return match([monomials.length, transposed.length])
    .with([1, 0], [1, 1], () => 1) // copy or scale
    .with([2, 1], () => 2) // a X + b π(X')
    .with([2, 0], () => 4) // a X + b Y
    .with([3, 1], () => (transposed[0].coefficient === 1 ? 4 : undefined)) // a X + b Y + π(X')
    .otherwise(() => undefined);
}
