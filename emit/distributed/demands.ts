// What a program asks of the machine that runs all of its ranks.
import { match, P } from 'ts-pattern';
import { MOVES, processCount, product, writtenTensor } from './layout.js';
import type { DistributedProgram, DistributedTensor, Grid, Indexed } from './program.js';

/** What a simulated block takes beside its elements: a typed array and the lists of its layout. */
const BYTES_PER_BLOCK = 512;

const copies = (grid: Grid, tuples: readonly (readonly number[])[]): number =>
  product(grid) / processCount(grid, tuples.flat());

const elementsOnAllRanks = (grid: Grid, { shape, distribution }: DistributedTensor): number =>
  product(shape) * copies(grid, distribution);

/** The most bytes that the elements on all ranks take at one time. */
export const peakElementBytes = (program: DistributedProgram): number =>
  peakOf(program, (tensor) => 8 * elementsOnAllRanks(program.grid, tensor));

/** The most bytes of JavaScript heap that the simulator's blocks take at one time. */
export const peakHeapBytes = (program: DistributedProgram): number =>
  peakOf(program, () => BYTES_PER_BLOCK * product(program.grid));

/** The most that the live tensors come to at one time, by some measure of a tensor. */
export function peakOf(
  { inputs, outputs, steps }: DistributedProgram,
  measure: (tensor: DistributedTensor) => number,
): number {
  const live = new Set([...inputs, ...outputs]);
  let current = [...live].reduce((sum, tensor) => sum + measure(tensor), 0);
  let peak = current;
  for (const step of steps) {
    const target = writtenTensor(step);
    if (!live.has(target)) current += measure(target);
    live.add(target);
    peak = Math.max(peak, current);
    for (const tensor of step.frees) if (live.delete(tensor)) current -= measure(tensor);
  }
  return peak;
}

function iterationsOnAllRanks(grid: Grid, operands: readonly Indexed[]): number {
  const extents = new Map<number, number>();
  for (const { tensor, indices } of operands)
    indices.forEach((index, mode) => extents.set(index, tensor.shape[mode]));
  const used = new Set(operands.flatMap(({ tensor }) => tensor.distribution.flat()));
  return product([...extents.values()]) * copies(grid, [[...used]]);
}

/** A rough time for one call on the `js` target: enough to tell a blink from a compile. */
export function simulatedSeconds({ grid, steps }: DistributedProgram): number {
  const nanoseconds = steps.map((step) =>
    match(step)
      .with(
        { op: P.union(...MOVES, 'reduceScatter', 'allReduce') },
        ({ source, target }) =>
          3 * (elementsOnAllRanks(grid, source) + elementsOnAllRanks(grid, target)),
      )
      .with({ op: 'contract' }, ({ left, right }) => iterationsOnAllRanks(grid, [left, right]))
      .with(
        { op: 'elementwise' },
        ({ operands, target }) => 20 * iterationsOnAllRanks(grid, [...operands, target]),
      )
      .with({ op: 'allocate' }, ({ target }) => elementsOnAllRanks(grid, target))
      .exhaustive(),
  );
  return nanoseconds.reduce((sum, time) => sum + time, 0) / 1e9;
}
