// Checks one tensor or one step by itself: its shapes, indices and distributions.
import { match, P } from 'ts-pattern';
import { FUNCTIONS, IDENTITIES, nodesOf } from '../formula.js';
import { ascending, equalLists, MOVES, processCount, summedIndices } from '../layout.js';
import { keptModes, packedShape } from '../packing.js';
import { nestOf } from '../passes.js';
import type {
  Contraction,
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
} from '../program.js';
import { demand, isNatural, show } from './demand.js';

const isDistinct = (values: readonly number[]): boolean => new Set(values).size === values.length;
const isPrefix = (short: readonly number[], long: readonly number[]): boolean =>
  equalLists(short, long.slice(0, short.length));
const sameGridModes = (a: Distribution, b: Distribution): boolean =>
  equalLists(ascending(a.flat()), ascending(b.flat()));

export function checkTensor(grid: Grid, { shape, distribution, order }: DistributedTensor): void {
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

export function checkStep(grid: Grid, step: Step): void {
  match(step)
    .with({ op: P.union(...MOVES) }, (move) => checkMove(grid, move))
    .with({ op: P.union('reduceScatter', 'allReduce') }, (sum) => checkReduction(grid, sum))
    .with({ op: 'contract' }, (contraction) => checkContraction(grid, contraction))
    .with({ op: 'elementwise' }, (each) => checkElementwise(grid, each, each.loop))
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
  const covered = loop?.order ? 0 : size * (loop?.count ?? 0);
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

function checkElementwise(grid: Grid, step: Elementwise, loop?: Loop): void {
  const { formula, operands, target, extreme } = step;
  checkIndices(grid, operands, target);
  checkFormula(formula, operands.length, nestOf(loop).length);
  demand(
    !extreme ||
      (Object.hasOwn(IDENTITIES, extreme) && target.indices.length === target.tensor.shape.length),
    'an extreme must be max or min, and leaves no partial modes',
  );
  const isSum = summedIndices(operands, target).length > 0;
  for (const { tensor, indices } of operands) {
    demand(
      tensor !== target.tensor || (!isSum && equalLists(indices, target.indices)),
      'the target may be an operand only with the same indices, and if nothing is summed',
    );
  }
}

function checkFormula(formula: Formula, operandCount: number, loopCount: number): void {
  for (const node of nodesOf(formula)) {
    if ('operator' in node)
      demand(['+', '-', '*', '/'].includes(node.operator), 'the formula has an unknown operator');
    else if ('apply' in node) {
      demand(
        Object.hasOwn(FUNCTIONS, node.apply) && FUNCTIONS[node.apply].length === node.to.length,
        'the formula has an unknown function, or one with the wrong number of operands',
      );
    } else if ('pass' in node) {
      demand(
        isNatural(node.pass) && node.pass < loopCount,
        `the formula uses the pass of loop ${node.pass}, but the step is in ${loopCount}`,
      );
    } else if ('operand' in node) {
      demand(
        isNatural(node.operand) && node.operand < operandCount,
        `the formula uses operand ${node.operand}, but there are ${operandCount}`,
      );
    }
  }
}
