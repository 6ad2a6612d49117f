// The true values of a value graph on random inputs, by plain loops that know no layout.
import type { DenseArray } from '../../../emit/arrays/dense.js';
import { symmetrize } from '../../../emit/arrays/symmetry.js';
import { FUNCTIONS, IDENTITIES } from '../../../emit/distributed/formula.js';
import { evaluator } from '../../../emit/distributed/js/kernels.js';
import { wholeBlock } from '../../../emit/distributed/js/blocks.js';
import { repack } from '../../../emit/distributed/js/repack.js';
import { product } from '../../../emit/distributed/layout.js';
import { memo } from '../memo.js';
import type { Kernel, Value } from '../values.js';

export class Truth {
  private readonly values = new Map<Value, DenseArray>();
  private readonly kernels = new Map<Kernel, DenseArray>();

  constructor(private readonly random: (name: string) => number) {}

  /** By its first definition, so the others are held to that one. */
  ofValue(value: Value): DenseArray {
    return memo(this.values, value, () => ({ shape: value.shape, data: this.elements(value) }));
  }

  ofKernel(kernel: Kernel): DenseArray {
    return memo(this.kernels, kernel, () => this.run(kernel));
  }

  private elements({ id, shape, symmetries, definitions }: Value): Float64Array {
    // Inputs keep away from zero, since they may be divisors.
    if (definitions.length === 0) {
      const data = new Float64Array(product(shape)).map(
        (_, at) => 0.5 + this.random(`${id} ${at}`),
      );
      symmetrize({ shape, data }, symmetries);
      return data;
    }
    const [{ kernel, accumulator }] = definitions;
    const start = accumulator && this.ofValue(accumulator).data;
    return this.ofKernel(kernel).data.map((element, at) => element + (start?.[at] ?? 0));
  }

  private run(kernel: Kernel): DenseArray {
    const { monomials, formula, extreme, operands, order, extents, refolding } = kernel;
    const evaluate = formula && evaluator(formula);
    const shape = extents.slice(0, order);
    const data = new Float64Array(product(shape)).fill(extreme ? IDENTITIES[extreme] : 0);
    const arrays = operands.map(({ value }) => this.ofValue(value).data);
    if (refolding) {
      const source = wholeBlock(this.ofValue(operands[0].value));
      Array.from(repack(refolding, source, wholeBlock({ shape, data }), false));
      return { shape, data };
    }
    const [points, addends] = [product(extents), product(extents.slice(order))];
    for (let point = 0; point < points; point++) {
      const at = indicesAt(point, extents);
      const offsetOf = (indices: readonly number[]): number =>
        indices.reduce((offset, index) => offset * extents[index] + at[index], 0);
      const elements = operands.map(({ indices }, operand) => arrays[operand][offsetOf(indices)]);
      const [cell, value] = [
        Math.floor(point / addends),
        evaluate?.(Float64Array.from(elements)) ?? 0,
      ];
      data[cell] = extreme ? FUNCTIONS[extreme](data[cell], value) : data[cell] + value;
      for (const { coefficient, factors } of monomials) {
        data[cell] += factors.reduce(
          (total, { operand, divides }) =>
            divides ? total / elements[operand] : total * elements[operand],
          coefficient,
        );
      }
    }
    return { shape, data };
  }
}

/** The last index varies fastest. */
export function indicesAt(position: number, extents: readonly number[]): number[] {
  const indices = extents.map(() => 0);
  for (let mode = extents.length - 1, rest = position; mode >= 0; mode--) {
    indices[mode] = rest % extents[mode];
    rest = Math.floor(rest / extents[mode]);
  }
  return indices;
}
