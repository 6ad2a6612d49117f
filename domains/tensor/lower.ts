// From a chosen implementation to the distributed program form. Every step is one priced node.
import { match } from 'ts-pattern';
import { MOVES } from '../../emit/distributed/layout.js';
import { isWithin } from '../../emit/distributed/passes.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Move,
  Operation,
} from '../../emit/distributed/program.js';
import { Buffers, takesStorage } from './buffers.js';
import type { Problem } from './candidates/problem.js';
import { type Chosen, chosenOf, components, type Node } from './components.js';
import { formatDistribution, upTo } from './distribution.js';
import { type Draft, withLifetimes } from './memory/lifetimes.js';
import { isSetUp, loopOf, schedule } from './schedule.js';
import { formatKernel, formulaOf } from './statements.js';
import type { Arithmetic } from './values.js';

export type Stated = Operation & { readonly equation: string };

/** A key that copies of a step keep, and that JSON leaves out. */
const NODE = Symbol('node');

/** The node behind a step of a program that was lowered with `marked`. */
export const nodeOfStep = (step: Draft): Chosen => (step as Draft & { [NODE]: Chosen })[NODE];

export function lower(
  problem: Problem,
  found: readonly Node[],
  marked = false,
): DistributedProgram {
  const roots = chosenOf(found);
  const mark = (node: Chosen): object | undefined => (marked ? { [NODE]: node } : undefined);
  const nodes = schedule(problem, roots);
  const buffers = new Buffers(problem, nodes, roots);
  const prices = components(problem, false);
  const costOf = ({ component, attribute, children, data }: Chosen): number => {
    const priced = prices[component];
    const inputs = children.map((child) => child.data);
    return priced.interface ? 0 : priced.cost({ attribute, inputs, output: data });
  };

  const steps: Draft[] = [];
  for (const node of nodes) {
    const loop = loopOf(problem, node);
    const place = { ...(loop && { loop }), ...(isSetUp(problem, node) && { once: true }) };
    const target = buffers.of(node);
    const [storage] = node.children;
    const isFresh =
      takesStorage(node) &&
      (storage.component === 'allocate' ||
        (storage.component === 'home' && !buffers.outputs.includes(target)));
    // Reading a block out of its order is part of the step, and so is the allocation of a slice.
    const parts = node.children.filter(
      (child) =>
        child.component === 'asStored' || (child === storage && node.component === 'slice'),
    );
    if (isFresh && node.component !== 'slice') {
      const fresh = { ...allocation(target, costOf(storage)), ...mark(storage) };
      if (node.component === 'insert') {
        const start = steps.findLastIndex((step) => !isWithin(step.loop, loop)) + 1;
        steps.splice(start, 0, { ...fresh, ...(loop?.parent && { loop: loop.parent }) });
      } else steps.push({ ...fresh, ...place });
    }
    const cost = parts.reduce((sum, part) => sum + costOf(part), costOf(node));
    steps.push({ ...operation(problem, buffers, node), cost, ...place, ...mark(node) });
  }
  const { inputs, outputs } = buffers;
  const { graph, grid } = problem;
  const constants = inputs.filter((_, at) => graph.constants.includes(graph.inputs[at]));
  return withLifetimes({ grid, inputs, outputs, constants }, steps);
}

const placed = ({ name, distribution }: DistributedTensor): string =>
  name + formatDistribution(distribution);

export function allocation(target: DistributedTensor, cost: number): Draft {
  return { op: 'allocate', target, cost, equation: `allocate ${placed(target)}` };
}

export function move(op: Move['op'], source: DistributedTensor, target: DistributedTensor): Stated {
  const equation =
    op === 'transpose'
      ? `${target.name} = ${source.name}, stored in the order (${target.order.join(',')})`
      : `${placed(target)} = ${placed(source)}`;
  return { op, source, target, equation };
}

function operation(problem: Problem, buffers: Buffers, node: Chosen): Stated {
  const { kernel = 0, inPlace = false, swapped = false } = node.attribute;
  const target = buffers.of(node);
  const sources = node.children.slice(takesStorage(node) ? 1 : 0).map((child) => buffers.of(child));
  const [source] = sources;
  const mode = problem.graph.kernels[kernel].mode ?? 0;
  const sign = inPlace ? '+=' : '=';
  return match<string, Stated>(node.component)
    .with(...MOVES, (op) => move(op, source, target))
    .with('reduceScatter', 'allReduce', (op) => {
      const equation = `${placed(target)} ${sign} sum of ${placed(source)}`;
      return { op, source, target, accumulate: inPlace, equation };
    })
    .with('slice', (op) => {
      const equation = `${target.name} = a block of ${source.name}, along mode ${mode}`;
      const { digit } = problem.graph.kernels[kernel];
      return { op, source, target, mode, ...(digit && { digit }), equation };
    })
    .with('insert', (op) => {
      const equation = `a block of ${target.name}, along mode ${mode}, ${sign} ${source.name}`;
      return { op, source, target, mode, accumulate: inPlace, equation };
    })
    .otherwise(() => localStep(problem.graph.kernels[kernel], sources, target, inPlace, swapped));
}

export function localStep(
  kernel: Arithmetic,
  sources: readonly DistributedTensor[],
  result: DistributedTensor,
  inPlace: boolean,
  swapped: boolean,
): Stated {
  const operands = sources.map((tensor, at) => ({ tensor, indices: kernel.operands[at].indices }));
  const target = { tensor: result, indices: upTo(kernel.order) };
  const names = sources.map(({ name }) => name);
  const equation = formatKernel(kernel, result.name, names, inPlace);
  if (kernel.refolding) {
    const tensors = { source: sources[0], target: result };
    return { op: 'repack', ...tensors, ...kernel.refolding, accumulate: inPlace, equation };
  }
  if (kernel.kind === 'contract') {
    const [left, right] = swapped ? operands.toReversed() : operands;
    const [{ coefficient }] = kernel.monomials;
    const form = { accumulate: inPlace, ...(kernel.gramRows && { symmetric: true }) };
    return { op: 'contract', coefficient, left, right, target, ...form, equation };
  }
  const accumulator = inPlace ? { operand: operands.push(target) - 1 } : undefined;
  const { formula = formulaOf(kernel.monomials, accumulator), extreme } = kernel;
  return { op: 'elementwise', formula, operands, target, ...(extreme && { extreme }), equation };
}
