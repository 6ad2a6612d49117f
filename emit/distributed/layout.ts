// The arithmetic of element-cyclic layouts, shared by the validator, the simulator and the printers.
import type { DistributedTensor, Grid, Indexed, Move, Operation, Reduction } from './program.js';

export const MOVES = [
  'allGather',
  'allToAll',
  'permutation',
  'localRedistribute',
  'transpose',
] as const;

export const product = (factors: readonly number[]): number => factors.reduce((a, b) => a * b, 1);

/** The product of the extents of some indices. */
export function sizeOf(extents: readonly number[], indices: readonly number[]): number {
  let size = 1;
  for (const index of indices) size *= extents[index];
  return size;
}

export const equalLists = (a: readonly number[], b: readonly number[]): boolean =>
  a.length === b.length && a.every((value, position) => value === b[position]);

export const ascending = (values: readonly number[]): number[] => [...values].sort((a, b) => a - b);

/** The number of processes along a tuple of grid modes: the period of a mode that has this tuple. */
export const processCount = (grid: Grid, tuple: readonly number[]): number => sizeOf(grid, tuple);

/** The extents of the largest local block, which is that of rank 0. */
const blockExtents = (grid: Grid, { shape, distribution }: DistributedTensor): number[] =>
  shape.map((extent, mode) => Math.ceil(extent / processCount(grid, distribution[mode])));

export const largestBlock = (grid: Grid, tensor: DistributedTensor): number =>
  product(blockExtents(grid, tensor));

/** By index, the extents in the largest local blocks of some operands, and 1 for one that they skip. */
export function largestExtents(grid: Grid, operands: readonly Indexed[]): number[] {
  const extents: number[] = [];
  for (const { tensor, indices } of operands) {
    const local = blockExtents(grid, tensor);
    indices.forEach((index, mode) => (extents[index] ??= local[mode]));
  }
  return Array.from(extents, (extent) => extent ?? 1);
}

export const hasNaturalOrder = ({ order }: DistributedTensor): boolean =>
  order.every((mode, position) => mode === position);

/** The indices in storage order, without partial modes. */
export const storedIndices = ({ tensor, indices }: Indexed): number[] =>
  tensor.order.filter((mode) => mode < indices.length).map((mode) => indices[mode]);

/** The indices of the operands that the target lacks. */
export const summedIndices = (operands: readonly Indexed[], target: Indexed): number[] =>
  [...new Set(operands.flatMap(({ indices }) => indices))].filter(
    (index) => !target.indices.includes(index),
  );

/** The grid modes along which a collective communicates, in ascending order. */
export function groupModes({ source, target }: Move | Reduction): number[] {
  return ascending(
    source.distribution.flatMap((tuple, mode) => {
      const kept = target.distribution.at(mode) ?? [];
      const parting = tuple.findIndex((gridMode, position) => gridMode !== kept[position]);
      return parting < 0 ? [] : tuple.slice(parting);
    }),
  );
}

const COLLECTIVES = new Set(['allGather', 'allToAll', 'permutation', 'reduceScatter', 'allReduce']);
const ALLOCATING = new Set([...MOVES, 'slice', 'allocate']);

export const isCollective = (operation: Operation): operation is Move | Reduction =>
  COLLECTIVES.has(operation.op);

/** Whether the step gives its target storage, if that has none. */
export const allocatesTarget = ({ op }: Operation): boolean => ALLOCATING.has(op);

export const writtenTensor = ({ target }: Operation): DistributedTensor =>
  'tensor' in target ? target.tensor : target;

/** The tensors whose values a step needs, an accumulator included. */
export function readTensors(operation: Operation): DistributedTensor[] {
  if (operation.op === 'allocate') return [];
  if (operation.op === 'elementwise') return operation.operands.map(({ tensor }) => tensor);
  const read =
    operation.op === 'contract'
      ? [operation.left.tensor, operation.right.tensor]
      : [operation.source];
  return 'accumulate' in operation && operation.accumulate
    ? [...read, writtenTensor(operation)]
    : read;
}

/** The tensors that a step reads or writes, each once. */
export const tensorsOf = (operation: Operation): DistributedTensor[] => [
  ...new Set([...readTensors(operation), writtenTensor(operation)]),
];
