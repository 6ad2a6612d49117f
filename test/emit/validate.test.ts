import { describe, expect, it } from 'vitest';
import { validateProgram } from '../../emit/distributed/index.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Distribution,
  Move,
  Operation,
  Reduction,
  Step,
} from '../../emit/distributed/program.js';
import { matrixProduct } from './examples.js';
import { assemble, tensor } from './random-programs.js';

const GRID = [2, 3];

function move(op: Move['op'], from: Distribution, to: Distribution): DistributedProgram {
  const [source, target] = [tensor('x', [4, 4], from), tensor('y', [4, 4], to)];
  return assemble(GRID, [source], [target], [{ op, source, target }]);
}

function reduction(op: Reduction['op'], source: DistributedTensor, to: Distribution) {
  const target = tensor('y', [4], to);
  return assemble(GRID, [source], [target], [{ op, source, target, accumulate: false }]);
}

type Use = [DistributedTensor, ...number[]];
const indexed = ([tensor, ...indices]: Use) => ({ tensor, indices });

function elementwise(target: Use, ...operands: Use[]): DistributedProgram {
  const step: Operation = {
    op: 'elementwise',
    formula: { operand: 0 },
    operands: operands.map(indexed),
    target: indexed(target),
  };
  const inputs = operands.map(([input]) => input).filter((input) => input !== target[0]);
  return assemble(GRID, inputs, [target[0]], [step]);
}

function contraction(target: Use, left: Use, right: Use): DistributedProgram {
  const operands = { left: indexed(left), right: indexed(right), target: indexed(target) };
  const step: Operation = { op: 'contract', coefficient: 1, accumulate: false, ...operands };
  return assemble(GRID, [left[0], right[0]], [target[0]], [step]);
}

const valid = matrixProduct(2, 3, 4);
const [allocate, contract, reduce] = valid.steps;
const withSteps = (...steps: Step[]): DistributedProgram => ({ ...valid, steps });
const [a, b, c] = ['a', 'b', 'c'].map((name) => tensor(name, [4, 4]));
const split = tensor('split', [4, 4], [[0], [1]]);
const rows = tensor('rows', [4], [[0]]);

// prettier-ignore
const BROKEN: [string, DistributedProgram][] = [
  ['positive integers', { ...valid, grid: [0] }],
  ['name is used twice', { ...valid, inputs: [...valid.inputs, tensor('partial', [])] }],
  ['repeats a grid mode', move('transpose', [[0], [0]], [[0], [0]])],
  ['one that the grid lacks', move('transpose', [[2], []], [[2], []])],
  ['not a permutation', { ...valid, inputs: [tensor('x', [1, 1], [[], []], [1, 1])] }],
  ['natural local order', { ...valid, inputs: [tensor('x', [1, 1], [[], []], [1, 0])] }],
  ['step 1, allGather (write y): it cannot take', move('allGather', [[0, 1], []], [[1], []])],
  ['cannot take', move('localRedistribute', [[0], []], [[1, 0], []])],
  ['cannot take', move('allToAll', [[0], [1]], [[1], [0]])],
  ['cannot take', move('allToAll', [[0, 1], []], [[], [0]])],
  ['cannot take', move('permutation', [[0], [1]], [[1], [0]])],
  ['cannot take', { ...move('permutation', [[0], []], [[1], []]), grid: [2, 2] }],
  ['cannot take', move('transpose', [[0], []], [[], []])],
  ['cannot take', reduction('reduceScatter', tensor('x', [4, 6], [[], [0, 1]]), [[0]])],
  ['cannot take', reduction('allReduce', tensor('x', [4, 2], [[], [0]]), [[0]])],
  ['one element on each process', reduction('allReduce', tensor('x', [4, 3], [[], [0]]), [[]])],
  ['no partial mode is distributed', reduction('allReduce', tensor('x', [4, 1]), [[]])],
  ['has [0], not []', elementwise([a, 0, 1], [split, 0, 1])],
  ['has [1], not []', elementwise([rows, 0], [split, 0, 0])],
  ['has extent 4, not 5', elementwise([tensor('y', [5]), 0], [a, 0, 1])],
  ['partial modes have []', elementwise([rows, 0], [split, 0, 1])],
  ['share a grid mode', elementwise([tensor('y', [4], [[0]]), 0], [rows, 1])],
  ['the target repeats an index', elementwise([a, 0, 0], [b, 0, 1])],
  ['only with the same indices', elementwise([a, 0, 1], [a, 1, 0])],
  ['uses operand 0, but there are 0', elementwise([a, 0, 1])],
  ['a stores the indices [1,0], but M K B is [0,1]', contraction([c, 0, 2], [a, 1, 0], [b, 1, 2])],
  ['but M N B is [0,2]', contraction([c, 2, 0], [a, 0, 1], [b, 1, 2])],
  ['partial has no storage', withSteps(contract, reduce)],
  ['partial has storage', withSteps(allocate, allocate)],
  ['partial is read before it is written', withSteps(allocate, reduce)],
  ['C is read before it is written', withSteps(allocate, contract, { ...reduce, accumulate: true } as Step)],
  ['partial is read after it is freed', withSteps(allocate, contract, reduce, reduce)],
  ['partial is never freed', withSteps(allocate, contract, { ...reduce, frees: [] })],
  ['A is freed, but is not a temporary', withSteps({ ...allocate, frees: [valid.inputs[0]] })],
  ['the output C is never written', withSteps()],
  ['the input C is written', { ...valid, inputs: [...valid.inputs, ...valid.outputs], outputs: [] }],
];

describe('validateProgram', () => {
  it.each(BROKEN)('reports: %s (%#)', (cause, program) => {
    expect(() => validateProgram(program)).toThrow(cause);
  });
});
