// eggwright/sparse: the matrix powers kernel, and communication-avoiding conjugate gradients on it.
export type { Solution, SolveOptions } from './cg/solve.js';
export { compilePowers, compileSolver, conjugateGradients, matrixPowers } from './entries.js';
export type { SparseOptions } from './options.js';
export type { Powers, PowersOptions } from './powers.js';
export type { CompiledPowers, CompiledSolver, SparsePlan } from './specializer.js';
export type { SparseVariant } from './variant.js';
