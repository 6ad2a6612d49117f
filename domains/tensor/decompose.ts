// Breaks equations into kernels as they are written: addends and factors go left to right.
// Indices are renumbered by position, so that sums equal up to index names become one value.
import { upTo } from './distribution.js';
import type { Addend, Equation, Equations, Factor, Index, Sum } from './equations.js';
import type { Definition, Kernel, Operand, Value, ValueGraph } from './values.js';

/** How many leading addends one element-wise step may combine, as in Z = a X + b Y + W. */
const FUSED_ADDENDS = 3;

/** A value as one equation sees it. */
interface View {
  readonly value: Value;
  readonly indices: readonly Index[];
}

/** An addend, with every operation done but the last. */
interface Pending {
  readonly kind: Kernel['kind'];
  readonly coefficient: number;
  readonly factors: readonly (View & { readonly divides: boolean; readonly use: number })[];
}

export function decompose({ inputs, equations, outputs }: Equations): ValueGraph {
  const builder = new Builder();
  const inputValues = inputs.map(({ name, shape }) => builder.input(name, shape));
  const wanted = new Set(outputs);
  const results = new Map(
    equations.map((equation) => [
      equation.name,
      builder.equation(equation, wanted.has(equation.name)),
    ]),
  );
  return {
    values: builder.values,
    kernels: builder.kernels,
    inputs: inputValues,
    outputs: outputs.flatMap((name) => results.get(name) ?? []),
  };
}

const distinct = (indices: readonly Index[]): Index[] => [...new Set(indices)];
const indicesOf = ({ factors }: Pending): Index[] =>
  distinct(factors.flatMap((view) => view.indices));
const within = (indices: readonly Index[], others: readonly Index[]): boolean =>
  indices.every((index) => others.includes(index));

class Builder {
  readonly values: Value[] = [];
  readonly kernels: Kernel[] = [];
  private readonly named = new Map<string, { value: Value; modes: readonly number[] }>();
  private readonly known = new Map<string, Value>();
  private uses = 0;
  private current: Pick<Equation, 'name' | 'extents' | 'indexNames'> = {
    name: '',
    extents: [],
    indexNames: [],
  };

  input(name: string, shape: readonly number[]): Value {
    const id = this.values.length;
    const value = { id, name, shape, definitions: [], family: id, movable: true };
    this.values.push(value);
    this.named.set(name, { value, modes: upTo(shape.length) });
    return value;
  }

  equation(equation: Equation, isOutput: boolean): Value {
    this.current = equation;
    const { name, sum } = equation;
    const { value, indices } = this.sum(sum, name, isOutput);
    this.named.set(name, { value, modes: indices.map((index) => sum.indices.indexOf(index)) });
    return value;
  }

  private view({ operand }: Factor): View {
    if (operand.kind === 'sum') return this.sum(operand, `${this.current.name}_sum`, false);
    const entry = this.named.get(operand.name);
    if (!entry) throw new Error(`${operand.name} is used before its equation`);
    return { value: entry.value, indices: entry.modes.map((mode) => operand.indices[mode]) };
  }

  private sum({ indices, addends }: Sum, name: string, isOutput: boolean): View {
    const pending = addends.map((addend, position) => {
      const last = this.addend(addend, indices);
      const own = indicesOf(last);
      const sums = !within(own, indices);
      // A sum of products cannot also broadcast, and an element-wise sum cannot be done in place.
      const broadcasts = (sums || last.kind === 'contract') && !within(indices, own);
      const apart = broadcasts || (sums && last.kind === 'elementwise' && position > 0);
      return apart ? this.bare(this.store(last, indices), 1) : last;
    });
    return this.total(pending, indices, name, isOutput);
  }

  /** Multiplies from left to right, summing each index as soon as nothing later needs it. */
  private addend({ coefficient, factors }: Addend, needed: readonly Index[]): Pending {
    const views = factors.map((factor) => ({ ...this.view(factor), divides: factor.divides }));
    let pending: Pending = {
      kind: 'elementwise',
      coefficient: 1,
      factors: views.slice(0, 1).map((view) => ({ ...view, use: this.uses++ })),
    };
    for (let next = 1; next < views.length; next++) {
      const keep = [...needed, ...views.slice(next + 1).flatMap((view) => view.indices)];
      const right = views[next];
      const simple = pending.factors.length === 1 && !pending.factors[0].divides;
      const left = simple ? pending.factors[0] : this.store(pending, [...keep, ...right.indices]);
      pending = this.pair(left, right, right.divides, keep);
    }
    return { ...pending, coefficient };
  }

