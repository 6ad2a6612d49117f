// What a program asks of each process, and of the machine that runs all of its ranks.
import { match, P } from 'ts-pattern';
import {
  equalLists,
  groupModes,
  isCollective,
  largestBlock,
  largestExtents,
  MOVES,
  processCount,
  product,
  writtenTensor,
} from './layout.js';
import { freedAfter, stretchesOf } from './lifetimes.js';
import { nestOf, passesOf } from './passes.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Grid,
  Indexed,
  Move,
  Operation,
  Reduction,
} from './program.js';

/**
 * A collective goes in rounds, so that its buffers stay small and in cache: about this many elements
 * for the whole group in a round, but never so few for one member that latency would dominate.
 */
const ROUND_ELEMENTS = { group: 2 ** 17, member: 2 ** 13 };

/** The most elements that one member of a collective has for another: what rank 0 keeps. */
export const largestPiece = (grid: Grid, { source, target }: Move | Reduction): number =>
  target.shape.reduce((elements, extent, mode) => {
    const [from, to] = [source, target].map((t) => processCount(grid, t.distribution[mode]));
    return elements * Math.ceil(extent / Math.max(from, to));
  }, 1);

/** How many pieces of a round are in a buffer at one time. */
function slotCount(collective: Move | Reduction, members: number): number {
  const { op, source, target } = collective;
  if (members === 1) return 0;
  if (op === 'allGather') return members;
  if (op === 'allToAll') return 2 * (members - 1);
  if (op === 'reduceScatter') return members + 1;
  // These two work in place, unless the sum must be added or the block reordered.
  if (collective.op === 'allReduce') return collective.accumulate ? 1 : 0;
  return equalLists(source.order, target.order) ? 0 : 2;
}

/** The elements of message buffers that each process holds during a step. */
export function messageElements(grid: Grid, operation: Operation): number {
  if (!isCollective(operation)) return 0;
  const members = processCount(grid, groupModes(operation));
  const pieces = operation.op === 'permutation' || operation.op === 'allReduce' ? 1 : members;
  const slot = Math.max(ROUND_ELEMENTS.member, Math.floor(ROUND_ELEMENTS.group / pieces));
  return slotCount(operation, members) * Math.min(slot, largestPiece(grid, operation));
}

/** The elements on the fullest process during each step, message buffers included. */
export function stepElements(program: DistributedProgram): number[] {
  const { grid, steps } = program;
  return liveTotals(program, (tensor) => largestBlock(grid, tensor)).map(
    (elements, position) => elements + messageElements(grid, steps[position]),
  );
}

/** The most elements that a process holds at one time. */
export const peakElements = (program: DistributedProgram): number =>
  stepElements(program).reduce((a, b) => Math.max(a, b), boundaryElements(program));

/** The elements of the inputs and outputs on the fullest process. */
export const boundaryElements = (program: DistributedProgram): number =>
  boundaryTotal(program, (tensor) => largestBlock(program.grid, tensor));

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

type Measure = (tensor: DistributedTensor) => number;

const total = (tensors: readonly DistributedTensor[], measure: Measure): number =>
  tensors.reduce((sum, tensor) => sum + measure(tensor), 0);

const boundaryTotal = ({ inputs, outputs }: DistributedProgram, measure: Measure): number =>
  total([...inputs, ...outputs], measure);

/** What the live tensors come to during each step, by some measure of a tensor. */
function liveTotals(program: DistributedProgram, measure: Measure): number[] {
  const totals: number[] = [];
  let current = boundaryTotal(program, measure);
  const held = new Map<DistributedTensor, number>();
  const heldBy = (tensor: DistributedTensor): number => held.get(tensor) ?? measure(tensor);
  for (const stretch of stretchesOf(program)) {
    const lanes = nestOf(stretch.loop).at(0)?.lanes ?? 1;
    for (const { step, allocates, frees } of stretch.steps) {
      const written = writtenTensor(step);
      if (allocates) current += held.set(written, lanes * measure(written)).get(written) ?? 0;
      totals.push(current);
      current -= total(frees, heldBy);
    }
    current -= total(freedAfter(stretch), heldBy);
  }
  return totals;
}

/** The most that the live tensors come to at one time. */
const peakOf = (program: DistributedProgram, measure: Measure): number =>
  liveTotals(program, measure).reduce((a, b) => Math.max(a, b), boundaryTotal(program, measure));

function iterationsOnAllRanks(grid: Grid, operands: readonly Indexed[]): number {
  const used = new Set(operands.flatMap(({ tensor }) => tensor.distribution.flat()));
  const undivided = grid.map(() => 1);
  return product(largestExtents(undivided, operands)) * copies(grid, [[...used]]);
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
      .with({ op: 'slice' }, ({ target }) => 3 * elementsOnAllRanks(grid, target))
      .with({ op: 'insert' }, ({ source }) => 3 * elementsOnAllRanks(grid, source))
      .with({ op: 'repack' }, ({ target }) => 20 * elementsOnAllRanks(grid, target))
      .with({ op: 'allocate' }, ({ target }) => elementsOnAllRanks(grid, target))
      .exhaustive(),
  );
  return nanoseconds.reduce((sum, time, n) => sum + time * passesOf(steps[n].loop), 0) / 1e9;
}
