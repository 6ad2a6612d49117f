// The specializer framework: a kernel becomes source files, or a checked and cached callable.
export { type CompiledLoops, compileKernel, compileLoops } from './compile.js';
export { emitKernel } from './emit.js';
export type * from './kernel.js';
export { probeTargets, type ProbeOptions, type TargetStatus } from './probe.js';
export type { Trial } from './race.js';
export { recall, remember } from './records.js';
export { tune, type Tuned, type TuneOptions } from './tune.js';
export { type PreparedVariant, type TunedVariant, tuneVariants } from './variants.js';
