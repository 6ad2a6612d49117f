import { describe, expect, it } from 'vitest';
import { validateProgram } from '../forms.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Distribution,
  Loop,
  Move,
  Operation,
  Reduction,
  Step,
} from '../../emit/distributed/program.js';
import { matrixProduct } from './examples.js';
import { assemble, type Placed, tensor } from './random-programs.js';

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

const reversed = tensor('reversed', [4, 4], [[], []], [1, 0]);
const [block, loop] = [tensor('block', [2, 4]), { count: 2 }];
const slice = { op: 'slice', source: a, target: block, mode: 0, loop } as const;
const insert = { ...slice, op: 'insert', source: block, target: b, accumulate: false } as const;
const copy = (source: DistributedTensor, target: DistributedTensor): Move => ({
  op: 'transpose',
  source,
  target,
});
const placed = (...steps: Placed[]) => ({ ...assemble(GRID, [a], [b], steps), constants: [a] });
const looped = (loop: Loop, ...steps: Operation[]) =>
  placed(...steps.map((step) => ({ ...step, loop })));
const resident = (...steps: Placed[]) => placed({ ...copy(a, c), once: true }, ...steps);
const freeing = (program: DistributedProgram, at: number, ...frees: DistributedTensor[]) => ({
  ...program,
  steps: program.steps.with(at, { ...program.steps[at], frees }),
});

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
  ['a repeats an index', contraction([c, 0, 2], [a, 0, 0], [b, 0, 2])],
  ['index 1 occurs only in a', contraction([c, 0, 2], [a, 0, 1], [b, 0, 2])],
  ['partial has no storage', withSteps(contract, reduce)],
  ['partial has storage', withSteps(allocate, allocate)],
  ['partial is read before it is written', withSteps(allocate, reduce)],
  ['C is read before it is written', withSteps(allocate, contract, { ...reduce, accumulate: true } as Step)],
  ['partial is read after it is freed', withSteps(allocate, contract, reduce, reduce)],
  ['partial is never freed', withSteps(allocate, contract, { ...reduce, frees: [] })],
  ['A is freed, but is not a temporary', withSteps({ ...allocate, frees: [valid.inputs[0]] })],
  ['the output C is never written', withSteps()],
  ['the input C is written', { ...valid, inputs: [...valid.inputs, ...valid.outputs], outputs: [] }],
  ['all in reverse', { ...valid, grid: [1, 1], inputs: [reversed, a] }],
  ['on one process', assemble([2], [reversed], [], [])],
  ['the memory limit: it must be a number of elements', { ...valid, memoryLimit: -1 }],
  ['tensor a: it is a constant, but not an input', { ...valid, constants: [a] }],
  ['step 1, slice (write block): it must be in a loop', placed({ ...slice, loop: undefined }, insert)],
  ['at least once, not 0', looped({ count: 0 }, slice, insert)],
  ['the loop covers 2 of the 4 indices in mode 0 of b', looped({ count: 1 }, slice, insert)],
  ['a has no mode 2', placed({ ...slice, mode: 2 })],
  ['may differ in shape only in mode 1', placed({ ...slice, mode: 1 })],
  ['differ in distribution', placed({ ...slice, target: tensor('x', [2, 4], [[0], []]) })],
  ['a block of 3 is not a multiple of its 2 processes',
    assemble(GRID, [rows], [], [{ ...slice, source: rows, target: tensor('x', [3], [[0]]) }])],
  ['the steps of its loop must be consecutive', placed(slice, insert, copy(a, c), { ...copy(a, c), loop })],
  ['ends at step 1: block gets its storage in a pass', placed(slice, { ...insert, loop: { count: 2 } })],
  ['b is read before its loop has made it whole', looped(loop, slice, insert, copy(b, c))],
  ['b is read before it is written', placed(slice, { ...insert, accumulate: true })],
  ['c must have its storage from before the loop', looped(loop, copy(a, c), slice, { ...insert, target: c })],
  ['the steps of the set-up must come first', placed(copy(a, b), { ...copy(a, c), once: true })],
  ['the set-up reads a, which is not a constant', { ...resident(copy(c, b)), constants: [] }],
  ['the set-up writes the output b', placed({ ...copy(a, b), once: true })],
  ['c is resident, but is written', resident(copy(a, c), copy(c, b))],
  ['c is resident, but is freed', freeing(resident(copy(c, b)), 1, c)],
];

describe('validateProgram', () => {
  it.each(BROKEN)('reports: %s (%#)', (cause, program) => {
    expect(() => validateProgram(program)).toThrow(cause);
  });
});
