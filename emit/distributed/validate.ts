// Checks every precondition of the program form, so that no target has to.
import { match, P } from 'ts-pattern';
import { InputError } from '../../src/errors.js';
import {
  ascending,
  equalLists,
  hasNaturalOrder,
  isMove,
  matrixGroups,
  MOVES,
  processCount,
  readTensors,
  storedIndices,
  summedIndices,
  writtenTensor,
} from './layout.js';
import type {
  Contraction,
  DistributedProgram,
  DistributedTensor,
  Distribution,
  Elementwise,
  Formula,
  Grid,
  Indexed,
  Move,
  Operation,
  Reduction,
  Step,
} from './program.js';

class Violation extends Error {}

function demand(condition: boolean, cause: string): void {
  if (!condition) throw new Violation(cause);
}

function within(place: string, check: () => void): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof Violation)) throw error;
    throw new InputError(`invalid distributed program: ${place}: ${error.message}`);
  }
}

/** Throws an InputError that names the first step to break a rule of the program form. */
export function validateProgram({ grid, inputs, outputs, steps }: DistributedProgram): void {
  within('the grid', () =>
    demand(
      grid.length > 0 && grid.every((side) => Number.isSafeInteger(side) && side > 0),
      `its sides must be one or more positive integers, not ${show(grid)}`,
    ),
  );
  const parameters = [...inputs, ...outputs];
  const names = new Set<string>();
  const mentioned = steps.flatMap((step) => [...readTensors(step), writtenTensor(step)]);
  const temporaries = new Set(mentioned.filter((tensor) => !parameters.includes(tensor)));
  for (const tensor of [...parameters, ...temporaries]) {
    within(`tensor ${tensor.name}`, () => {
      demand(!names.has(tensor.name), 'its name is used twice');
      names.add(tensor.name);
      checkTensor(grid, tensor);
      demand(
        hasNaturalOrder(tensor) || !parameters.includes(tensor),
        'an input or output must be in natural local order',
      );
    });
  }

  const lifetimes = new Lifetimes(inputs, outputs);
  steps.forEach((step, position) =>
    within(`step ${position + 1}, ${step.op} (${step.equation})`, () => {
      checkOperation(grid, step);
      lifetimes.advance(step);
    }),
  );
  within('at its end', () => lifetimes.finish());
}

class Lifetimes {
  private readonly states = new Map<DistributedTensor, 'allocated' | 'written' | 'freed'>();

  constructor(
    private readonly inputs: readonly DistributedTensor[],
    private readonly outputs: readonly DistributedTensor[],
  ) {
    for (const input of inputs) this.states.set(input, 'written');
    for (const output of outputs) this.states.set(output, 'allocated');
  }

  advance(step: Step): void {
    const read = readTensors(step);
    for (const tensor of read) {
      const state = this.states.get(tensor);
      demand(state !== 'freed', `${tensor.name} is read after it is freed`);
      demand(state === 'written', `${tensor.name} is read before it is written`);
    }
    const target = writtenTensor(step);
    demand(!this.inputs.includes(target), `the input ${target.name} is written`);
    if (step.op === 'allocate') demand(!this.hasStorage(target), `${target.name} has storage`);
    else if (!isMove(step)) demand(this.hasStorage(target), `${target.name} has no storage`);
    this.states.set(target, step.op === 'allocate' ? 'allocated' : 'written');

    for (const tensor of step.frees) {
      demand(this.isTemporary(tensor), `${tensor.name} is freed, but is not a temporary`);
      demand(this.hasStorage(tensor), `${tensor.name} is freed, but has no storage`);
      demand(
        tensor === target || read.includes(tensor),
        `${tensor.name} is freed later than its last use`,
      );
      this.states.set(tensor, 'freed');
    }
  }

  finish(): void {
    for (const [tensor, state] of this.states) {
      if (this.isTemporary(tensor)) demand(state === 'freed', `${tensor.name} is never freed`);
      else demand(state === 'written', `the output ${tensor.name} is never written`);
    }
  }

