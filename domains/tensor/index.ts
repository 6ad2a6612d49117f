// eggwright/tensor: tensor equations on a process grid, as distributed C++ or as a callable.

// These three also take convolutions, so they come from the bridge to images.
export { conv, optimizeTensors, parseTensors } from '../tensor-image/index.js';
export { einsum, einsumSpecification } from './einsum/index.js';
export type { EinsumList, EinsumOperand, EinsumOptions } from './einsum/index.js';
export { einsumPath, type EinsumPath } from './einsum/path.js';
export { paretoTensors } from './optimize.js';
export type { TensorOptions } from './optimize.js';
export { tensorPart, type TensorPart } from './part.js';
export type { TensorStep, TensorPlan } from './plan.js';
export { antisymmetrizer, defineTensors, literal, tensor } from './syntax/index.js';
export type {
  IndexedTensor,
  TensorSpecification,
  Tensor,
  TensorDefinition,
  TensorEquation,
  TensorExpression,
} from './syntax/index.js';
