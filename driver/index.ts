// The entry point `eggwright/driver`: all that a domain of your own needs to be searched, compiled and tuned.
export type { Machine } from '../emit/machine.js';
export type { Kernel } from '../emit/kernel.js';
export type { Traits } from '../emit/targets/target.js';
export { explore, type Explored, type SearchSpace } from './explore.js';
export { kernels } from './forms/kernel.js';
export type { DriverOptions } from './options.js';
export { compile, plan } from './plan.js';
export type { Contender } from './race.js';
export type { Plan, SearchRequest, Specializer } from './specializer.js';
export * from '../emit/loops/index.js';
