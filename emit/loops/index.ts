// The public part of the loop-nest form: its builder, and the types that the builder names.
export { code, type LoopKernel, type MatrixProduct } from './builder/code.js';
export type {
  ArrayView,
  Bounds,
  Cell,
  Condition,
  Operand,
  Place,
  Value,
} from './builder/values.js';
export type { ArrayType, ElementType, Entry, LoopProgram, ScalarType } from './program.js';
