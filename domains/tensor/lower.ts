// From a chosen implementation to the distributed program form. Every step is one priced node.
import { match } from 'ts-pattern';
import type {
  DistributedProgram,
  DistributedTensor,
  Formula,
  Indexed,
  Operation,
  Step,
} from '../../emit/distributed/program.js';
import { Buffers, takesStorage } from './buffers.js';
import type { Problem } from './candidates/problem.js';
import { attributeOf, type Node } from './components.js';
import { formatDistribution, upTo } from './distribution.js';
import { schedule } from './schedule.js';
import type { Kernel, Monomial } from './values.js';

type Stated = Operation & { readonly equation: string };

export function lower(problem: Problem, roots: readonly Node[]): DistributedProgram {
  const nodes = schedule(roots);
  const buffers = new Buffers(problem, nodes, roots);
  const steps = nodes.flatMap((node, time): Step[] => {
    const step = {
      ...operation(problem, buffers, node),
      cost: node.cost,
      frees: buffers.frees[time],
    };
    const target = buffers.of(node);
    const [storage] = node.children;
    const allocates =
      takesStorage(node) &&
      (storage.component === 'allocate' ||
        (storage.component === 'home' && !buffers.outputs.includes(target)));
    if (!allocates) return [step];
    return [
      {
        op: 'allocate',
        target,
        cost: storage.cost,
        equation: `allocate ${placed(target)}`,
        frees: [],
      },
      step,
    ];
  });
  return { grid: problem.grid, inputs: buffers.inputs, outputs: buffers.outputs, steps };
}

const placed = ({ name, distribution }: DistributedTensor): string =>
  name + formatDistribution(distribution);

function operation(problem: Problem, buffers: Buffers, node: Node): Stated {
  const { kernel = 0, inPlace = false, swapped = false } = attributeOf(node.attribute);
  const target = buffers.of(node);
  const sources = node.children.slice(takesStorage(node) ? 1 : 0).map((child) => buffers.of(child));
  const [source] = sources;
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
    .otherwise(() => localStep(problem.graph.kernels[kernel], sources, target, inPlace, swapped));
}

function localStep(
  kernel: Kernel,
  sources: readonly DistributedTensor[],
  result: DistributedTensor,
  inPlace: boolean,
  swapped: boolean,
): Stated {
  const { monomials, indexNames } = kernel;
  const operands = sources.map((tensor, at) => ({ tensor, indices: kernel.operands[at].indices }));
  const target = { tensor: result, indices: upTo(kernel.order) };
  const written = ({ tensor, indices }: Indexed): string =>
    indices.length === 0
      ? tensor.name
      : `${tensor.name}[${indices.map((index) => indexNames[index]).join(',')}]`;
  const equation = `${written(target)} ${inPlace ? '+=' : '='} ${formatFormula(sumOf(monomials), operands.map(written))}`;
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
  return factors
    .slice(isBare ? 1 : 0)
    .reduce<Formula>(
      (left, { operand, divides }) => ({ operator: divides ? '/' : '*', left, right: { operand } }),
      isBare ? { operand: factors[0].operand } : { constant: coefficient },
    );
}

/** A sum of products needs no brackets. */
function formatFormula(formula: Formula, operands: readonly string[]): string {
  if ('constant' in formula) return String(formula.constant);
  if ('operand' in formula) return operands[formula.operand];
  return `${formatFormula(formula.left, operands)} ${formula.operator} ${formatFormula(formula.right, operands)}`;
}
