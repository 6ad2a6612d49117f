// On one process a program may have its inputs and outputs in natural order or in C order, and each
// target wants one of the two. Orders never change a program's values.
import { hasNaturalOrder } from '../layout.js';
import type { DistributedProgram, DistributedTensor, Indexed, Step } from '../program.js';

/** The same program with every tensor's storage order reversed. Partial modes stay last. */
export function mirrored(program: DistributedProgram): DistributedProgram {
  const firstPartial = new Map<DistributedTensor, number>();
  const note = (tensor: DistributedTensor, mode: number): unknown =>
    firstPartial.set(tensor, Math.min(mode, firstPartial.get(tensor) ?? mode));
  for (const step of program.steps) {
    if (step.op === 'contract' || step.op === 'elementwise')
      note(step.target.tensor, step.target.indices.length);
    if (step.op === 'reduceScatter' || step.op === 'allReduce')
      note(step.source, step.target.shape.length);
  }
  for (const parameter of [...program.inputs, ...program.outputs]) firstPartial.delete(parameter);

  const images = new Map<DistributedTensor, DistributedTensor>();
  const tensor = (original: DistributedTensor): DistributedTensor => {
    const { order } = original;
    const cut = firstPartial.get(original) ?? order.length;
    const image = images.get(original) ?? {
      ...original,
      order: [...order.slice(0, cut).reverse(), ...order.slice(cut)],
    };
    images.set(original, image);
    return image;
  };
  const indexed = (operand: Indexed): Indexed => ({ ...operand, tensor: tensor(operand.tensor) });
  const step = (original: Step): Step => {
    const frees = original.frees.map(tensor);
    if (original.op === 'allocate') return { ...original, frees, target: tensor(original.target) };
    if (original.op === 'contract') {
      const [left, right, target] = [original.left, original.right, original.target].map(indexed);
      return { ...original, frees, left, right, target };
    }
    if (original.op === 'elementwise') {
      const operands = original.operands.map(indexed);
      return { ...original, frees, operands, target: indexed(original.target) };
    }
    return { ...original, frees, source: tensor(original.source), target: tensor(original.target) };
  };
  return {
    ...program,
    inputs: program.inputs.map(tensor),
    outputs: program.outputs.map(tensor),
    constants: program.constants?.map(tensor),
    steps: program.steps.map(step),
  };
}

const boundary = ({ inputs, outputs }: DistributedProgram): DistributedTensor[] => [
  ...inputs,
  ...outputs,
];

export const withNaturalBoundary = (program: DistributedProgram): DistributedProgram =>
  boundary(program).every(hasNaturalOrder) ? program : mirrored(program);

export const withCOrderBoundary = (program: DistributedProgram): DistributedProgram =>
  boundary(program).some((tensor) => tensor.order.length > 1 && hasNaturalOrder(tensor))
    ? mirrored(program)
    : program;
