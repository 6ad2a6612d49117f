// Checks every precondition of the program form, so that no target has to.
import { match, P } from 'ts-pattern';
import { InputError } from '../../src/errors.js';
import {
  allocatesTarget,
  ascending,
  equalLists,
  hasNaturalOrder,
  MOVES,
  processCount,
  product,
  readTensors,
  summedIndices,
  tensorsOf,
  writtenTensor,
} from './layout.js';
import { type PlacedStep, type Stretch, stretchesOf } from './lifetimes.js';
import { keptModes, packedShape } from './packing.js';
import type {
  Contraction,
  DistributedProgram,
  DistributedTensor,
  Distribution,
  Elementwise,
  Formula,
  Grid,
  Indexed,
  Insertion,
  Loop,
  Move,
  Reduction,
  Repacking,
  Slice,
  Step,
} from './program.js';

class Violation extends Error {}

function demand(condition: boolean, cause: string): void {
  if (!condition) throw new Violation(cause);
}

/** Throws an InputError that names the first step to break a rule of the program form. */
export function validateProgram(program: DistributedProgram): void {
  const { grid, inputs, outputs, steps, constants = [], memoryLimit = Infinity } = program;
  let place = 'the grid';
  try {
    demand(
      grid.length > 0 && grid.every((side) => isNatural(side) && side > 0),
      `its sides must be one or more positive integers, not ${show(grid)}`,
    );
    place = 'the memory limit';
    demand(memoryLimit >= 0, `it must be a number of elements, not ${memoryLimit}`);
    const parameters = [...inputs, ...outputs];
    const inCOrder = product(grid) === 1 && parameters.every(hasReverseOrder);
    const names = new Set<string>();
    const temporaries = new Set(steps.flatMap(tensorsOf).filter((it) => !parameters.includes(it)));
    for (const tensor of [...parameters, ...temporaries]) {
      place = `tensor ${tensor.name}`;
      demand(!names.has(tensor.name), 'its name is used twice');
      names.add(tensor.name);
      checkTensor(grid, tensor);
      demand(
        inCOrder || hasNaturalOrder(tensor) || temporaries.has(tensor),
        'inputs and outputs must all be in natural local order or, on one process, all in reverse',
      );
    }
    for (const constant of constants) {
      place = `tensor ${constant.name}`;
      demand(inputs.includes(constant), 'it is a constant, but not an input');
    }

    const lifetimes = new Lifetimes(inputs, outputs, constants);
    let position = 0;
    for (const stretch of stretchesOf(program)) {
      for (const placed of stretch.steps) {
        place = `step ${++position}, ${placed.step.op} (${placed.step.equation})`;
        if (placed === stretch.steps[0]) lifetimes.enter(stretch);
        checkStep(grid, placed.step);
        lifetimes.advance(placed);
      }
      place = `the loop that ends at step ${position}`;
      lifetimes.leave(stretch);
    }
    place = 'at its end';
    lifetimes.finish();
  } catch (error) {
    if (!(error instanceof Violation)) throw error;
    throw new InputError(`invalid distributed program: ${place}: ${error.message}`);
  }
}

/** A tensor is `filling` from its first insertion to the end of that loop. */
type State = 'allocated' | 'filling' | 'written' | 'freed';

class Lifetimes {
  private readonly states = new Map<DistributedTensor, State>();
  private readonly loops = new Set<Loop>();
  /** The temporaries that had storage when the current loop began. */
  private older = new Set<DistributedTensor>();
  /** Known once the set-up has ended. */
  private residents?: Set<DistributedTensor>;

  constructor(
    private readonly inputs: readonly DistributedTensor[],
    private readonly outputs: readonly DistributedTensor[],
    private readonly constants: readonly DistributedTensor[],
  ) {
    for (const input of inputs) this.states.set(input, 'written');
    for (const output of outputs) this.states.set(output, 'allocated');
  }

  enter({ loop, once }: Stretch): void {
    if (once) demand(!this.residents, 'the steps of the set-up must come first');
    else this.residents ??= this.liveTemporaries();
    if (!loop) return;
    demand(
      isNatural(loop.count) && loop.count > 0,
      `its loop must run a whole number of times, at least once, not ${loop.count}`,
    );
    demand(
      !this.loops.has(loop),
      'the steps of its loop must be consecutive, and all in the set-up or all after it',
    );
    this.loops.add(loop);
    this.older = this.liveTemporaries();
  }

