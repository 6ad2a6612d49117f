// The entry point `eggwright/emit`: arrays, their files, and programs as callables.
export type { DenseArray } from './arrays/dense.js';
export { readNpy, writeNpy } from './arrays/npy.js';
export { readNpz, writeNpz } from './arrays/npz.js';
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
