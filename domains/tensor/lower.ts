// From a chosen implementation to the distributed program form. Every step is one priced node.
import { match } from 'ts-pattern';
import type {
  DistributedProgram,
  DistributedTensor,
  Formula,
  Operation,
} from '../../emit/distributed/program.js';
import { Buffers, takesStorage } from './buffers.js';
import type { Problem } from './candidates/problem.js';
import { type Chosen, chosenOf, components, type Node } from './components.js';
import { formatDistribution, upTo } from './distribution.js';
import { withLifetimes, type Draft } from './memory/lifetimes.js';
import { isSetUp, loopOf, schedule } from './schedule.js';
import type { Arithmetic, Monomial } from './values.js';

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
  let loopStart = 0;
  for (const node of nodes) {
    const loop = loopOf(problem, node);
    if (loop !== steps.at(-1)?.loop) loopStart = steps.length;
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
      const equation = `allocate ${placed(target)}`;
      const allocation = {
        op: 'allocate',
        target,
        cost: costOf(storage),
        equation,
        ...mark(storage),
      } as const;
      if (node.component === 'insert') steps.splice(loopStart++, 0, allocation);
      else steps.push({ ...allocation, ...place });
    }
    const cost = parts.reduce((sum, part) => sum + costOf(part), costOf(node));
    steps.push({ ...operation(problem, buffers, node), cost, ...place, ...mark(node) });
  }
  const { inputs, outputs } = buffers;
  const { graph } = problem;
  const constants = inputs.filter((_, position) =>
    graph.constants.includes(graph.inputs[position]),
  );
  return withLifetimes({ grid: problem.grid, inputs, outputs, constants }, steps);
}

export const placed = ({ name, distribution }: DistributedTensor): string =>
  name + formatDistribution(distribution);

function operation(problem: Problem, buffers: Buffers, node: Chosen): Stated {
  const { kernel = 0, inPlace = false, swapped = false } = node.attribute;
  const target = buffers.of(node);
  const sources = node.children.slice(takesStorage(node) ? 1 : 0).map((child) => buffers.of(child));
  const [source] = sources;
  const mode = problem.graph.kernels[kernel].mode ?? 0;
  const sign = inPlace ? '+=' : '=';
  return match<string, Stated>(node.component)
    .with('allGather', 'allToAll', 'permutation', 'localRedistribute', (op) => ({
      op,
      source,
      target,
      equation: `${placed(target)} = ${placed(source)}`,
    }))
    .with('transpose', (op) => ({
      op,
      source,
      target,
      equation: `${target.name} = ${source.name}, stored in the order (${target.order.join(',')})`,
    }))
    .with('reduceScatter', 'allReduce', (op) => ({
      op,
      source,
      target,
      accumulate: inPlace,
      equation: `${placed(target)} ${sign} sum of ${placed(source)}`,
    }))
    .with('slice', (op) => ({
      op,
      source,
      target,
      mode,
      equation: `${target.name} = a block of ${source.name}, along mode ${mode}`,
    }))
    .with('insert', (op) => ({
      op,
      source,
      target,
      mode,
      accumulate: inPlace,
      equation: `a block of ${target.name}, along mode ${mode}, ${sign} ${source.name}`,
    }))
    .otherwise(() => localStep(problem.graph.kernels[kernel], sources, target, inPlace, swapped));
}

export function localStep(
  kernel: Arithmetic,
  sources: readonly DistributedTensor[],
  result: DistributedTensor,
  inPlace: boolean,
  swapped: boolean,
): Stated {
  const { monomials } = kernel;
  const operands = sources.map((tensor, at) => ({ tensor, indices: kernel.operands[at].indices }));
  const target = { tensor: result, indices: upTo(kernel.order) };
  const equation = formatKernel(
    kernel,
    result.name,
    sources.map(({ name }) => name),
    inPlace,
  );
  if (kernel.kind === 'contract') {
    const [left, right] = swapped ? operands.toReversed() : operands;
    return {
      op: 'contract',
      coefficient: monomials[0].coefficient,
      left,
      right,
      target,
      accumulate: inPlace,
      equation,
    };
  }
  const formula = sumOf(monomials, inPlace ? { operand: operands.length } : undefined);
  return {
    op: 'elementwise',
    formula,
    operands: inPlace ? [...operands, target] : operands,
    target,
    equation,
  };
}

/** A contraction or an element-wise step as an equation between named tensors. */
export function formatKernel(
  { monomials, indexNames, operands, order }: Arithmetic,
  target: string,
  sources: readonly string[],
  inPlace: boolean,
): string {
  const written = (name: string, indices: readonly number[]): string =>
    indices.length === 0 ? name : `${name}[${indices.map((index) => indexNames[index]).join(',')}]`;
  const factors = sources.map((name, at) => written(name, operands[at].indices));
  return `${written(target, upTo(order))} ${inPlace ? '+=' : '='} ${formatFormula(sumOf(monomials), factors)}`;
}

const leaves: Formula[] = [];
const leaf = (operand: number): Formula => (leaves[operand] ??= { operand });

function sumOf(monomials: readonly Monomial[], start?: Formula): Formula {
  return monomials.slice(start ? 0 : 1).reduce<Formula>(
    (left, { coefficient, factors }) => ({
      operator: coefficient < 0 ? '-' : '+',
      left,
      right: productOf({ coefficient: Math.abs(coefficient), factors }),
    }),
    start ?? productOf(monomials[0]),
  );
}

function productOf({ coefficient, factors }: Monomial): Formula {
  const isBare = coefficient === 1 && factors.length > 0 && !factors[0].divides;
  return factors.slice(isBare ? 1 : 0).reduce<Formula>(
    (left, { operand, divides }) => ({
      operator: divides ? '/' : '*',
      left,
      right: leaf(operand),
    }),
    isBare ? leaf(factors[0].operand) : { constant: coefficient },
  );
}

/** A sum of products needs no brackets. */
function formatFormula(formula: Formula, operands: readonly string[]): string {
  if ('constant' in formula) return String(formula.constant);
  if ('operand' in formula) return operands[formula.operand];
  return `${formatFormula(formula.left, operands)} ${formula.operator} ${formatFormula(formula.right, operands)}`;
}
