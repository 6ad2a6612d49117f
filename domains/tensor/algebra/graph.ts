// Turns quantities and their options into values and kernels.
import { innermost, passesOf } from '../../../emit/distributed/passes.js';
import { upTo } from '../distribution.js';
import { distinctNames } from '../equations.js';
import { memo } from '../memo.js';
import type { Kernel, Value, ValueGraph } from '../values.js';
import type { Boundary } from './enter.js';
import { isView, loopOf, type Tensor } from './forms.js';
import type { Option, Quantity } from './options.js';
import { PartialSymmetries } from './partials.js';

/** The share of a call that one run of a step of this tensor is. */
const weightOf = ({ constant, loop }: Tensor, setUp: number): number =>
  constant ? setUp : passesOf(loop);

export class GraphBuilder {
  private readonly values = new Map<Quantity, Value>();
  private readonly kernels = new Map<object, Kernel>();
  private readonly uses = new Map<string, number>();
  private readonly symmetries = new PartialSymmetries();

  /** @param setUp The share of the work on constants that one call bears. */
  constructor(private readonly setUp: number) {}

  /** The sources of its options must have been added. */
  add(quantity: Quantity, options: readonly Option[]): Value {
    const { sum, isPartial } = quantity;
    const { name, shape, constant, loop } = sum;
    const definitions = options.map((option) => ({
      kernel: memo(this.kernels, option.increment ?? sum, () => this.kernel(sum, option)),
      accumulator: option.accumulator && this.valueOf(option.accumulator),
    }));
    const isCopy = ({ kernel, accumulator }: Value['definitions'][number]): boolean =>
      !accumulator &&
      kernel.kind === 'elementwise' &&
      kernel.monomials.length === 1 &&
      kernel.operands.length <= 1 &&
      kernel.extents.length === kernel.order;
    const value = {
      id: this.values.size,
      name,
      shape,
      symmetries: this.symmetries.of(quantity),
      definitions,
      family: sum.id,
      constant,
      loop,
      home: sum.role === 'output' ? name : undefined,
      movable: !isPartial || !definitions.every(isCopy),
      weight: weightOf(sum, this.setUp),
    };
    this.values.set(quantity, value);
    return value;
  }

  graph({ inputs, outputs }: Boundary): Omit<ValueGraph, 'constants'> {
    const whole = new Map(
      [...this.values].flatMap(([{ sum, isPartial }, value]) => (isPartial ? [] : [[sum, value]])),
    );
    const valuesOf = (tensors: readonly Tensor[]): Value[] =>
      tensors.map((tensor) => {
        const value = whole.get(tensor);
        if (!value) throw new Error(`the algebra found no way to compute ${tensor.name}`);
        return value;
      });
    return {
      values: [...this.values.values()],
      kernels: [...this.kernels.values()],
      inputs: valuesOf(inputs),
      outputs: valuesOf(outputs),
    };
  }

  private valueOf(quantity: Quantity): Value {
    const value = this.values.get(quantity);
    if (!value) throw new Error(`${quantity.sum.name} is used before it is added`);
    return value;
  }

  private kernel(sum: Tensor, { kind, increment, operands: sources }: Option): Kernel {
    const order = sum.shape.length;
    const whole = { indices: upTo(order), divides: false };
    const addends = increment?.addends ?? [];
    const [first] = addends;
    const origin = first?.lineage.origin ?? -1;
    const counts = new Map<string, number>();
    const operands = (
      increment
        ? addends.flatMap(({ factors, lineage }) =>
            factors.map((each) => ({ ...each, ...lineage })),
          )
        : [{ ...whole, origin, branch: 0 }]
    ).map(({ indices, origin, branch }, position) => {
      const value = this.valueOf(sources[position]);
      const occurrence = `${value.id} ${origin} ${branch}`;
      counts.set(occurrence, (counts.get(occurrence) ?? 0) + 1);
      const key = `${occurrence} ${counts.get(occurrence)}`;
      return { value, indices, use: memo(this.uses, key, () => this.uses.size) };
    });
    let next = 0;
    const monomials = (increment ? addends : [{ coefficient: 1, factors: [whole] }]).map(
      ({ coefficient, factors }) => ({
        coefficient,
        factors: factors.map(({ divides }) => ({ operand: next++, divides })),
      }),
    );
    const loop = innermost([sum.loop, ...addends.map(loopOf)]);
    const { formula, extreme } = increment?.mapping ?? {};
    const cut = kind === 'slice' ? sum.slice : undefined;
    const extents = first?.axes.map(({ extent }) => extent) ?? sum.shape;
    return {
      id: this.kernels.size,
      kind,
      monomials: formula ? [] : monomials,
      formula,
      extreme,
      // No collective finds an extreme.
      whole: extreme && upTo(extents.length).slice(order),
      operands,
      order,
      origin,
      loop,
      extents: kind === 'insert' ? operands[0].value.shape : extents,
      indexNames: distinctNames(first?.axes.map(({ name }) => name) ?? []),
      landsProduct: increment?.stage === 'landed' && isView(first),
      mode: cut?.mode ?? increment?.mode,
      digit: cut?.digit,
      weight: loop ? passesOf(loop) : weightOf(sum, this.setUp),
    };
  }
}
