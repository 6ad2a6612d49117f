// eggwright/sparse: the matrix powers kernel, and conjugate gradients, on matrices and stencils.
export type { Solution, SolveOptions } from './cg/solve.js';
export { compilePowers, compileSolver, conjugateGradients, matrixPowers } from './entries.js';
export type { SolverOptions, SparseOptions } from './options.js';
export type { Powers, PowersOptions } from './powers.js';
export type {
  ChebyshevPolynomial,
  PreconditionerFunction,
  PreconditionerOptions,
} from './preconditioner.js';
export type { CompiledPowers, CompiledSolver, SparsePlan } from './specializer.js';
export type { Stencil, StencilBoundary, StencilMask } from './stencil.js';
export type { SparseVariant } from './variant.js';