  private hasStorage(tensor: DistributedTensor): boolean {
    return (this.states.get(tensor) ?? 'freed') !== 'freed';
  }

  private isTemporary(tensor: DistributedTensor): boolean {
    return !this.inputs.includes(tensor) && !this.outputs.includes(tensor);
  }
}

const show = (value: unknown): string => JSON.stringify(value);
const isNatural = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
const isDistinct = (values: readonly number[]): boolean => new Set(values).size === values.length;
const isPrefix = (short: readonly number[], long: readonly number[]): boolean =>
  equalLists(short, long.slice(0, short.length));
const sameGridModes = (a: Distribution, b: Distribution): boolean =>
  equalLists(ascending(a.flat()), ascending(b.flat()));

function checkTensor(grid: Grid, { shape, distribution, order }: DistributedTensor): void {
  demand(shape.every(isNatural), `its extents ${show(shape)} must be whole numbers`);
  demand(distribution.length === shape.length, 'it needs one tuple for each mode');
  const used = distribution.flat();
  demand(
    isDistinct(used) && used.every((mode) => isNatural(mode) && mode < grid.length),
    `its distribution ${show(distribution)} repeats a grid mode, or names one that the grid lacks`,
  );
  demand(
    equalLists(ascending(order), [...shape.keys()]),
    `its local order ${show(order)} is not a permutation of its modes`,
  );
}

function checkOperation(grid: Grid, operation: Operation): void {
  match(operation)
    .with({ op: P.union(...MOVES) }, (move) => checkMove(grid, move))
    .with({ op: P.union('reduceScatter', 'allReduce') }, (sum) => checkReduction(grid, sum))
    .with({ op: 'contract' }, (contraction) => checkContraction(grid, contraction))
    .with({ op: 'elementwise' }, (elementwise) => checkElementwise(grid, elementwise))
    .with({ op: 'allocate' }, () => undefined)
    .exhaustive();
}

function checkMove(grid: Grid, { op, source, target }: Move): void {
  demand(source !== target, 'the source is also the target');
  demand(equalLists(source.shape, target.shape), 'the source and the target differ in shape');
  const [from, to] = [source.distribution, target.distribution];
  const everyMode = (holds: (a: readonly number[], b: readonly number[]) => boolean): boolean =>
    from.every((tuple, mode) => holds(tuple, to[mode]));
  const possible = match(op)
    .with('allGather', () => everyMode((a, b) => isPrefix(b, a)))
    .with('localRedistribute', () => everyMode(isPrefix))
    .with(
      'allToAll',
      () => sameGridModes(from, to) && everyMode((a, b) => isPrefix(a, b) || isPrefix(b, a)),
    )
    .with(
      'permutation',
      () =>
        sameGridModes(from, to) &&
        everyMode((a, b) => processCount(grid, a) === processCount(grid, b)),
    )
    .with('transpose', () => everyMode(equalLists))
    .exhaustive();
  demand(possible, `it cannot take ${show(from)} to ${show(to)}`);
}

/** Checks the modes of `tensor` from `first` on, and returns their tuples. */
function partialTuples(grid: Grid, tensor: DistributedTensor, first: number): Distribution {
  const tuples = tensor.distribution.slice(first);
  demand(
    tuples.every((tuple, offset) => tensor.shape[first + offset] === processCount(grid, tuple)),
    `a partial mode of ${tensor.name} must have one element on each process`,
  );
  demand(
    tensor.order.slice(first).every((mode) => mode >= first),
    `the partial modes of ${tensor.name} must be stored last`,
  );
  return tuples;
}

