// The order of a plan's contractions, as `numpy.einsum_path` gives it.
import { nodesOf } from '../../../emit/distributed/formula.js';
import { readTensors, writtenTensor } from '../../../emit/distributed/layout.js';
import type { DistributedTensor, Formula, Step } from '../../../emit/distributed/program.js';
import { InputError } from '../../../src/errors.js';
import type { TensorPlan } from '../plan.js';

/** Each step takes the operands at some positions out of the list, and puts their product at its end. */
export type EinsumPath = ['einsum_path', ...number[][]];

/**
 * The order in which a plan multiplies its inputs, for `optimize=` of `numpy.einsum`. The plan must
 * be for one product in which each input occurs once, as that of an `einsumSpecification` is.
 *
 * @example
 * einsumPath(await optimizeTensors(einsumSpecification('ij,jk,k', [[9, 9], [9, 9], [9]])));
 * // ['einsum_path', [1, 2], [0, 1]]
 */
export function einsumPath(plan: TensorPlan): EinsumPath {
  if (!plan?.program) throw new InputError('einsumPath takes a plan from optimizeTensors');
  const { inputs, outputs, steps } = plan.program;
  const refuse = (cause: string): never => {
    throw new InputError(
      `a path is for one product in which each input occurs once, but this plan ${cause}`,
    );
  };
  if (outputs.length > 1) refuse(`has ${outputs.length} outputs`);
  // A product is known by a number, which its copies, blocks and partial sums have too.
  const products = new Map<DistributedTensor, number>(inputs.map((input, at) => [input, at]));
  const waiting = [...inputs.keys()];
  const path: number[][] = [];
  for (const step of steps) {
    const taken = readTensors(step).flatMap((tensor) => products.get(tensor) ?? []);
    if (taken.length > 1 && !multiplies(step, products)) refuse(`has the step ${step.equation}`);
    const positions = taken.map((product) => waiting.indexOf(product)).sort((a, b) => a - b);
    if (positions.includes(-1) || new Set(taken).size < taken.length)
      refuse(`uses a tensor again in ${step.equation}`);
    if (taken.length > 1) {
      for (const position of positions.toReversed()) waiting.splice(position, 1);
      waiting.push((taken[0] = inputs.length + path.length));
      path.push(positions);
    }
    if (taken.length > 0) products.set(writtenTensor(step), taken[0]);
  }
  if (waiting.length !== 1) refuse('is no such product');
  return ['einsum_path', ...(path.length > 0 ? path : [[0]])];
}

/** Whether a step only multiplies and divides the products that it reads. */
function multiplies(step: Step, products: ReadonlyMap<DistributedTensor, number>): boolean {
  if (step.op === 'contract') return !step.accumulate || !products.has(step.target.tensor);
  if (step.op !== 'elementwise') return false;
  if (nodesOf(step.formula).some((node) => 'apply' in node)) return false;
  const reads = (formula: Formula): boolean =>
    'operator' in formula
      ? reads(formula.left) || reads(formula.right)
      : 'operand' in formula && products.has(step.operands[formula.operand].tensor);
  const adds = (formula: Formula): boolean =>
    'operator' in formula &&
    (('+-'.includes(formula.operator) && reads(formula.left) && reads(formula.right)) ||
      adds(formula.left) ||
      adds(formula.right));
  return !adds(step.formula);
}
