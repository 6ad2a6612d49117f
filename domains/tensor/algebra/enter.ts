// Enters checked equations into a table of tensors.
import { type Formula, substituted } from '../../../emit/distributed/formula.js';
import {
  type Application,
  type Equation,
  type Equations,
  isPowerOfTwo,
  type Operand,
  type Sum,
} from '../equations.js';
import { type Addend, type Axis, isModerate, reframe, type Tensor } from './forms.js';
import { factorOf, type Table, type View, whole } from './table.js';

const axesOf = ({ indexNames, extents }: Equation): Axis[] =>
  indexNames.map((name, at) => ({ name, extent: extents[at] }));

export interface Boundary {
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
}

export function enterEquations(table: Table, { inputs, equations, outputs }: Equations): Boundary {
  const named = new Map<string, View>();
  let origins = 0;

  function viewOf(operand: Operand, equation: Equation): View {
    if (operand.kind === 'application') return whole(applied(operand, equation));
    if (operand.kind === 'sum')
      return table.view(addendsOf(operand, equation), `${equation.name}_sum`, 'written');
    const view = named.get(operand.name);
    if (!view) throw new Error(`${equation.name} uses a tensor before its equation`);
    return view;
  }

  const mention = ({ tensor }: View): unknown =>
    table.mentions.set(tensor, (table.mentions.get(tensor) ?? 0) + 1);

  function applied(application: Application, equation: Equation): Tensor {
    const { indices, operands, extreme } = application;
    const views = operands.map((operand) => viewOf(operand, equation));
    views.forEach(mention);
    const factors = views.map((view, at) => factorOf(view, operands[at].indices));
    const lineage = { origin: origins++, branch: 0, depth: 0 };
    const frame = reframe({ axes: axesOf(equation), lineage }, indices, factors);
    const formula = substituted(application.formula, (right): Formula => {
      const { scale } = views[right.operand];
      return scale === 1 ? right : { operator: '*', left: { constant: scale }, right };
    });
    const { sum, name } = equation;
    const isAll =
      sum.addends.length === 1 && sum.addends[0].factors.every((it) => it.operand === application);
    const kind = 'apply' in formula ? formula.apply : extreme;
    return table.mapped({ frame, formula, extreme }, isAll ? name : `${name}_${kind}`);
  }

  function addendsOf(sum: Sum, equation: Equation): Addend[] {
    const axes = axesOf(equation);
    return sum.addends.map((addend) => {
      const lineage = { origin: origins++, branch: 0, depth: 0 };
      let { coefficient } = addend;
      const factors = addend.factors.map(({ operand, divides }) => {
        let view = viewOf(operand, equation);
        const moved = divides ? coefficient / view.scale : coefficient * view.scale;
        const isExact = !divides || isPowerOfTwo(view.scale);
        if (view.scale === 1 || (isExact && isModerate({ coefficient: moved })))
          coefficient = moved;
        else view = whole(table.scaled(view, `${equation.name}_scaled`, lineage));
        mention(view);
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
