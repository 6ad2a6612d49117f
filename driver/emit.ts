// The entry point `eggwright/emit`: arrays, their files, machine profiles, and kernels from source.
export type { DenseArray } from '../emit/arrays/dense.js';
export type { DeviceArray } from '../emit/arrays/device.js';
export { readMatrixMarket, writeMatrixMarket } from '../emit/arrays/matrix-market.js';
export { readNpy, writeNpy } from '../emit/arrays/npy.js';
export { readNpz, writeNpz } from '../emit/arrays/npz.js';
export type { ArrayOperand, IntegerArray, NestedArray, Pixels } from '../emit/arrays/operands.js';
export { type Picture, type PictureFormat, readPng, writePng } from '../emit/arrays/png.js';
export { sparseFromEntries, transposeSparse, type SparseMatrix } from '../emit/arrays/sparse.js';
export type { FloatType, SourceFile } from '../emit/distributed/compiled.js';
export { calibrate, type CalibrationOptions } from '../emit/profile/calibrate.js';
export { readProfile, writeProfile } from '../emit/profile/file.js';
export { defaultProfile, type MachineProfile } from '../emit/profile/profile.js';
export type { CompiledKernel, KernelArray, KernelParameter, SourceKernel } from '../emit/kernel.js';
export type { DistributedTarget, LoopTarget } from '../emit/targets/index.js';
export { resident } from '../emit/webassembly/run/resident.js';
export { recall, remember } from './cache.js';
export { toDevice } from './device.js';
/** @internal The modules that are written for `js` import it. */
export { compileDistributed } from './forms/distributed.js';
export type { CompiledProgram } from './forms/program.js';
export { probeTargets, type ProbeOptions, type TargetStatus } from './probe.js';
export { compileKernel, tune, type Tuned, type TuneOptions } from './sources.js';
