// A contraction as smaller ones, in which some pairs of its indices are packed into one each.
//
// Under the exchange of a pair, a tensor is the sum of a symmetric and an antisymmetric part, and a
// sum over the pair joins only like parts. So with r pairs a contraction falls into 2^r *blocks*, one
// for each choice of signs, of 4^-r of the work each. A symmetry of an operand that exchanges some of
// the pairs is zero in half of the blocks. That leaves one block of the spin-orbital ladder, and two
// of the closed-shell ladder: its symmetric and antisymmetric split.
import { product } from '../../../emit/distributed/layout.js';
import { packedModes, packedShape } from '../../../emit/distributed/packing.js';
import type { FoldedPair, Pair } from '../../../emit/distributed/program.js';
import { upTo } from '../distribution.js';
import { distinctNames } from '../equations.js';
import type { Symmetry } from '../symmetry.js';
import type { Arithmetic, Kernel, Operand } from '../values.js';

export interface Block {
  readonly arithmetic: Arithmetic;
  /** How each operand is packed. */
  readonly operands: readonly (readonly FoldedPair[])[];
  readonly result: readonly Pair[];
}

/** Two indices of a kernel, in ascending order. */
type Exchange = Pair['modes'];

/** A symmetry that exchanges the pairs of a mask. */
interface Constraint {
  readonly mask: number;
  readonly sign: number;
}

const MOST_PAIRS = 6;
const MOST_BLOCKS = 4;

/** The pairs of modes that a symmetry exchanges, if that is all that it does. */
export const exchangesOf = ({ permutation }: Symmetry): Exchange[] | undefined =>
  permutation.every((image, mode) => permutation[image] === mode)
    ? permutation.flatMap((image, mode): Exchange[] => (mode < image ? [[mode, image]] : []))
    : undefined;

const ascending = ([x, y]: readonly number[]): Exchange => (x < y ? [x, y] : [y, x]);
const positionOf = (pairs: readonly Exchange[], [x, y]: Exchange): number =>
  pairs.findIndex((pair) => pair[0] === x && pair[1] === y);

/** An operand's symmetries that exchange pairs of indices, the simplest first. */
const involutionsOf = ({ value, indices }: Operand): { pairs: Exchange[]; sign: number }[] =>
  value.symmetries
    .flatMap((symmetry) => {
      const pairs = exchangesOf(symmetry)?.map((it) => ascending(it.map((mode) => indices[mode])));
      return pairs ? { pairs, sign: symmetry.sign } : [];
    })
    .sort((a, b) => a.pairs.length - b.pairs.length);

/** The pairs that both operands suggest, and those of each alone. */
function pairingsOf({ operands, extents, order }: Kernel): Exchange[][] {
  const sideOf = (index: number): string =>
    index >= order ? 'summed' : String(operands.map(({ indices }) => indices.includes(index)));
  const isInOneSide = ([x, y]: Exchange): boolean =>
    sideOf(x) === sideOf(y) && sideOf(x) !== 'true,true' && extents[x] > 1;
  const [left, right] = operands.map((operand) =>
    involutionsOf(operand).filter(({ pairs }) => pairs.every(isInOneSide)),
  );
  const pairings = [[...left, ...right], [...right, ...left], left, right].map((involutions) =>
    involutions
      .reduce<Exchange[]>((taken, { pairs }) => {
        const all = [...taken, ...pairs.filter((pair) => positionOf(taken, pair) < 0)];
        return all.length <= MOST_PAIRS && new Set(all.flat()).size === 2 * all.length
          ? all
          : taken;
      }, [])
      .sort((a, b) => a[0] - b[0]),
  );
  return [...new Map(pairings.map((it) => [String(it), it])).values()].filter(
    (it) => it.length > 0,
  );
}

const constraintsOf = (operand: Operand, pairs: readonly Exchange[]): Constraint[] =>
  involutionsOf(operand).flatMap(({ pairs: own, sign }) => {
    const positions = own.map((pair) => positionOf(pairs, pair));
    return positions.includes(-1)
      ? []
      : { mask: positions.reduce((m, at) => m | (1 << at), 0), sign };
  });

/** The ways to pack a contraction. In each, the contraction is the sum of the blocks, unpacked. */
export function packingsOf(kernel: Kernel): Block[][] {
  return pairingsOf(kernel).flatMap((pairs) => {
    const constraints = kernel.operands.map((operand) => constraintsOf(operand, pairs));
    const choices = upTo(2 ** pairs.length)
      .map((bits) => pairs.map((modes, at): Pair => ({ modes, sign: bits & (1 << at) ? -1 : 1 })))
      .filter((signed) =>
        constraints
          .flat()
          .every(
            ({ mask, sign }) =>
              sign === product(signed.map((pair, at) => (mask & (1 << at) ? pair.sign : 1))),
          ),
      );
    const isOffered = choices.length > 0 && choices.length <= MOST_BLOCKS;
    return isOffered ? [choices.map((signed) => blockOf(kernel, signed, constraints))] : [];
  });
}

/** @param pairs Of the kernel's indices. */
function blockOf(kernel: Kernel, pairs: readonly Pair[], constraints: Constraint[][]): Block {
  const { order, extents, indexNames, monomials } = kernel;
  const packed = packedModes(extents, pairs);
  const [{ factors }] = monomials;
  // A sum over a square is twice that over its triangle, with half of the diagonal.
  let coefficient =
    monomials[0].coefficient * 2 ** pairs.filter((it) => it.modes[0] >= order).length;
  const sizes = kernel.operands.map(({ value }) => product(value.shape));
  const halved = sizes[0] < sizes[1] ? 0 : 1;

  const operands = kernel.operands.map(({ indices }, position) => {
    // The exchanges whose images are known, from a symmetry or from an earlier fold.
    let known = [0, ...constraints[position].map(({ mask }) => mask)];
    const own = pairs.flatMap(({ modes: pair, sign }, at): FoldedPair | [] => {
      const [x, y] = pair.map((index) => indices.indexOf(index));
      if (x < 0) return [];
      const folds = !known.includes(1 << at);
      if (folds) known = known.flatMap((mask) => [mask, mask ^ (1 << at)]);
      coefficient *= (x > y ? sign : 1) / (folds ? 2 : 1);
      const halves = position === halved && sign > 0 && pair[0] >= order;
      return { modes: ascending([x, y]), sign, ...(folds && { folds }), ...(halves && { halves }) };
    });
    return own.sort((a, b) => a.modes[0] - b.modes[0]);
  });
  const indexOf = (index: number): number => packed.findIndex(({ modes }) => modes.includes(index));
  const result = pairs.filter(({ modes }) => modes[0] < order);
  const arithmetic: Arithmetic = {
    kind: 'contract',
    monomials: [{ coefficient, factors }],
    operands: kernel.operands.map(({ indices }, at) => ({
      indices: packedModes(indices, operands[at]).map(({ modes }) => indexOf(indices[modes[0]])),
    })),
    order: order - result.length,
    extents: packedShape(extents, pairs),
    indexNames: distinctNames(packed.map(({ modes }) => modes.map((m) => indexNames[m]).join(''))),
    landsProduct: false,
  };
  return { arithmetic, operands, result };
}
