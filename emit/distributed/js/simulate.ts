// The `js` target: runs a program's steps on ranks simulated in one process.
import { match, P } from 'ts-pattern';
import type { DenseArray } from '../../arrays/dense.js';
import { groupModes, isMove, MOVES, product, writtenTensor } from '../layout.js';
import type { DistributedProgram, DistributedTensor, Grid, Operation } from '../program.js';
import { allocateBlocks, type Block, gatherArray, scatterArray } from './blocks.js';
import { groupsAlong, receive, reduce } from './collectives.js';
import { contract, elementwise, type Holdings } from './kernels.js';

const SLICE_MILLISECONDS = 50;

/** Takes and gives arrays in the order of the program's inputs and outputs. */
export async function simulate(
  { grid, inputs, outputs, steps }: DistributedProgram,
  arrays: readonly DenseArray[],
  signal: AbortSignal,
): Promise<DenseArray[]> {
  const live = new Map<DistributedTensor, Block[]>();
  const blocksOf = (tensor: DistributedTensor): Block[] => {
    const blocks = live.get(tensor);
    if (!blocks) throw new Error(`${tensor.name} has no storage`);
    return blocks;
  };
  inputs.forEach((input, n) => live.set(input, scatterArray(grid, input, arrays[n])));
  for (const output of outputs) live.set(output, allocateBlocks(grid, output));

  let sliceEnd = performance.now() + SLICE_MILLISECONDS;
  for (const step of steps) {
    const target = writtenTensor(step);
    if ((isMove(step) || step.op === 'allocate') && !live.has(target))
      live.set(target, allocateBlocks(grid, target));
    const work = execute(grid, step, blocksOf);
    while (!work.next().done) {
      if (performance.now() < sliceEnd) continue;
      await new Promise((resume) => setTimeout(resume));
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MILLISECONDS;
    }
    for (const tensor of step.frees) live.delete(tensor);
  }
  return outputs.map((output) => gatherArray(output, blocksOf(output)));
}

/** Does one step on every rank, and yields wherever it may be interrupted. */
function* execute(
  grid: Grid,
  operation: Operation,
  blocksOf: (tensor: DistributedTensor) => Block[],
): Generator<void> {
  const ranks = [...Array(product(grid)).keys()];
  const holdings =
    (rank: number): Holdings =>
    (tensor) =>
      blocksOf(tensor)[rank];

  yield* match(operation)
    .with({ op: P.union(...MOVES) }, function* (move) {
      const [sources, targets] = [blocksOf(move.source), blocksOf(move.target)];
      for (const rank of ranks) yield receive(grid, move, sources, rank, targets[rank]);
    })
    .with({ op: P.union('reduceScatter', 'allReduce') }, function* (sum) {
      for (const group of groupsAlong(grid, groupModes(sum), ranks.length))
        yield reduce(sum, group, blocksOf(sum.source), blocksOf(sum.target));
    })
    .with({ op: 'contract' }, function* (contraction) {
      for (const rank of ranks) {
        yield* contract(contraction, holdings(rank));
        yield;
      }
    })
    .with({ op: 'elementwise' }, function* (step) {
      const apply = elementwise(step);
      for (const rank of ranks) yield apply(holdings(rank));
    })
    .with({ op: 'allocate' }, () => [])
    .exhaustive();
}
