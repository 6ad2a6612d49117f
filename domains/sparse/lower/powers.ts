// The matrix powers kernel. From v(0) it computes, for each level j up to the depth,
//   v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2),
// which gives plain powers or Chebyshev polynomials, and then the Gram matrix of any vectors.
import {
  assign,
  branch,
  compare,
  declare,
  element,
  type Index,
  loadIndex,
  least,
  math,
  minus,
  most,
  plus,
  quotient,
  times,
  variable,
} from '../../../emit/loops/build.js';
import type {
  ArrayVariable,
  Element,
  Expression,
  LoopProgram,
  Procedure,
  Statement,
} from '../../../emit/loops/program.js';
import type { LoopTarget } from '../../../emit/specializer/kernel.js';
import { granuleOf, LANES, type SparseVariant, type Tile, TILES } from '../variant.js';
import { addToGram, clearGram, dottedSlots, gramKernel, grams, startOf, vectors } from './gram.js';
import {
  array,
  call,
  count,
  difference,
  each,
  entryFor,
  forEachPart,
  inLanes,
  MARGIN,
  part,
  prefetch,
  product,
  real,
  size,
} from './phrases.js';
import { columns, type SliceCode, sliceCode, sliceStarts } from './slices.js';

const [partStarts, blockStarts, shellStarts, places, sourceStarts, sources, levelSlots] =
  'partStarts blockStarts shellStarts places sourceStarts sources levelSlots'
    .split(' ')
    .map((name) => array(name, 'i32'));
/** The center, and then the scale and the damping of each level. */
const recurrence = array('recurrence', 'f64');
/** For each part, a private vector for each level. */
const copies = array('copies', 'f64', true);

const [level, block, start, end, slice, row, older, old, fresh] =
  'level block start end slice row older old fresh'.split(' ').map((name) => variable(name));
const [shift, scale, damping] = ['shift', 'scale', 'damping'].map(real);

/** How many rows ahead a result's cache line is fetched. */
const AHEAD = 64;

const forBlocks = (body: readonly Statement[]): Statement[] =>
  each(block, loadIndex(partStarts, part), loadIndex(partStarts, plus(part, 1)), [
    declare(start, loadIndex(blockStarts, block)),
    declare(end, loadIndex(blockStarts, plus(block, 1))),
    ...body,
  ]);

/** The first level has no damping, and reads v(0) twice. */
const beginLevel = (startOfLevel: (level: Index) => Expression): Statement[] => [
  declare(shift, math('negate', element(recurrence, 0))),
  declare(scale, element(recurrence, minus(times(2, level), 1))),
  declare(damping, element(recurrence, times(2, level))),
  declare(older, startOfLevel(most(minus(level, 2), 0))),
  declare(old, startOfLevel(minus(level, 1))),
  declare(fresh, startOfLevel(level)),
];

/** One slice of one level, whose first row is `row`. */
function advance(code: SliceCode, store: ArrayVariable): Statement[] {
  const of = (vector: Expression, lane: Index): Element =>
    element(store, plus(plus(vector, row), lane));
  return [
    ...code.multiply(
      slice,
      (lane) => product(shift, of(old, lane)),
      (column) => element(store, plus(old, column)),
    ),
    ...code.forRows((lane, sum) => [
      assign(
        of(fresh, lane),
        '=',
        difference(product(scale, sum), product(damping, of(older, lane))),
      ),
    ]),
  ];
}

function sweep({ height }: Tile, code: SliceCode): Statement[] {
  const slices = [quotient(start, height), quotient(end, height)] as const;
  return [
    ...code.declarations,
    ...beginLevel((at) => startOf(levelSlots, at)),
    ...clearGram(),
    ...forBlocks([
      ...each(slice, ...slices, [declare(row, times(slice, height)), ...advance(code, vectors)]),
      ...branch([compare(level, '==', size.depth)], [addToGram(start, end)]),
    ]),
  ];
}