function checkReduction(grid: Grid, { op, source, target }: Reduction): void {
  demand(isPrefix(target.shape, source.shape), "the source must begin with the target's modes");
  const summed = partialTuples(grid, source, target.shape.length);
  demand(summed.flat().length > 0, 'no partial mode is distributed');
  const [from, to] = [source.distribution, target.distribution];
  const possible =
    op === 'allReduce'
      ? to.every((tuple, mode) => equalLists(from[mode], tuple))
      : to.every((tuple, mode) => isPrefix(from[mode], tuple)) && sameGridModes(from, to);
  demand(possible, `it cannot take ${show(from)} to ${show(to)}`);
}

/** What contractions and element-wise steps share: each index means one thing on every process. */
function checkIndices(grid: Grid, operands: readonly Indexed[], target: Indexed): void {
  demand(isDistinct(target.indices), 'the target repeats an index');
  const known = new Map<number, { extent: number; tuple: readonly number[] }>();
  for (const [position, { tensor, indices }] of [target, ...operands].entries()) {
    demand(
      indices.every(isNatural) &&
        (position === 0
          ? indices.length <= tensor.shape.length
          : indices.length === tensor.shape.length),
      `${show(indices)} are not indices for the ${tensor.shape.length} modes of ${tensor.name}`,
    );
    indices.forEach((index, mode) => {
      const [extent, tuple] = [tensor.shape[mode], tensor.distribution[mode]];
      const first = known.get(index) ?? { extent, tuple };
      known.set(index, first);
      const place = `index ${index}, in mode ${mode} of ${tensor.name},`;
      demand(extent === first.extent, `${place} has extent ${extent}, not ${first.extent}`);
      const expected = indices.indexOf(index) === mode ? first.tuple : [];
      demand(equalLists(tuple, expected), `${place} has ${show(tuple)}, not ${show(expected)}`);
    });
  }
  const tuples = [...known.values()].map(({ tuple }) => tuple);
  demand(isDistinct(tuples.flat()), 'two indices share a grid mode');
  const summed = summedIndices(operands, target).map((index) => known.get(index)?.tuple ?? []);
  const partial = partialTuples(grid, target.tensor, target.indices.length);
  demand(
    sameGridModes(summed, partial),
    `the summed indices have ${show(summed)}, but the target's partial modes have ${show(partial)}`,
  );
}

function checkContraction(grid: Grid, { left, right, target }: Contraction): void {
  checkIndices(grid, [left, right], target);
  const { rows, columns, summed, batch } = matrixGroups(left, right, target);
  for (const [operand, form, expected] of [
    [left, 'M K B', [...rows, ...summed, ...batch]],
    [right, 'K N B', [...summed, ...columns, ...batch]],
    [target, 'M N B', [...rows, ...columns, ...batch]],
  ] as const) {
    const [name, stored] = [operand.tensor.name, storedIndices(operand)];
    demand(isDistinct(stored), `${name} repeats an index`);
    demand(
      equalLists(stored, expected),
      `${name} stores the indices ${show(stored)}, but ${form} is ${show(expected)}`,
    );
  }
  demand(![left.tensor, right.tensor].includes(target.tensor), 'the target is also a factor');
}

function checkElementwise(grid: Grid, { formula, operands, target }: Elementwise): void {
  checkIndices(grid, operands, target);
  checkFormula(formula, operands.length);
  const isSum = summedIndices(operands, target).length > 0;
  for (const { tensor, indices } of operands) {
    demand(
      tensor !== target.tensor || (!isSum && equalLists(indices, target.indices)),
      'the target may be an operand only with the same indices, and if nothing is summed',
    );
  }
}

function checkFormula(formula: Formula, operandCount: number): void {
  if ('operator' in formula) {
    demand(['+', '-', '*', '/'].includes(formula.operator), 'the formula has an unknown operator');
    checkFormula(formula.left, operandCount);
    checkFormula(formula.right, operandCount);
  } else if ('operand' in formula) {
    demand(
      isNatural(formula.operand) && formula.operand < operandCount,
      `the formula uses operand ${formula.operand}, but there are ${operandCount}`,
    );
  }
}
