// Keys that are equal for sums that are equal up to index names, a transposition and a scalar.
// A key spells its sum in full, so a symmetry that is missed only loses a chance to share.
import { upTo } from '../distribution.js';
import { append } from '../memo.js';
import { type Addend, isModerate, shapeOf } from './forms.js';

export interface Canonical {
  readonly key: string;
  /** The place of each mode in the key. */
  readonly labels: readonly number[];
  /** The sum is this many times what the key spells. */
  readonly scale: number;
}

/** Modes that nothing tells apart are tried in every order, up to this many orders. */
const MOST_LABELLINGS = 48;

/** Spells an addend without its coefficient. Summed indices are numbered as they appear. */
export function spell(
  { factors, order }: Addend,
  labels: readonly number[],
  sorted = true,
): string {
  const outline = factors.map((factor) => ({
    factor,
    text: `${factor.tensor.id}${factor.divides ? '/' : '*'}${String(factor.indices.map((index) => labels[index] ?? '_'))}`,
  }));
  if (sorted) outline.sort((a, b) => compare(a.text, b.text));
  const summed: number[] = [];
  return outline
    .map(({ factor, text }) => {
      const own = factor.indices.filter((index) => index >= order);
      for (const index of own) if (!summed.includes(index)) summed.push(index);
      return `${text}:${String(own.map((index) => summed.indexOf(index)))}`;
    })
    .join(' ');
}

/** Equal only for sums that are written alike, but for index names. */
export function literalKey(addends: readonly Addend[]): Canonical {
  const labels = upTo(addends[0].order);
  const spelled = addends.map((each) => `${each.coefficient} ${spell(each, labels, false)}`);
  return { key: `${String(shapeOf(addends[0]))}=${spelled.join('+')}`, labels, scale: 1 };
}

export function canonicalKey(addends: readonly Addend[]): Canonical {
  const shape = shapeOf(addends[0]);
  const scales = addends.every(isModerate);
  return modeOrders(addends)
    .map((modes) => {
      const labels = shape.map((_, mode) => modes.indexOf(mode));
      const spelled = addends
        .map((addend) => ({ text: spell(addend, labels), coefficient: addend.coefficient }))
        .sort((a, b) => compare(a.text, b.text));
      const { coefficient: first } = spelled[0];
      // The addends of a multiple of a sum are rounded, so a - b is no third of 3 a - 3 b.
      const part = Math.sign(first) * 2 ** Math.floor(Math.log2(Math.abs(first)));
      const scale = !scales ? 1 : addends.length === 1 ? first : part;
      const sum = spelled.map(({ text, coefficient }) => `${coefficient / scale} ${text}`);
      return { key: `${String(modes.map((mode) => shape[mode]))}=${sum.join('+')}`, labels, scale };
    })
    .reduce((least, other) => (other.key < least.key ? other : least));
}

/** Sorts the modes by where they occur, and lists the ways to break the ties. */
function modeOrders(addends: readonly Addend[]): number[][] {
  const places = shapeOf(addends[0]).map((extent) => [`#${extent}`]);
  for (const { factors } of addends) {
    for (const { tensor, indices } of factors)
      indices.forEach((index, mode) => places.at(index)?.push(`${tensor.id}.${mode}`));
  }
  const ties = new Map<string, number[]>();
  places.forEach((list, mode) => append(ties, String(list.sort()), mode));
  return [...ties]
    .sort(([a], [b]) => compare(a, b))
    .reduce<number[][]>(
      (orders, [, modes]) => {
        const count = modes.reduce((all, _, at) => all * (at + 1), orders.length);
        const tails = count > MOST_LABELLINGS ? [modes] : permutations(modes);
        return orders.flatMap((head) => tails.map((tail) => [...head, ...tail]));
      },
      [[]],
    );
}

const permutations = (items: readonly number[]): number[][] =>
  items.length < 2
    ? [[...items]]
    : items.flatMap((item, at) =>
        permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]),
      );

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
