// A stage of convolutions and arithmetic, as the image domain takes it.
import { match } from 'ts-pattern';
import type { Formula } from '../../emit/distributed/formula.js';
import { product } from '../../emit/distributed/layout.js';
import { InputError } from '../../src/errors.js';
import type { Mask, Node, Operation, Pipeline } from '../image/pipeline.js';
import { LIMITS } from '../image/syntax/limits.js';
import type { Addend, Operand } from '../tensor/equations.js';
import type { Form, Value } from './values.js';

/**
 * The shape in which an array is convolved, and that of its mask. One with too many modes has those
 * merged that lie side by side and that the mask leaves alone. Nothing, if that is not enough.
 */
export function imageShape(
  shape: readonly number[],
  mask: Mask,
): { shape: number[]; sides: number[] } | undefined {
  const merged = { shape: Array<number>(), sides: Array<number>() };
  shape.forEach((extent, mode) => {
    const side = mask.shape[mode];
    if (shape.length > LIMITS.dimensions && side === 1 && merged.sides.at(-1) === 1)
      merged.shape[merged.shape.length - 1] *= extent;
    else {
      merged.shape.push(extent);
      merged.sides.push(side);
    }
  });
  return merged.shape.length <= LIMITS.dimensions && product(shape) <= LIMITS.points
    ? merged
    : undefined;
}

/** Its inputs are the sources that have modes, and its scalars are the others. */
export function pipelineOf(members: ReadonlyMap<Value, Form>, sources: readonly Value[]): Pipeline {
  const nodes: Node[] = [];
  const add = (operation: Operation, ...operands: number[]): number =>
    nodes.push({ ...operation, operands }) - 1;
  const constant = (value: number): number => add({ op: 'constant', value });
  const [inputs, scalars] = [true, false].map((has) =>
    sources.filter((it) => it.shape.length > 0 === has),
  );
  const images = new Map([
    ...inputs.map(({ name }, input) => [name, add({ op: 'input', input })] as const),
    ...scalars.map(({ name }, parameter) => [name, add({ op: 'parameter', parameter })] as const),
  ]);

  const ofFormula = (formula: Formula, operands: readonly number[]): number => {
    if ('constant' in formula) return constant(formula.constant);
    if ('operand' in formula) return operands[formula.operand];
    if (!('apply' in formula) || formula.apply === 'finite')
      throw new Error('a specification applies only functions, to operands and numbers');
    const op = formula.apply === 'pow' ? '^' : formula.apply;
    return add({ op }, ...formula.to.map((it) => ofFormula(it, operands)));
  };
  const ofAddend = ({ coefficient, factors }: Addend): number => {
    const isBare = Math.abs(coefficient) === 1 && factors[0]?.divides === false;
    const image = factors
      .slice(Number(isBare))
      .reduce(
        (left, { operand, divides }) => add({ op: divides ? '/' : '*' }, left, ofOperand(operand)),
        isBare ? ofOperand(factors[0].operand) : constant(coefficient),
      );
    return isBare && coefficient < 0 ? add({ op: 'negate' }, image) : image;
  };
  const ofOperand = (operand: Operand): number =>
    match(operand)
      .with({ kind: 'reference' }, ({ name }) => images.get(name) as number)
      .with({ kind: 'application' }, (it) => ofFormula(it.formula, it.operands.map(ofOperand)))
      .with({ kind: 'sum' }, ({ addends }) =>
        addends.map(ofAddend).reduce((a, b) => add({ op: '+' }, a, b)),
      )
      .exhaustive();

  let [shape, result]: [readonly number[], string] = [[], ''];
  for (const [value, form] of members) {
    [shape, result] = [value.shape, value.name];
    if ('equation' in form) images.set(result, ofOperand(form.equation.sum));
    else {
      const { mask, boundary } = form.filter;
      const [{ name }] = form.operands;
      const view = imageShape(shape, mask);
      if (!view)
        throw new InputError(
          `conv takes up to ${LIMITS.points} elements, but ${name} has ${product(shape)}`,
        );
      const operation = { op: 'conv', mask: { ...mask, shape: view.sides }, boundary } as const;
      images.set(result, add(operation, images.get(name) as number));
      shape = view.shape;
    }
    const node = images.get(result) as number;
    if (nodes[node].operands.length > 0) nodes[node] = { name: result, ...nodes[node] };
  }
  return {
    shape,
    precision: 'f64',
    inputs: inputs.map(({ name }) => ({ name, type: 'f64' })),
    parameters: scalars.map(({ name }) => name),
    hasScalarsApart: true,
    tables: [],
    nodes,
    outputs: [{ name: result, type: 'f64', node: images.get(result) as number }],
  };
}
