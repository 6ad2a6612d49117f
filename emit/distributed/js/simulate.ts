// The `js` target: runs a program's steps on ranks simulated in one process.
import { match, P } from 'ts-pattern';
import { pauser } from '../../host.js';
import type { Runner } from '../compiled.js';
import { messageElements } from '../demands.js';
import { groupModes, MOVES, product, writtenTensor } from '../layout.js';
import { type Stretch, stretchesOf } from '../lifetimes.js';
import { lastOf, type Nested, nested, reachOf } from '../passes.js';
import type { DistributedProgram, Grid, Operation } from '../program.js';
import { allocateBlocks, copyBox, gatherArray, scatterArray, windowOf } from './blocks.js';
import { groupsAlong, receive, reduce } from './collectives.js';
import { contract, elementwise, type Holdings } from './kernels.js';
import { Memory } from './memory.js';
import { repack } from './repack.js';

/** Keeps the constants and the residents between calls. */
export function simulator(program: DistributedProgram): Runner {
  const { grid, inputs, outputs, constants = [] } = program;
  const stretches = stretchesOf(program);
  const memory = new Memory(product(grid));
  let peak: number | undefined;
  return {
    async run(arrays, signal, setUp) {
      if (setUp) memory.clear();
      inputs.forEach((input, n) => {
        if (setUp || !constants.includes(input))
          memory.hold(input, scatterArray(grid, input, arrays[n]));
      });
      for (const output of outputs) memory.hold(output, allocateBlocks(grid, output));
      const due = stretches.filter(({ once }) => setUp || !once);
      const parts = nested(due, ({ loop }) => loop);
      const [work, pause] = [runParts(grid, parts, [], memory), pauser(signal)];
      while (!work.next().done) {
        const pausing = pause();
        if (pausing) await pausing;
      }

      const results = outputs.map((output) => gatherArray(output, memory.blocksOf(output)));
      memory.free([...inputs.filter((input) => !constants.includes(input)), ...outputs]);
      peak = memory.peak;
      return results;
    },
    peakMemory: () => peak,
    dispose: async () => memory.clear(),
  };
}

/** @param passes Of the loops around them, outermost first. */
function* runParts(
  grid: Grid,
  parts: readonly Nested<Stretch>[],
  passes: readonly number[],
  memory: Memory,
): Generator<void> {
  for (const part of parts) {
    if ('loop' in part) {
      const { loop } = part;
      const count = loop.order ? passes[passes.length - 1] + reachOf(loop) : loop.count;
      for (let pass = 0; pass < count; pass++)
        yield* runParts(grid, part.parts, [...passes, pass], memory);
      memory.free(lastOf(part).ends.get(loop) ?? []);
      continue;
    }
    for (const { step, allocates, frees } of part.item.steps) {
      const target = writtenTensor(step);
      if (allocates) memory.hold(target, allocateBlocks(grid, target));
      yield* execute(grid, step, passes, memory);
      memory.free(frees);
    }
  }
}

/** Does one step on every rank, and yields wherever it may be interrupted. */
export function* execute(
  grid: Grid,
  operation: Operation,
  passes: readonly number[],
  memory: Memory,
): Generator<void> {
  const pass = passes[passes.length - 1];
  const ranks = [...Array(product(grid)).keys()];
  const buffer = memory.messageBuffer(messageElements(grid, operation));
  const holdings =
    (rank: number): Holdings =>
    (tensor) =>
      memory.blocksOf(tensor)[rank];

  yield* match(operation)
    .with({ op: P.union(...MOVES) }, function* (move) {
      const [sources, targets] = [memory.blocksOf(move.source), memory.blocksOf(move.target)];
      for (const rank of ranks) yield receive(grid, move, sources, rank, targets[rank], buffer);
    })
    .with({ op: P.union('reduceScatter', 'allReduce') }, function* (sum) {
      for (const group of groupsAlong(grid, groupModes(sum)))
        yield reduce(sum, group, memory.blocksOf(sum.source), memory.blocksOf(sum.target), buffer);
    })
    .with({ op: 'slice' }, function* ({ source, target, mode, digit }) {
      const block = digit ? Math.floor(pass / digit.every) % digit.blocks : pass;
      for (const blockOf of ranks.map(holdings)) {
        blockOf(target).data.fill(0);
        yield copyBox(...windowOf(blockOf(source), blockOf(target), mode, block));
      }
    })
    .with({ op: 'insert' }, function* ({ source, target, mode, accumulate }) {
      for (const blockOf of ranks.map(holdings)) {
        const [extents, whole, block] = windowOf(blockOf(target), blockOf(source), mode, pass);
        yield copyBox(extents, block, whole, accumulate);
      }
    })
    .with({ op: 'repack' }, function* (step) {
      for (const blockOf of ranks.map(holdings))
        yield* repack(step, blockOf(step.source), blockOf(step.target), step.accumulate);
    })
    .with({ op: 'contract' }, function* (contraction) {
      for (const rank of ranks) {
        yield* contract(contraction, holdings(rank));
        yield;
      }
    })
    .with({ op: 'elementwise' }, function* (step) {
      const apply = elementwise(step, passes);
      for (const rank of ranks) yield apply(holdings(rank));
    })
    .with({ op: 'allocate' }, () => [])
    .exhaustive();
}
