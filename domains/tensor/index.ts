// eggwright/tensor: tensor equations on a process grid, as distributed C++ or as a callable.

export { einsum, einsumSpecification } from './einsum/index.js';
export type { EinsumList, EinsumOperand, EinsumOptions } from './einsum/index.js';
export { einsumPath, type EinsumPath } from './einsum/path.js';
export { optimizeTensors, paretoTensors } from './optimize.js';
export type { TensorOptions } from './optimize.js';
export { tensorPart, type TensorPart } from './part.js';
export type { TensorStep, TensorPlan } from './plan.js';
export { antisymmetrizer, defineTensors, literal, parseTensors, tensor } from './syntax/index.js';
export type {
  IndexedTensor,
  TensorSpecification,
  Tensor,
  TensorDefinition,
  TensorEquation,
  TensorExpression,
} from './syntax/index.js';