function blocked(tile: Tile, code: SliceCode): Statement[] {
  const [own, input, output, firstSource, source, from, to, lane] =
    'own input output firstSource source from to lane'.split(' ').map((name) => variable(name));
  const [shell, firstSlice, ghosts, wanted] = ['shell', 'firstSlice', 'firstGhost', 'wanted'].map(
    (name) => variable(name),
  );
  const copy = (length: number, target: ArrayVariable, origin: ArrayVariable): Statement[] => {
    const one = (n: Index): Statement =>
      assign(element(target, plus(to, n)), '=', element(origin, plus(from, n)));
    return length === LANES ? inLanes(lane, 0, LANES, [one(lane)]) : count(length).map(one);
  };
  const granule = granuleOf(tile);
  const copyIn = each(source, firstSource, loadIndex(sourceStarts, plus(block, 1)), [
    declare(from, plus(input, loadIndex(sources, source))),
    declare(to, plus(own, times(minus(source, firstSource), granule))),
    ...copy(granule, copies, vectors),
  ]);
  // Memory is idle during most levels, so each fetches one of the old vectors of the Gram matrix.
  const oldVector = startOf(dottedSlots, most(least(times(2, level), minus(size.dotted, 1)), 0));
  const done = times(minus(slice, firstSlice), tile.height);
  const copyOut = [
    prefetch(vectors, plus(wanted, done)),
    prefetch(vectors, plus(plus(output, done), AHEAD)),
    declare(from, plus(fresh, row)),
    declare(to, plus(output, done)),
    ...copy(tile.height, vectors, copies),
  ];
  // Each level needs one shell of ghosts fewer than the last.
  const lastSlice = loadIndex(shellStarts, plus(plus(shell, minus(size.depth, level)), 1));
  return [
    ...code.declarations,
    declare(own, plus(times(times(part, plus(size.shells, 1)), size.placeStride), MARGIN)),
    declare(input, startOf(levelSlots, 0)),
    ...clearGram(),
    ...forBlocks([
      declare(firstSource, loadIndex(sourceStarts, block)),
      ...copyIn,
      declare(shell, times(block, size.shells)),
      declare(firstSlice, loadIndex(shellStarts, shell)),
      declare(ghosts, loadIndex(shellStarts, plus(shell, 1))),
      ...each(level, 1, plus(size.depth, 1), [
        ...beginLevel((at) => plus(own, times(at, size.placeStride))),
        declare(output, plus(startOf(levelSlots, level), start)),
        declare(wanted, plus(oldVector, start)),
        ...each(slice, firstSlice, lastSlice, [
          declare(row, loadIndex(places, slice)),
          ...advance(code, copies),
          ...branch([compare(slice, '<', ghosts)], copyOut),
        ]),
      ]),
      addToGram(start, end),
    ]),
  ];
}

/** It depends on neither the size of the matrix, nor that of its blocks, nor the depth. */
export function lowerPowers(variant: SparseVariant, target: LoopTarget): LoopProgram {
  const tile = TILES[variant.tile];
  const values = array('values', variant.values);
  const code = sliceCode(tile, values, target !== 'js');
  const common = [
    ...[part, size.stride, size.depth, size.dotted, levelSlots, dottedSlots, recurrence],
    ...[partStarts, blockStarts, sliceStarts, columns, values, vectors, grams],
  ];
  const hasGhosts = variant.blockRows > 0;
  const kernel: Procedure = hasGhosts
    ? {
        name: 'powersOfBlocks',
        comment: ['Takes each block of a part through all levels, in private copies with ghosts.'],
        parameters: [
          ...[...common, size.shells, size.placeStride],
          ...[shellStarts, places, sourceStarts, sources, copies],
        ],
        body: blocked(tile, code),
      }
    : {
        name: 'sweep',
        comment: ['One level of a part. The last level also takes the dot products.'],
        parameters: [level, ...common],
        body: sweep(tile, code),
      };
  const once = forEachPart(call(kernel));
  const comment = [
    'v(j) = scale(j) (A v(j-1) - center v(j-1)) - damping(j) v(j-2), and a Gram matrix.',
  ];
  return {
    comment: [`Matrix powers in ${variant.tile} tiles of ${variant.values}.`],
    relaxed: true,
    sizes: [],
    kernels: [gramKernel, kernel],
    entries: [
      entryFor(
        'powers',
        comment,
        kernel,
        hasGhosts ? once : each(level, 1, plus(size.depth, 1), once),
      ),
    ],
  };
}
