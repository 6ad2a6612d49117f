// The specializer framework: a kernel becomes source files, or a checked and cached callable.
export { compileKernel } from './compile.js';
export { emitKernel } from './emit.js';
export type * from './kernel.js';
export { probeTargets, type TargetStatus } from './probe.js';
export { recall, remember } from './records.js';
export { type Trial, tune, type Tuned, type TuneOptions } from './tune.js';
