// Runs one primitive on the blocks that simulated ranks hold of its operands.
import { match, P } from 'ts-pattern';
import { messageElements } from '../../../emit/distributed/demands.js';
import { allocateBlocks, type Block } from '../../../emit/distributed/js/blocks.js';
import { groupsAlong, receive, reduce } from '../../../emit/distributed/js/collectives.js';
import { contract, elementwise } from '../../../emit/distributed/js/kernels.js';
import {
  groupModes,
  MOVES,
  readTensors,
  writtenTensor,
  product,
} from '../../../emit/distributed/layout.js';
import type {
  DistributedTensor,
  Formula,
  Grid,
  Operation,
} from '../../../emit/distributed/program.js';
import { validateProgram } from '../../../emit/distributed/validate.js';
import { upTo } from '../distribution.js';
import type { Kernel } from '../values.js';

/** A tensor, and the block of each rank. */
export interface Held {
  readonly tensor: DistributedTensor;
  readonly blocks: readonly Block[];
}

export function kernelOperation(
  { kind, monomials, operands, order }: Kernel,
  sources: readonly DistributedTensor[],
  result: DistributedTensor,
  { inPlace = false, swapped = false },
): Operation {
  const indexed = sources.map((tensor, at) => ({ tensor, indices: operands[at].indices }));
  const target = { tensor: result, indices: upTo(order) };
  if (kind === 'contract') {
    const [left, right] = swapped ? indexed.toReversed() : indexed;
    const { coefficient } = monomials[0];
    return { op: 'contract', coefficient, left, right, target, accumulate: inPlace };
  }
  const formula = monomials.reduce<Formula>(
    (sum, { coefficient, factors }) => ({
      operator: '+',
      left: sum,
      right: factors.reduce<Formula>(
        (left, { operand, divides }) => ({
          operator: divides ? '/' : '*',
          left,
          right: { operand },
        }),
        { constant: coefficient },
      ),
    }),
    inPlace ? { operand: indexed.length } : { constant: 0 },
  );
  return { op: 'elementwise', formula, operands: inPlace ? [...indexed, target] : indexed, target };
}

/**
 * Leaves `operands` as they are, even one that the step adds to. Throws an `InputError` if the step
 * breaks a precondition, since the simulator would often get the right numbers all the same.
 */
export function runStep(grid: Grid, operation: Operation, operands: readonly Held[]): Held {
  checkPreconditions(grid, operation);
  const tensor = writtenTensor(operation);
  const held = new Map(operands.map((operand) => [operand.tensor, operand.blocks]));
  const blocks =
    held.get(tensor)?.map((block) => ({ ...block, data: block.data.slice() })) ??
    allocateBlocks(grid, tensor);
  held.set(tensor, blocks);
  const blocksOf = (wanted: DistributedTensor): readonly Block[] => held.get(wanted) ?? [];
  const ranks = upTo(product(grid));
  const buffer = (step: Operation): Float64Array => new Float64Array(messageElements(grid, step));

  match(operation)
    .with({ op: P.union(...MOVES) }, (move) => {
      for (const rank of ranks)
        receive(grid, move, blocksOf(move.source), rank, blocks[rank], buffer(move));
    })
    .with({ op: P.union('reduceScatter', 'allReduce') }, (sum) => {
      for (const group of groupsAlong(grid, groupModes(sum), ranks.length))
        reduce(sum, group, blocksOf(sum.source), blocks, buffer(sum));
    })
    .with({ op: 'contract' }, (step) => {
      for (const rank of ranks) Array.from(contract(step, (wanted) => blocksOf(wanted)[rank]));
    })
    .with({ op: 'elementwise' }, (step) => {
      const apply = elementwise(step);
      for (const rank of ranks) apply((wanted) => blocksOf(wanted)[rank]);
    })
    .with({ op: P.union('allocate', 'slice', 'insert') }, () => undefined)
    .exhaustive();
  return { tensor, blocks };
}

/** Validates the least program that has the step: it fills the step's tensors, runs it, and frees them. */
function checkPreconditions(grid: Grid, operation: Operation): void {
  const tensors = [...new Set([...readTensors(operation), writtenTensor(operation)])];
  const fills = tensors.flatMap((tensor): Operation[] => [
    { op: 'allocate', target: tensor },
    {
      op: 'elementwise',
      formula: { constant: 0 },
      operands: [],
      target: { tensor, indices: upTo(tensor.shape.length) },
    },
  ]);
  const steps = [...fills, operation].map((step) => ({
    ...step,
    cost: 0,
    equation: writtenTensor(step).name,
    frees: step === operation ? tensors : [],
  }));
  validateProgram({ grid, inputs: [], outputs: [], steps });
}
