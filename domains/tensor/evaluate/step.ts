// Runs one primitive on the blocks that simulated ranks hold of its operands.
import { allocateBlocks, type Block } from '../../../emit/distributed/js/blocks.js';
import { Memory } from '../../../emit/distributed/js/memory.js';
import { execute } from '../../../emit/distributed/js/simulate.js';
import { product, tensorsOf, writtenTensor } from '../../../emit/distributed/layout.js';
import type { DistributedTensor, Grid, Operation } from '../../../emit/distributed/program.js';
import { validateProgram } from '../../../emit/distributed/validate.js';
import { upTo } from '../distribution.js';

/** A tensor, and the block of each rank. */
export interface Held {
  readonly tensor: DistributedTensor;
  readonly blocks: readonly Block[];
}

/**
 * Leaves `operands` as they are, even one that the step adds to. Throws an `InputError` if the step
 * breaks a precondition, since the simulator would often get the right numbers all the same.
 */
export function runStep(grid: Grid, operation: Operation, operands: readonly Held[]): Held {
  checkPreconditions(grid, operation);
  const tensor = writtenTensor(operation);
  const before = operands.find((operand) => operand.tensor === tensor)?.blocks;
  const blocks =
    before?.map((block) => ({ ...block, data: block.data.slice() })) ??
    allocateBlocks(grid, tensor);
  const memory = new Memory(product(grid));
  for (const held of [...operands, { tensor, blocks }]) memory.hold(held.tensor, held.blocks);
  Array.from(execute(grid, operation, [], memory));
  return { tensor, blocks };
}

/** Validates the least program that has the step: it fills the step's tensors, runs it, and frees them. */
function checkPreconditions(grid: Grid, operation: Operation): void {
  const tensors = tensorsOf(operation);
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
