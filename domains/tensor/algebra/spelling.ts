// Spells a product so that all the ways to write it come out alike: up to the order of its factors,
// the names of its summed indices, and the symmetries of its tensors.
import { permuted } from '../symmetry.js';
import type { Addend, Factor } from './forms.js';

/** The product is `sign` times what the text says. */
export interface Spelling {
  readonly text: string;
  readonly sign: number;
}

/** Beyond these, two ways to write a product may be spelled apart. */
const MOST_FACTORS = 10;
const MOST_TIES = 32;

export const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

/** Without its coefficient, and with each factor as it is written. Summed indices are numbered as they appear. */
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

/**
 * The ways to write a factor, as it is first. A divisor keeps its sign, because the zeros on the
 * diagonal of an antisymmetric tensor are not each other's negatives as divisors.
 */
export const variantsOf = ({
  tensor,
  indices,
  divides,
}: Factor): { indices: readonly number[]; sign: number }[] => [
  { indices, sign: 1 },
  ...tensor.symmetries
    .filter(({ sign }) => sign > 0 || !divides)
    .map((symmetry) => ({ indices: permuted(indices, symmetry), sign: symmetry.sign })),
];

/** Writes one factor after another, and goes on with all the choices that give the least text. */
export function leastSpelling(addend: Addend, labels: readonly number[]): Spelling {
  const { factors, order } = addend;
  const hasChoice = ({ tensor }: Factor, at: number): boolean =>
    tensor.symmetries.length > 0 || factors.findIndex((other) => other.tensor === tensor) < at;
  if (factors.length > MOST_FACTORS || !factors.some(hasChoice))
    return { text: spell(addend, labels), sign: 1 };

  const sorted = factors.toSorted((a, b) => a.tensor.id - b.tensor.id);
  const variants = sorted.map(variantsOf);
  let ties = [{ used: 0, summed: [] as number[], sign: 1 }];
  let text = '';
  for (const { tensor } of sorted) {
    let [least, next] = ['', [] as typeof ties];
    for (const tie of ties) {
      sorted.forEach((factor, at) => {
        if (factor.tensor !== tensor || tie.used & (1 << at)) return;
        for (const { indices, sign } of variants[at]) {
          const summed = [...tie.summed];
          let word = factor.divides ? '/' : '*';
          for (const index of indices) {
            if (index >= order && !summed.includes(index)) summed.push(index);
            word += index < order ? `${labels[index]},` : `_${summed.indexOf(index)},`;
          }
          if (next.length === 0 || word < least) [least, next] = [word, []];
          if (word === least && next.length < MOST_TIES)
            next.push({ used: tie.used | (1 << at), summed, sign: tie.sign * sign });
        }
      });
    }
    [text, ties] = [`${text}${tensor.id}${least} `, next];
  }
  return { text, sign: ties[0].sign };
}
