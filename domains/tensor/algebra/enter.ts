// Enters checked equations into a table of tensors.
import { type Equation, type Equations, isPowerOfTwo, type Sum } from '../equations.js';
import { type Addend, isModerate, reframe, type Tensor } from './forms.js';
import { factorOf, type Table, type View, whole } from './table.js';

export interface Boundary {
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
}

export function enterEquations(table: Table, { inputs, equations, outputs }: Equations): Boundary {
  const named = new Map<string, View>();
  let origins = 0;

  function addendsOf(sum: Sum, equation: Equation): Addend[] {
    const axes = equation.indexNames.map((name, at) => ({ name, extent: equation.extents[at] }));
    return sum.addends.map((addend) => {
      const lineage = { origin: origins++, branch: 0, depth: 0 };
      let { coefficient } = addend;
      const factors = addend.factors.map(({ operand, divides }) => {
        let view =
          operand.kind === 'sum'
            ? table.view(addendsOf(operand, equation), `${equation.name}_sum`, 'written')
            : named.get(operand.name);
        if (!view) throw new Error(`${equation.name} uses a tensor before its equation`);
        const moved = divides ? coefficient / view.scale : coefficient * view.scale;
        const isExact = !divides || isPowerOfTwo(view.scale);
        if (view.scale === 1 || (isExact && isModerate({ coefficient: moved })))
          coefficient = moved;
        else view = whole(table.scaled(view, `${equation.name}_scaled`, lineage));
        table.mentions.set(view.tensor, (table.mentions.get(view.tensor) ?? 0) + 1);
        return factorOf(view, operand.indices, divides);
      });
      return reframe({ axes, lineage }, sum.indices, factors, coefficient);
    });
  }

  for (const input of inputs) named.set(input.name, whole(table.input(input)));
  const wanted = new Set(outputs);
  for (const equation of equations) {
    const { name, sum } = equation;
    const addends = addendsOf(sum, equation);
    const known = table.tensors.length;
    const view = wanted.has(name)
      ? whole(table.output(addends, name))
      : table.view(addends, name, 'written');
    if (equation.isExchange && view.tensor.id >= known) table.exchanges.add(view.tensor);
    named.set(name, view);
  }
  const tensorsOf = (names: readonly string[]): Tensor[] =>
    names.flatMap((name) => named.get(name)?.tensor ?? []);
  return { inputs: tensorsOf(inputs.map(({ name }) => name)), outputs: tensorsOf(outputs) };
}
