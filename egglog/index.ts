// eggwright/egglog: runs programs in the language of egglog, on egglog itself.

export type { EgglogOptions, RunOptions } from './options.js';
export { EgglogError, type EgglogExtraction, type EgglogResult } from './result.js';
export { Egglog, runEgglog } from './session.js';
