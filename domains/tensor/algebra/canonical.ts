// Keys that are equal for sums that are equal up to index names, a transposition, a scalar and the
// symmetries of their factors. Two transpositions with one key are a symmetry of the sum.
// A key spells its sum in full, so a symmetry that is missed only loses a chance to share.
import { upTo } from '../distribution.js';
import { append } from '../memo.js';
import type { Symmetry } from '../symmetry.js';
import { type Addend, isModerate, shapeOf, type Tensor } from './forms.js';
import { compare, leastSpelling, spell } from './spelling.js';

export interface Canonical {
  readonly key: string;
  /** The place of each mode in the key. */
  readonly labels: readonly number[];
  /** The sum is this many times what the key spells. */
  readonly scale: number;
  /** Some that generate those that were found. */
  readonly symmetries: readonly Symmetry[];
}

/** Modes that nothing tells apart are tried in every order, up to this many orders. */
const MOST_LABELLINGS = 48;

/** Equal only for sums that are written alike, but for index names. */
export function literalKey(addends: readonly Addend[]): Canonical {
  const labels = upTo(addends[0].order);
  const spelled = addends.map((each) => `${each.coefficient} ${spell(each, labels, false)}`);
  return {
    key: `${String(shapeOf(addends[0]))}=${spelled.join('+')}`,
    labels,
    scale: 1,
    symmetries: [],
  };
}

export function canonicalKey(addends: readonly Addend[], checkTime?: () => void): Canonical {
  const shape = shapeOf(addends[0]);
  const scales = addends.every(isModerate);
  const all = modeOrders(addends).map((modes) => {
    checkTime?.();
    const labels = shape.map((_, mode) => modes.indexOf(mode));
    const spelled = addends
      .map((addend) => {
        const { text, sign } = leastSpelling(addend, labels);
        return { text, coefficient: sign * addend.coefficient };
      })
      .sort((a, b) => compare(a.text, b.text));
    const { coefficient: first } = spelled[0];
    // The addends of a multiple of a sum are rounded, so a - b is no third of 3 a - 3 b.
    const part = Math.sign(first) * 2 ** Math.floor(Math.log2(Math.abs(first)));
    const scale = !scales ? 1 : addends.length === 1 ? first : part;
    const sum = spelled.map(({ text, coefficient }) => `${coefficient / scale} ${text}`);
    const key = `${String(modes.map((mode) => shape[mode]))}=${sum.join('+')}`;
    return { key, labels, scale, modes };
  });
  const [first, ...others] = all;
  const symmetries = others
    .filter(({ key, scale }) => key === first.key && Math.abs(scale) === Math.abs(first.scale))
    .map(({ labels, scale }): Symmetry => {
      const permutation = labels.map((label) => first.modes[label]);
      return { permutation, sign: scale === first.scale ? 1 : -1 };
    });
  const { key, labels, scale } = all.reduce((a, b) => (b.key < a.key ? b : a));
  return { key, labels, scale, symmetries };
}

/** The least mode that a symmetry can put in the place of this one. */
const orbitOf = ({ symmetries }: Tensor, mode: number): number =>
  symmetries.reduce((least, { permutation }) => Math.min(least, permutation[mode]), mode);

/** Sorts the modes by where they occur, and lists the ways to break the ties. */
function modeOrders(addends: readonly Addend[]): number[][] {
  const places = shapeOf(addends[0]).map((extent) => [`#${extent}`]);
  for (const { factors } of addends) {
    for (const { tensor, indices } of factors)
      indices.forEach((index, mode) =>
        places.at(index)?.push(`${tensor.id}.${orbitOf(tensor, mode)}`),
      );
  }
  const ties = new Map<string, number[]>();
  places.forEach((list, mode) => append(ties, String(list.sort()), mode));
  /** Where there are too many orders, swaps of neighbours still show a full symmetry. */
  const swaps: number[] = [];
  const orders = [...ties]
    .sort(([a], [b]) => compare(a, b))
    .reduce<number[][]>(
      (heads, [, modes]) => {
        const count = modes.reduce((all, _, at) => all * (at + 1), heads.length);
        if (count > MOST_LABELLINGS)
          swaps.push(...upTo(modes.length - 1).map((at) => heads[0].length + at));
        const tails = count > MOST_LABELLINGS ? [modes] : permutations(modes);
        return heads.flatMap((head) => tails.map((tail) => [...head, ...tail]));
      },
      [[]],
    );
  const [first] = orders;
  return [...orders, ...swaps.map((at) => first.toSpliced(at, 2, first[at + 1], first[at]))];
}

export const permutations = (items: readonly number[]): number[][] =>
  items.length < 2
    ? [[...items]]
    : items.flatMap((item, at) =>
        permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]),
      );