  advance({ step, frees }: PlacedStep): void {
    for (const tensor of readTensors(step)) {
      const state = this.states.get(tensor);
      demand(state !== 'freed', `${tensor.name} is read after it is freed`);
      demand(state !== 'filling', `${tensor.name} is read before its loop has made it whole`);
      demand(state === 'written', `${tensor.name} is read before it is written`);
      demand(
        !step.once || !this.inputs.includes(tensor) || this.constants.includes(tensor),
        `the set-up reads ${tensor.name}, which is not a constant`,
      );
    }
    this.write(step, writtenTensor(step));
    for (const tensor of frees) this.free(tensor, tensorsOf(step));
  }

  leave({ loop, steps, frees }: Stretch): void {
    if (!loop) return;
    for (const tensor of this.liveTemporaries())
      demand(this.older.has(tensor), `${tensor.name} gets its storage in a pass, but outlives it`);
    for (const [tensor, state] of this.states)
      if (state === 'filling') this.states.set(tensor, 'written');
    const used = steps.flatMap(({ step }) => tensorsOf(step));
    for (const tensor of frees) this.free(tensor, used);
  }

  finish(): void {
    const residents = this.residents ?? this.liveTemporaries();
    for (const tensor of this.liveTemporaries())
      demand(residents.has(tensor), `${tensor.name} is never freed`);
    for (const output of this.outputs)
      demand(this.states.get(output) === 'written', `the output ${output.name} is never written`);
  }

  private write(step: Step, target: DistributedTensor): void {
    const { name } = target;
    demand(!this.inputs.includes(target), `the input ${name} is written`);
    demand(!step.once || this.isTemporary(target), `the set-up writes the output ${name}`);
    demand(!this.residents?.has(target), `${name} is resident, but is written`);
    if (step.op === 'allocate') demand(!this.hasStorage(target), `${name} has storage`);
    else if (!allocatesTarget(step)) demand(this.hasStorage(target), `${name} has no storage`);
    if (step.op !== 'insert')
      return void this.states.set(target, step.op === 'allocate' ? 'allocated' : 'written');
    demand(
      this.older.has(target) || !this.isTemporary(target),
      `${name} must have its storage from before the loop`,
    );
    if (this.states.get(target) === 'allocated') this.states.set(target, 'filling');
  }

  private free(tensor: DistributedTensor, justUsed: readonly DistributedTensor[]): void {
    demand(this.isTemporary(tensor), `${tensor.name} is freed, but is not a temporary`);
    demand(this.hasStorage(tensor), `${tensor.name} is freed, but has no storage`);
    demand(!this.residents?.has(tensor), `${tensor.name} is resident, but is freed`);
    demand(justUsed.includes(tensor), `${tensor.name} is freed later than its last use`);
    this.states.set(tensor, 'freed');
  }

