// The meaning of a program on global arrays, with no ranks, blocks or local orders.
import { expect } from 'vitest';
import type { DenseArray } from '../../emit/arrays/dense.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Formula,
  Indexed,
  Insertion,
  Slice,
  Step,
} from '../../emit/distributed/program.js';

const size = (shape: readonly number[]): number => shape.reduce((a, b) => a * b, 1);

function evaluate(formula: Formula, values: readonly number[]): number {
  if ('constant' in formula) return formula.constant;
  if ('operand' in formula) return values[formula.operand];
  const [a, b] = [evaluate(formula.left, values), evaluate(formula.right, values)];
  return { '+': a + b, '-': a - b, '*': a * b, '/': a / b }[formula.operator];
}

/** The steps in running order, each with the number of its pass. */
function* unrolled(steps: readonly Step[]): Generator<[Step, number]> {
  for (const step of steps) {
    const body = step.loop ? steps.filter(({ loop }) => loop === step.loop) : [step];
    if (step !== body[0]) continue;
    for (let pass = 0; pass < (step.loop?.count ?? 1); pass++)
      for (const inner of body) yield [inner, pass];
  }
}

export function plainLoops(
  program: DistributedProgram,
  inputs: Record<string, DenseArray>,
): Record<string, DenseArray> {
  const values = new Map(program.inputs.map((input) => [input, inputs[input.name].data]));
  const whole = (tensor: DistributedTensor): Indexed => ({
    tensor,
    indices: [...tensor.shape.keys()],
  });

  // A whole sum goes to element 0 of the partial modes: only their total has a meaning.
  function sum(
    operands: readonly Indexed[],
    target: Indexed,
    accumulate: boolean,
    term: (values: number[]) => number,
  ): void {
    const extents: number[] = [];
    for (const { tensor, indices } of [...operands, target])
      indices.forEach((index, mode) => (extents[index] = tensor.shape[mode]));
    const result = accumulate
      ? values.get(target.tensor)!.slice()
      : new Float64Array(size(target.tensor.shape));
    const point: number[] = [];
    const offset = ({ tensor, indices }: Indexed) =>
      tensor.shape.reduce((at, extent, mode) => at * extent + (point[indices[mode]] ?? 0), 0);
    const loop = (index: number): void => {
      if (index === extents.length)
        result[offset(target)] += term(operands.map((o) => values.get(o.tensor)![offset(o)]));
      else
        for (point[index] = 0; point[index] < (extents[index] ?? 1); point[index]++)
          loop(index + 1);
    };
    loop(0);
    values.set(target.tensor, result);
  }

  function cut(step: Slice | Insertion, pass: number): void {
    const { source, target, mode } = step;
    const [all, block] = step.op === 'slice' ? [source, target] : [target, source];
    const [length, width, inner] = [
      all.shape[mode],
      block.shape[mode],
      size(all.shape.slice(mode + 1)),
    ];
    const from = values.get(source)!;
    const to =
      step.op === 'slice' ? new Float64Array(size(block.shape)) : values.get(target)!.slice();
    for (let at = 0; at < size(block.shape); at++) {
      const index = pass * width + (Math.floor(at / inner) % width);
      if (index >= length) continue;
      const global = (Math.floor(at / inner / width) * length + index) * inner + (at % inner);
      if (step.op === 'slice') to[at] = from[global];
      else to[global] = from[at] + (step.accumulate ? to[global] : 0);
    }
    values.set(target, to);
  }

  const undefinedValues = ({ shape }: DistributedTensor) => new Float64Array(size(shape)).fill(NaN);
  for (const output of program.outputs) values.set(output, undefinedValues(output));
  for (const [step, pass] of unrolled(program.steps)) {
    if (step.op === 'allocate') values.set(step.target, undefinedValues(step.target));
    else if (step.op === 'slice' || step.op === 'insert') cut(step, pass);
    else if (step.op === 'contract')
      sum(
        [step.left, step.right],
        step.target,
        step.accumulate,
        ([a, b]) => step.coefficient * a * b,
      );
    else if (step.op === 'elementwise')
      sum(step.operands, step.target, false, (operands) => evaluate(step.formula, operands));
    else if ('accumulate' in step)
      sum([whole(step.source)], whole(step.target), step.accumulate, ([a]) => a);
    else values.set(step.target, values.get(step.source)!);
  }
  return Object.fromEntries(
    program.outputs.map((output) => [
      output.name,
      { shape: output.shape, data: values.get(output)! },
    ]),
  );
}

export function expectPlainLoops(
  program: DistributedProgram,
  inputs: Record<string, DenseArray>,
  actual: Record<string, DenseArray>,
): void {
  const expected = plainLoops(program, inputs);
  expect(Object.keys(actual)).toEqual(Object.keys(expected));
  const wrong = Object.entries(expected).filter(([name, { shape, data }]) => {
    expect(actual[name].shape).toEqual(shape);
    return data.some(
      (value, i) => !(Math.abs(actual[name].data[i] - value) <= 1e-10 * (1 + Math.abs(value))),
    );
  });
  expect(wrong.map(([name]) => name)).toEqual([]);
}
