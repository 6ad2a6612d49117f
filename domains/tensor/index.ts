// eggwright/tensor: tensor equations on a process grid, as distributed C++ or as a callable.

export { einsum, einsumSpecification } from './einsum/index.js';
export type { EinsumOperand, EinsumOptions } from './einsum/index.js';
export { optimizeTensors, paretoTensors } from './optimize.js';
export { COST_MODELS } from './options.js';
export type { TensorOptions } from './optimize.js';
export { tensorPart, type TensorPart } from './part.js';
export type { PlanStep, StepOperand, TensorPlan } from './plan.js';
export { defineTensors, literal, parseTensors, tensor } from './syntax/index.js';
export type {
  IndexedTensor,
  Specification,
  Tensor,
  TensorDefinition,
  TensorEquation,
  TensorExpression,
} from './syntax/index.js';