  private liveTemporaries(): Set<DistributedTensor> {
    return new Set(
      [...this.states.keys()].filter((t) => this.hasStorage(t) && this.isTemporary(t)),
    );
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
const hasReverseOrder = ({ order }: DistributedTensor): boolean =>
  order.every((mode, position) => mode === order.length - 1 - position);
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

function checkStep(grid: Grid, step: Step): void {
  match(step)
    .with({ op: P.union(...MOVES) }, (move) => checkMove(grid, move))
    .with({ op: P.union('reduceScatter', 'allReduce') }, (sum) => checkReduction(grid, sum))
    .with({ op: 'contract' }, (contraction) => checkContraction(grid, contraction))
    .with({ op: 'elementwise' }, (elementwise) => checkElementwise(grid, elementwise))
    .with({ op: P.union('slice', 'insert') }, (cut) => checkCut(grid, cut, cut.loop))
    .with({ op: 'repack' }, checkRepacking)
    .with({ op: 'allocate' }, () => undefined)
    .exhaustive();
}

function checkMove(grid: Grid, { op, source, target }: Move): void {
  demand(source !== target, 'the source is also the target');
  demand(equalLists(source.shape, target.shape), 'the source and the target differ in shape');
  checkReach(grid, op, source.distribution, target.distribution);
}

type Tuple = Distribution[number];
type Transfer = (Move | Reduction)['op'];

/** What each transfer can make of the tuple of one mode. */
const REACHES: Record<Transfer, (from: Tuple, to: Tuple, grid: Grid) => boolean> = {
  allGather: (from, to) => isPrefix(to, from),
  allToAll: (from, to) => isPrefix(from, to) || isPrefix(to, from),
  permutation: (from, to, grid) => processCount(grid, from) === processCount(grid, to),
  localRedistribute: isPrefix,
  transpose: equalLists,
  reduceScatter: isPrefix,
  allReduce: equalLists,
};

function checkReach(grid: Grid, op: Transfer, from: Distribution, to: Distribution): void {
  const keepsGridModes = op === 'allToAll' || op === 'permutation' || op === 'reduceScatter';
  demand(
    to.every((tuple, mode) => REACHES[op](from[mode], tuple, grid)) &&
      (!keepsGridModes || sameGridModes(from, to)),
    `it cannot take ${show(from)} to ${show(to)}`,
  );
}

function checkCut(grid: Grid, cut: Slice | Insertion, loop?: Loop): void {
  const { op, source, target, mode } = cut;
  const digit = cut.op === 'slice' && cut.digit ? [cut.digit.every, cut.digit.blocks] : [];
  demand(
    digit.every((count) => isNatural(count) && count > 0),
    `its digit needs positive whole numbers, not ${show(digit)}`,
  );
  const [whole, block] = op === 'slice' ? [source, target] : [target, source];
  demand(loop !== undefined, 'it must be in a loop');
  demand(source !== target, 'the source is also the target');
  demand(isNatural(mode) && mode < whole.shape.length, `${whole.name} has no mode ${mode}`);
  demand(
    block.shape.length === whole.shape.length &&
      block.shape.every((extent, m) => m === mode || extent === whole.shape[m]),
    `the source and the target may differ in shape only in mode ${mode}`,
  );
  demand(
    whole.distribution.every((tuple, m) => equalLists(tuple, block.distribution[m])),
    'the source and the target differ in distribution',
  );
  const [size, period] = [block.shape[mode], processCount(grid, block.distribution[mode])];
  demand(size % period === 0, `a block of ${size} is not a multiple of its ${period} processes`);
  const covered = size * (loop?.count ?? 0);
  demand(
    op === 'slice' || covered >= whole.shape[mode],
    `the loop covers ${covered} of the ${whole.shape[mode]} indices in mode ${mode} of ${whole.name}`,
  );
}

function checkRepacking(step: Repacking): void {
  const { source, target, shape, from, to } = step;
  demand(source !== target, 'the source is also the target');
  demand(from.length + to.length > 0, 'it has no pair');
  const kept = keptModes(step);
  for (const [tensor, pairs] of [
    [source, from],
    [target, to],
  ] as const) {
    demand(
      isDistinct(pairs.flatMap(({ modes }) => modes)) &&
        pairs.every(
          ({ modes: [x, y], sign }) =>
            x < y && shape[x] > 1 && shape[x] === shape[y] && Math.abs(sign) === 1,
        ),
      `each pair of ${tensor.name} needs a sign, and two ascending modes of its own with one extent above 1`,
    );
    const packed = packedShape(shape, pairs);
    demand(equalLists(tensor.shape, packed), `${tensor.name} must have the shape ${show(packed)}`);
  }
  demand(
    to.every(({ halves, sign }) => !halves || sign > 0),
    'an antisymmetric pair has no diagonal to halve',
  );
  demand(
    source.distribution.every((tuple, mode) =>
      equalLists(tuple, target.distribution[kept[mode]] ?? []),
    ) && sameGridModes(source.distribution, target.distribution),
    'the modes of a pair must be whole, and the others must keep their tuples',
  );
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
  checkReach(grid, op, source.distribution, target.distribution);
}

/** What contractions and element-wise steps share: each index means one thing on every process. */
function checkIndices(grid: Grid, operands: readonly Indexed[], target: Indexed): void {
  demand(isDistinct(target.indices), 'the target repeats an index');
  const known = new Map<number, { extent: number; tuple: readonly number[] }>();
  for (const [position, { tensor, indices }] of [target, ...operands].entries()) {
    const lacking = tensor.shape.length - indices.length;
    demand(
      indices.every(isNatural) && (position === 0 ? lacking >= 0 : lacking === 0),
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
  const all = [left, right, target];
  for (const { tensor, indices } of all) {
    demand(isDistinct(indices), `${tensor.name} repeats an index`);
    for (const index of indices) {
      demand(
        all.filter((operand) => operand.indices.includes(index)).length > 1,
        `index ${index} occurs only in ${tensor.name}`,
      );
    }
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
