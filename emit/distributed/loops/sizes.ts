// Extents, strides and lengths as the code computes them. Where ranges are variable, the shape of
// every loop nest is still chosen from the numbers in the plan, each of which stands for its range.
import { code, type Value } from '../../loops/index.js';
import { product } from '../layout.js';
import { type Buffer, stridesOf, type View } from './tasks.js';
import type { Dimension } from './tiling.js';

/** The extents whose product it is. */
export type Factors = readonly number[];

export const strideFactors = ({ shape, strides }: Buffer, mode: number): Factors =>
  shape.filter((_, other) => strides[other] < strides[mode]);

/** The addends of a stride: several for a diagonal, and none for a broadcast. */
const termsOf = ({ buffer, indices }: View, index: number): Factors[] =>
  indices.flatMap((own, mode) => (own === index ? [strideFactors(buffer, mode)] : []));

const ordered = (factors: Factors): Factors =>
  factors.filter((extent) => extent !== 1).sort((a, b) => a - b);

const keyOf = (terms: readonly Factors[]): string =>
  JSON.stringify(terms.map((term) => ordered(term).join()).sort());

export class Sizes {
  /** @param variables By the extent that stands for each. With none, every size is a literal. */
  constructor(private readonly variables: ReadonlyMap<number, Value> = new Map()) {}

  product(factors: Factors): Value {
    const fixed = product(factors.filter((extent) => !this.variables.has(extent)));
    return ordered(factors)
      .flatMap((extent) => this.variables.get(extent) ?? [])
      .reduce((all, variable) => all.times(variable), code.value(fixed));
  }

  stride(view: View, index: number): Value {
    if (view.buffer.alias)
      return code.value(stridesOf(view, Array<number>(index + 1).fill(0))[index]);
    return this.sum(termsOf(view, index));
  }

  /** Variable ones come merged, since strides that merely have equal numbers must not merge. */
  dimensions(extents: readonly number[], views: readonly View[]): Dimension[] {
    const strides = views.map((view) => stridesOf(view, extents));
    const plain = extents.map((extent, index) => ({
      extent,
      strides: strides.map((own) => own[index]),
    }));
    if (this.variables.size === 0) return plain;

    const runs = new Map(
      extents.flatMap((extent, index) => (extent === 1 ? [] : [[index, [extent]] as const])),
    ) as Map<number, Factors>;
    const follows = (slow: number, fast: number, factors: Factors): boolean =>
      views.every(
        (view) =>
          keyOf(termsOf(view, slow)) ===
          keyOf(termsOf(view, fast).map((term) => [...term, ...factors])),
      );
    for (const fast of runs.keys()) {
      for (;;) {
        const factors = runs.get(fast) ?? [];
        const slow = [...runs].find(([other]) => other !== fast && follows(other, fast, factors));
        if (!slow) break;
        runs.set(fast, [...factors, ...slow[1]]).delete(slow[0]);
      }
    }
    return [...runs].map(([index, factors]) => ({
      extent: product(factors),
      limit: this.product(factors),
      strides: plain[index].strides,
      steps: views.map((view) => this.stride(view, index)),
    }));
  }

  private sum(terms: readonly Factors[]): Value {
    return terms.reduce((all, term) => all.plus(this.product(term)), code.value(0));
  }
}
