// The entry point `eggwright/emit`: arrays, their files, programs as callables, and the specializer.
export type { DenseArray } from './arrays/dense.js';
export { readMatrixMarket, writeMatrixMarket } from './arrays/matrix-market.js';
export { readNpy, writeNpy } from './arrays/npy.js';
export { readNpz, writeNpz } from './arrays/npz.js';
export { readPng, writePng } from './arrays/png.js';
export {
  checkSparse,
  sparseFromEntries,
  transposeSparse,
  type SparseMatrix,
} from './arrays/sparse.js';
export {
  compileDistributed,
  type CompiledProgram,
  type DistributedTarget,
  type Dtype,
  type SourceFile,
} from './distributed/index.js';
export type { DistributedProgram } from './distributed/program.js';
export {
  calibrate,
  checkProfile,
  defaultProfile,
  readProfile,
  writeProfile,
  type CalibrationOptions,
  type MachineProfile,
} from './profile/index.js';
export {
  compileKernel,
  probeTargets,
  recall,
  remember,
  tune,
  type CompiledKernel,
  type KernelArray,
  type KernelParameter,
  type LoopTarget,
  type ProbeOptions,
  type SourceKernel,
  type TargetStatus,
  type Tuned,
  type TuneOptions,
} from './specializer/index.js';
