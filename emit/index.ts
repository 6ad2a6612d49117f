// The entry point `eggwright/emit`: arrays, their files, programs as callables, and the specializer.
export type { DenseArray } from './arrays/dense.js';
export { readMatrixMarket, writeMatrixMarket } from './arrays/matrix-market.js';
export { readNpy, writeNpy } from './arrays/npy.js';
export { readNpz, writeNpz } from './arrays/npz.js';
export { type Picture, type PictureFormat, readPng, writePng } from './arrays/png.js';
export { sparseFromEntries, transposeSparse, type SparseMatrix } from './arrays/sparse.js';
/** @internal The modules that are written for `js` import it. */
export { compileDistributed } from './distributed/index.js';
export {
  type CompiledProgram,
  type DistributedTarget,
  type FloatType,
  type SourceFile,
} from './distributed/index.js';
export {
  calibrate,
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
