// What the tensor domain's terms mean. A wanted layout is the true value, dealt to the ranks. A
// primitive is that one step, run on the blocks of its operands.
import { allocateBlocks, scatterArray } from '../../../emit/distributed/js/blocks.js';
import { groupsAlong } from '../../../emit/distributed/js/collectives.js';
import { ascending, equalLists, processCount, product } from '../../../emit/distributed/layout.js';
import type { Grid } from '../../../emit/distributed/program.js';
import { InputError } from '../../../src/errors.js';
import type { Evaluator, NodeOf } from '../../../src/index.js';
import { resultOf, tensorOf } from '../buffers.js';
import { boundaryLayout, type Problem } from '../candidates/problem.js';
import { type Layout, layouts, type Summing } from '../components.js';
import { formatDistribution, upTo } from '../distribution.js';
import { localStep } from '../lower.js';
import { isInput } from '../values.js';
import { type Held, runStep } from './step.js';
import { indicesAt, Truth } from './truth.js';

interface Dealt extends Held {
  /** The modes of the value. Any others of the tensor are partial modes, which are yet to be summed. */
  readonly modes: number;
  /** Whether the local order is left open. */
  readonly anyOrder?: boolean;
  /** Whether it is storage that nothing has written. */
  readonly isBlank?: boolean;
}

/** A step that cannot run is a value too, which agrees with nothing. */
type Meaning = Dealt | { readonly fault: string };
type Random = (name: string) => number;

/** Relative to a block's largest element. The two sides differ only in the order of their sums. */
const TOLERANCE = 1e-9;
const PRINTED_ELEMENTS = 6;

export function tensorEvaluator(problem: Problem): Evaluator<Meaning> {
  const trials = new WeakMap<Random, Trial>();
  return layouts.evaluator<Meaning>({
    evaluate(node, random) {
      const { inputs } = node;
      const trial = trials.get(random) ?? new Trial(problem, random);
      trials.set(random, trial);
      if (!inputs.every((input) => 'blocks' in input))
        return inputs.find((input) => 'fault' in input);
      try {
        return trial.evaluate(node, inputs);
      } catch (error) {
        if (error instanceof InputError) return { fault: error.message };
        throw error;
      }
    },
    agree: (left, right) =>
      'blocks' in left && 'blocks' in right && agree(problem.grid, left, right),
    format: (meaning) => ('fault' in meaning ? meaning.fault : format(meaning)),
  });
}

class Trial {
  private readonly truth: Truth;

  constructor(
    private readonly problem: Problem,
    private readonly random: Random,
  ) {
    this.truth = new Truth(random);
  }

  evaluate(node: NodeOf<typeof layouts>, inputs: readonly Dealt[]): Meaning | undefined {
    const { graph, grid } = this.problem;
    const { layout } = node.attribute;
    const value = graph.values[layout.value];
    const modes = value.shape.length;
    // The caller's arrays are where they are, whatever a node says of them.
    const boundary = { ...layout, ...boundaryLayout(this.problem.setting, modes) };
    const { component, attribute } = node;
    switch (component) {
      case 'placed':
      case 'distributed':
        return this.deal(layout);
      case 'partial':
        return this.split(attribute);
      case 'input':
        if (isInput(value)) return this.deal(boundary);
        return { fault: `${value.name} is not an input` };
      case 'home':
        if (value.home !== undefined) return this.blank(boundary);
        return { fault: `${value.name} has no output to start in` };
      case 'allocate':
        return this.blank(layout);
      case 'asStored':
        return inputs[0];
      // One pass of a loop has no meaning on its own.
      case 'slice':
      case 'insert':
        return undefined;
      case 'reduceScatter':
      case 'allReduce':
      case 'contract':
      case 'elementwise':
      case 'repack':
        return this.write(component, attribute, inputs);
      default: {
        const source = { ...inputs[0].tensor, name: 'source' };
        const move = { op: component, source, target: tensorOf(this.problem, layout) };
        return { ...runStep(grid, move, [{ ...inputs[0], tensor: source }]), modes };
      }
    }
  }

  /** A step whose first operand is its storage. */
  private write(
    op: 'reduceScatter' | 'allReduce' | 'contract' | 'elementwise' | 'repack',
    attribute: Summing,
    inputs: readonly Dealt[],
  ): Meaning {
    const { problem } = this;
    const { layout, kernel: id, inPlace = false, swapped = false } = attribute;
    const operands = inputs.map((input, at) => ({
      ...input,
      tensor: { ...input.tensor, name: `operand ${at}` },
    }));
    const [storage, ...sources] = operands;
    const kernel = problem.graph.kernels[id];
    const fresh = resultOf(problem, attribute);
    if (!inPlace && !storage.isBlank) return { fault: `${op} overwrites a value` };
    if (!sameLayout(storage, { tensor: fresh, modes: layout.distribution.length }))
      return { fault: `${op} writes into storage of another layout` };

    const target = inPlace ? storage.tensor : fresh;
    const tensors = sources.map(({ tensor }) => tensor);
    const operation =
      op === 'contract' || op === 'elementwise' || op === 'repack'
        ? localStep({ ...kernel, kind: op }, tensors, target, inPlace, swapped)
        : { op, source: tensors[0], target, accumulate: inPlace };
    const { blocks } = runStep(problem.grid, operation, operands);
    return { tensor: fresh, blocks, modes: storage.modes };
  }

