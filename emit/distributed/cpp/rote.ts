// The `rote` target: ROTE's explicit collectives and local kernels, wherever they are right.
// It makes no views, keeps every alignment at 0, and never calls the general redistribution.
import { match } from 'ts-pattern';
import { braces, doubleLiteral, stringLiteral } from '../../text.js';
import { largestPiece } from '../demands.js';
import {
  equalLists,
  groupModes,
  hasNaturalOrder,
  isCollective,
  largestBlock,
  processCount,
  storedIndices,
  writtenTensor,
} from '../layout.js';
import type { Contraction, DistributedProgram, Indexed, Move, Reduction } from '../program.js';
import type { Dialect, Namer } from './dialect.js';
import { call } from './local-steps.js';
import { printRoteSum } from './rote-sums.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LARGEST_COUNT = 2 ** 31 - 1;

const modes = (list: readonly number[]): string => `ew::modes(${braces(list)})`;

/** Why ROTE, whose sizes wrap round at 32 bits, cannot run the program, if it cannot. */
export function roteOverflow({ grid, inputs, steps }: DistributedProgram): string | undefined {
  const buffers = [...inputs, ...steps.map(writtenTensor)].map((tensor) => ({
    tensor,
    elements: largestBlock(grid, tensor),
  }));
  for (const step of steps) {
    if (!isCollective(step) || step.op === 'permutation' || step.op === 'allReduce') continue;
    // Each member's piece is padded to the largest, which rank 0 exchanges with itself.
    const elements = largestPiece(grid, step) * processCount(grid, groupModes(step));
    buffers.push({ tensor: step.target, elements });
  }
  const large = buffers.find(({ elements }) => elements > LARGEST_COUNT);
  return (
    large &&
    `${large.tensor.name} needs ${large.elements} elements on one process, but ROTE counts in ` +
      '32 bits; use a larger grid'
  );
}

function printMove(move: Move, name: Namer): string {
  const [source, target] = [name(move.source), name(move.target)];
  const collective = (method: string): string =>
    call(`${target}.${method}`, source, modes(groupModes(move)));
  // With no grid mode to communicate on, ROTE's collectives take the local path, and that path
  // crashes on a permuted target.
  const selects = move.op === 'localRedistribute';
  return match(selects || groupModes(move).length > 0 ? move.op : 'transpose')
    .with('allGather', () => collective('AllGatherRedistFrom'))
    .with('allToAll', () => collective('AllToAllRedistFrom'))
    .with('permutation', () => collective('PermutationRedistFrom'))
    .with('localRedistribute', () =>
      hasNaturalOrder(move.target) && move.target.shape.length > 0
        ? call(`${target}.LocalRedistFrom`, source)
        : call('ew::copyLocal', target, source),
    )
    .with('transpose', () => call('rote::Permute', source, target))
    .exhaustive();
}

/** Alpha stays 1 and beta 0 or 1: ROTE drops alpha for other pairs. */
function printReduction({ op, source, target, accumulate }: Reduction, name: Namer): string {
  const method = op === 'allReduce' ? 'AllReduce' : 'ReduceScatter';
  const partial = modes([...source.shape.keys()].slice(target.shape.length));
  const beta = accumulate ? '1.0' : '0.0';
  return call(`${name(target)}.${method}UpdateRedistFrom`, '1.0', name(source), beta, partial);
}

/**
 * One GEMM with no copies, as the flags `false` ask. ROTE has no batch indices, and would copy
 * operands that are not stored as M K, K N and M N.
 */
function printRoteContraction(step: Contraction, name: Namer): string | undefined {
  const { left, right, target, coefficient } = step;
  const [a, b, c] = [left, right, target].map(storedIndices);
  const [rows, summed] = [true, false].map((kept) => a.filter((i) => c.includes(i) === kept));
  const columns = b.filter((index) => !a.includes(index));
  const indices = [...rows, ...summed, ...columns];
  const partialCount = target.tensor.shape.length - target.indices.length;
  const inMatrixOrder =
    equalLists(a, [...rows, ...summed]) &&
    equalLists(b, [...summed, ...columns]) &&
    equalLists(c, [...rows, ...columns]);
  if (!inMatrixOrder || indices.length > LETTERS.length || coefficient === 0) return undefined;
  if (step.symmetric || (partialCount > 0 && partialCount !== summed.length)) return undefined;

  const operand = (indexed: Indexed, block: string, trailing: number[] = []): string => {
    const letters = [...storedIndices(indexed), ...trailing].map(
      (i) => LETTERS[indices.indexOf(i)],
    );
    return `${name(indexed.tensor)}.${block}(), ew::letters("${letters.join('')}"), false`;
  };
  return call(
    partialCount > 0 ? 'rote::LocalContract' : 'rote::LocalContractAndLocalEliminate',
    doubleLiteral(coefficient),
    operand(left, 'LockedTensor'),
    operand(right, 'LockedTensor'),
    step.accumulate ? '1.0' : '0.0',
    operand(target, 'Tensor', partialCount > 0 ? summed : []),
  );
}

export const rote: Dialect = {
  library: 'ROTE',
  buildFlags: '-isystem "$ROTE_DIR/include" -L"$ROTE_DIR/lib" -lrote -lopenblas',
  header: 'eggwright_rote.hpp',
  gridType: 'rote::Grid',
  parameterType: 'rote::DistTensor<double>',
  temporaryType: 'ew::RoteTemporary',
  temporaryContext: ['grid'],
  runtime: 'RoteRuntime',
  members: () => [],
  // ROTE's parser takes a space between empty parentheses for grid mode 0.
  distribution: ({ distribution }) => `"[${distribution.map((tuple) => `(${tuple})`).join(',')}]"`,
  guards(program) {
    const overflow = roteOverflow(program);
    return overflow ? [`throw std::overflow_error(${stringLiteral(overflow)});`] : [];
  },
  reallocate: (tensor, name) => `${name(tensor)}.ResizeTo(ew::shape(${braces(tensor.shape)}));`,
  free: (tensor, name) => `${name(tensor)}.EmptyData();`,
  transfer: (step, name) =>
    'accumulate' in step ? printReduction(step, name) : printMove(step, name),
  contraction: (step, name) =>
    printRoteContraction(step, name) ??
    printRoteContraction({ ...step, left: step.right, right: step.left }, name),
  elementwise: printRoteSum,
};