  private pair(first: View, second: View, divides: boolean, keep: readonly Index[]): Pending {
    const tidy = (view: View, other: View): View => {
      const wanted = [...keep, ...other.indices];
      const plain =
        within(view.indices, wanted) && distinct(view.indices).length === view.indices.length;
      return plain ? view : this.store(this.bare(view, 1), wanted);
    };
    const left = tidy(first, second);
    const right = divides ? second : tidy(second, first);
    const common = left.indices.filter((index) => right.indices.includes(index));
    const isOuter = common.length === 0 && left.indices.length > 0 && right.indices.length > 0;
    return {
      kind: !divides && (isOuter || !within(common, keep)) ? 'contract' : 'elementwise',
      coefficient: 1,
      factors: [
        { ...left, divides: false, use: this.uses++ },
        { ...right, divides, use: this.uses++ },
      ],
    };
  }

  private bare(view: View, coefficient: number): Pending {
    return {
      kind: 'elementwise',
      coefficient,
      factors: [{ ...view, divides: false, use: this.uses++ }],
    };
  }

  private store(pending: Pending, keep: readonly Index[]): View {
    const indices = indicesOf(pending).filter((index) => keep.includes(index));
    return this.total([pending], indices, `${this.current.name}_product`, false);
  }

  /** The value of a sum, which an equal sum shares unless it is an output and needs its own storage. */
  private total(
    addends: readonly Pending[],
    indices: readonly Index[],
    name: string,
    isOutput: boolean,
  ): View {
    const [first] = addends;
    if (
      !isOutput &&
      addends.length === 1 &&
      first.coefficient === 1 &&
      first.factors.length === 1
    ) {
      const [only] = first.factors;
      const relabels = only.indices.length === indices.length && within(indices, only.indices);
      if (relabels && !only.divides) return only;
    }
    const key = JSON.stringify([
      indices.map((index) => this.current.extents[index]),
      addends.map((addend) => {
        const all = distinct([...indices, ...indicesOf(addend)]);
        const factors = addend.factors.map((view) => [
          view.value.id,
          view.divides,
          view.indices.map((index) => all.indexOf(index)),
        ]);
        return [String(addend.coefficient), factors];
      }),
    ]);
    const value =
      (isOutput ? undefined : this.known.get(key)) ?? this.chain(addends, indices, name, isOutput);
    if (!this.known.has(key)) this.known.set(key, value);
    return { value, indices };
  }

  /** One value for each partial sum, with every way to reach it from the one before. */
  private chain(
    addends: readonly Pending[],
    indices: readonly Index[],
    name: string,
    isOutput: boolean,
  ): Value {
    const family = this.values.length;
    const shape = indices.map((index) => this.current.extents[index]);
    const add = (fields: Pick<Value, 'definitions'> & Partial<Value>): Value => {
      const value = { id: this.values.length, name, shape, family, movable: true, ...fields };
      this.values.push(value);
      return value;
    };
    const home = isOutput ? name : undefined;
    const isLocal = (addend: Pending): boolean =>
      addend.kind === 'elementwise' && within(indicesOf(addend), indices);

    const opening = this.kernel(addends.slice(0, 1), indices);
    const isCopy = isLocal(addends[0]) && addends[0].factors.length <= 1;
    let sum = add({
      definitions: [{ kernel: opening }],
      home,
      movable: !isCopy || addends.length === 1,
    });
    for (let count = 2; count <= addends.length; count++) {
      const addend = addends[count - 1];
      const kernel = this.kernel([addend], indices);
      const definitions: Definition[] = [{ kernel, accumulator: sum }];
      const fuses = count <= FUSED_ADDENDS && addends.slice(0, count).every(isLocal);
      if (fuses) definitions.push({ kernel: this.kernel(addends.slice(0, count), indices) });
      if (addend.kind === 'contract') {
        // The product may also be formed in a layout of its own, and brought to the sum afterwards.
        const value = add({ definitions: [{ kernel }], name: `${name}_product` });
        const landing = this.kernel([this.bare({ value, indices }, 1)], indices, true);
        definitions.push({ kernel: landing, accumulator: sum });
        if (count === 2 && isLocal(addends[0])) {
          // Or the first addend is added to it. Only in that role may it use the output's storage.
          const accumulator = isOutput ? add({ definitions: [{ kernel }], home }) : value;
          definitions.push({ kernel: opening, accumulator });
        }
      }
      sum = add({ definitions, home: fuses ? home : undefined });
    }
    return sum;
  }

  private kernel(
    addends: readonly Pending[],
    result: readonly Index[],
    landsProduct = false,
  ): Kernel {
    const all = distinct([...result, ...addends.flatMap(indicesOf)]);
    const operands: Operand[] = [];
    const monomials = addends.map(({ coefficient, factors }) => ({
      coefficient,
      factors: factors.map(({ value, indices, use, divides }) => ({
        operand:
          operands.push({ value, use, indices: indices.map((index) => all.indexOf(index)) }) - 1,
        divides,
      })),
    }));
    const kernel = {
      id: this.kernels.length,
      kind: addends[0].kind,
      monomials,
      operands,
      order: result.length,
      extents: all.map((index) => this.current.extents[index]),
      indexNames: all.map((index) => this.current.indexNames[index]),
      landsProduct,
    };
    this.kernels.push(kernel);
    return kernel;
  }
}
