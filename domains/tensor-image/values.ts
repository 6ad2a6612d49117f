// The named arrays of a mixed specification. Each is an input, a tensor equation or a convolution,
// and other forms of them bring further values, which no line of the specification names.
import { equalLists } from '../../emit/distributed/layout.js';
import {
  type Equation,
  type Equations,
  type Index,
  type Input,
  type Operand,
  operandsIn,
  type Reference,
} from '../tensor/equations.js';
import { memo } from '../tensor/memo.js';
import { checkSpecification, type Sizes } from '../tensor/syntax/index.js';
import type { Access, Assignment, Filter, TensorSpecification } from '../tensor/syntax/tree.js';
import { filtersOf } from './filters.js';

interface Reading {
  readonly operands: readonly Value[];
  /** The values that it makes needless, so that their operands count as its own. */
  readonly replaces: readonly Value[];
}

export type Computation = Reading & { readonly equation: Equation };
export type Convolution = Reading & { readonly filter: Filter };

/** A way to compute a value from others. */
export type Form = Computation | Convolution;

export interface Value {
  readonly name: string;
  readonly shape: readonly number[];
  /** As it is written. An input has none. */
  readonly form?: Form;
  readonly input?: Input;
  /** The values of the specification that read it. */
  readonly users: Set<Value>;
  /** Whether a convolution leads to it. */
  readonly isFiltered: boolean;
  /** Whether anything leads to it but convolutions and arithmetic point by point. */
  readonly isFactored: boolean;
}

export class Values {
  /** The specification, in which a `conv` is a reference to a name that has no equation. */
  readonly equations: Equations;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  /** Those of the specification, each after its operands. */
  readonly written: readonly Value[];
  private readonly byName = new Map<string, Value>();
  private readonly convolutions = new Map<string, Value>();

  constructor(specification: TensorSpecification, sizes: Sizes) {
    const filters = filtersOf(specification);
    const keyOf = (access: Access): string =>
      JSON.stringify([access.tensor.text, filters.get(access)]);
    // `Y[i,j] = conv(X, m)[i,j]` is no copy: it gives the convolution its name.
    const names = new Map<string, string>();
    for (const assignment of specification.assignments) {
      const access = onlyConvolution(assignment);
      if (access) memo(names, keyOf(access), () => assignment.left.tensor.text);
    }
    const accesses = new Map<string, Access>();
    this.equations = checkSpecification(specification, sizes, (access, taken) => {
      const name = memo(names, keyOf(access), () => freeName(`${access.tensor.text}_conv`, taken));
      taken.add(name);
      accesses.set(name, access);
      return name;
    });

    const { inputs, equations, outputs } = this.equations;
    const facts = { isFiltered: false, isFactored: false };
    this.inputs = inputs.map((input) => {
      const value = {
        name: input.name,
        shape: input.shape,
        input,
        users: new Set<Value>(),
        ...facts,
      };
      this.byName.set(input.name, value);
      return value;
    });
    for (const equation of equations) {
      for (const name of namesIn(equation)) {
        const access = accesses.get(name);
        if (!access || this.byName.has(name)) continue;
        const operands = [this.named(access.tensor.text)];
        this.add(name, { filter: filters.get(access) as Filter, operands, replaces: [] });
      }
      if (!accesses.has(equation.name)) this.add(equation.name, this.computation(equation, []));
    }
    this.outputs = outputs.map((name) => this.named(name));
    this.written = [...this.byName.values()];
    for (const value of this.written)
      for (const it of value.form?.operands ?? []) it.users.add(value);
  }

  named(name: string): Value {
    return this.byName.get(name) as Value;
  }

  computation(equation: Equation, replaces: readonly Value[]): Computation {
    return { equation, operands: namesIn(equation).map((name) => this.named(name)), replaces };
  }

  convolved(operand: Value, filter: Filter, replaces: readonly Value[]): Value {
    return memo(this.convolutions, JSON.stringify([operand.name, filter]), () =>
      this.add(freeName(`${operand.name}_conv`, this.byName), {
        filter,
        operands: [operand],
        replaces,
      }),
    );
  }

  /** Makes a part of an equation a value of its own, with these indices. */
  apart(
    within: Equation,
    part: Operand,
    indices: readonly Index[],
    replaces: readonly Value[],
  ): Reference {
    const name = freeName(`${within.name}_inner`, this.byName);
    const whole = [{ coefficient: 1, factors: [{ operand: part, divides: false }] }];
    const sum = {
      kind: 'sum',
      indices,
      addends: part.kind === 'sum' ? part.addends : whole,
    } as const;
    const { indexNames, extents } = within;
    this.add(name, this.computation({ name, sum, indexNames, extents }, replaces));
    return { kind: 'reference', name, indices };
  }

  private add(name: string, form: Form): Value {
    const { operands } = form;
    const equation = 'equation' in form ? form.equation : undefined;
    const value = {
      name,
      shape: equation?.sum.indices.map((index) => equation.extents[index]) ?? operands[0].shape,
      form,
      users: new Set<Value>(),
      isFiltered: !equation || operands.some((it) => it.isFiltered),
      isFactored: operands.some((it) => it.isFactored) || (!!equation && mixesIndices(equation)),
    };
    this.byName.set(name, value);
    return value;
  }
}

/** Whether it is more than arithmetic point by point. */
export const mixesIndices = ({ sum }: Equation): boolean =>
  [...operandsIn(sum)].some(
    ({ kind, indices }) =>
      kind === 'reference' && indices.length > 0 && !equalLists(indices, sum.indices),
  );

const namesIn = ({ sum }: Equation): string[] => [
  ...new Set([...operandsIn(sum)].flatMap((it) => (it.kind === 'reference' ? it.name : []))),
];

function freeName(stem: string, taken: { has(name: string): boolean }): string {
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = stem + n;
  return name;
}

function onlyConvolution({ left, right: { products } }: Assignment): Access | undefined {
  const [{ negated, factors }] = products;
  const [{ operand, divides }] = factors;
  const spelled = ({ indices }: Access): string => String(indices.map(({ text }) => text));
  const isAlone = products.length === 1 && factors.length === 1 && !negated && !divides;
  return isAlone &&
    operand.kind === 'access' &&
    operand.filter &&
    spelled(operand) === spelled(left)
    ? operand
    : undefined;
}