  private deal(layout: Layout): Dealt | undefined {
    const array = this.truth.ofValue(this.problem.graph.values[layout.value]);
    // After a division by zero there is nothing to compare.
    if (!array.data.every(Number.isFinite)) return undefined;
    const tensor = tensorOf(this.problem, layout);
    const blocks = scatterArray(this.problem.grid, tensor, array);
    return { tensor, blocks, modes: array.shape.length, anyOrder: !layout.order };
  }

  /** How a sum is shared depends on the assignment, so this takes random shares with the true total. */
  private split({ layout, kernel }: Summing): Dealt | undefined {
    const { graph, grid } = this.problem;
    const { shape, data: totals } = this.truth.ofKernel(graph.kernels[kernel]);
    if (!totals.every(Number.isFinite)) return undefined;
    const group = upTo(grid.length).filter((mode) => (layout.summed ?? 0) & (1 << mode));
    const count = processCount(grid, group);
    const data = new Float64Array(totals.length * count);
    totals.forEach((total, at) => {
      const cuts = upTo(count - 1).map((member) => this.random(`share ${at} ${member}`));
      for (let member = 0; member < count; member++)
        data[at * count + member] = total * ((cuts[member] ?? 1) - (cuts[member - 1] ?? 0));
    });
    const tensor = tensorOf(this.problem, layout, [group]);
    const blocks = scatterArray(grid, tensor, { shape: tensor.shape, data });
    return { tensor, blocks, modes: shape.length, anyOrder: true };
  }

  private blank(layout: Layout): Dealt {
    const tensor = tensorOf(this.problem, layout);
    const blocks = allocateBlocks(this.problem.grid, tensor);
    return { tensor, blocks, modes: tensor.shape.length, anyOrder: !layout.order, isBlank: true };
  }
}

type Placed = Omit<Dealt, 'blocks'>;

function sameLayout(one: Placed, other: Placed): boolean {
  const anyOrder = one.anyOrder || other.anyOrder;
  const spell = ({ tensor, modes }: Placed): string =>
    JSON.stringify(
      [tensor.shape, tensor.distribution, anyOrder ? [] : tensor.order].map((list) =>
        list.slice(0, modes),
      ),
    );
  return spell(one) === spell(other);
}

const summedModes = ({ tensor, modes }: Placed): number[] =>
  ascending(tensor.distribution.slice(modes).flat());

/** Every rank is compared, replicas too. Partial sums are equal if each group's totals are. */
function agree(grid: Grid, left: Dealt, right: Dealt): boolean {
  if (!sameLayout(left, right) || !equalLists(summedModes(left), summedModes(right))) return false;
  return groupsAlong(grid, summedModes(left)).every((group) => {
    const [expected, actual] = [left, right].map((side) => totalOver(group, side));
    const scale = expected.reduce((most, element) => Math.max(most, Math.abs(element)), 1);
    return expected.every((element, at) => Math.abs(element - actual[at]) <= TOLERANCE * scale);
  });
}

/** In one order, whatever the blocks' own. */
function totalOver(ranks: readonly number[], { blocks, modes }: Dealt): Float64Array {
  const { extents, strides } = blocks[ranks[0]];
  const shape = extents.slice(0, modes);
  return new Float64Array(product(shape)).map((_, position) => {
    const indices = indicesAt(position, shape);
    const offset = indices.reduce((sum, at, mode) => sum + at * strides[mode], 0);
    return ranks.reduce((sum, rank) => sum + blocks[rank].data[offset], 0);
  });
}

function format({ tensor, blocks, anyOrder, isBlank }: Dealt): string {
  const order = anyOrder ? '' : ` in the order (${tensor.order.join(',')})`;
  const heading = `${tensor.name}${formatDistribution(tensor.distribution)}${order}`;
  if (isBlank) return `storage for ${heading}`;
  const lines = blocks.map(({ data }, rank) => {
    const elements = Array.from(data.subarray(0, PRINTED_ELEMENTS), (each) => each.toPrecision(6));
    return `\n         rank ${rank}: ${elements.join(' ')}${data.length > PRINTED_ELEMENTS ? ' ...' : ''}`;
  });
  return heading + lines.join('');
}
