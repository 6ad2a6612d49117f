// The options of an e-graph and of a run, their defaults, and the checks on them.

import { InputError, type Place } from '../src/errors.js';
import type { Extractor, ExtractorName } from '../src/extract/extractor.js';

export interface EgglogOptions {
  /** egglog's mode for proofs, which `prove` needs. It is slower, and refuses some commands. */
  readonly proofs?: boolean;
  /** Megabytes that egglog may take. The default is 2048, and WebAssembly ends just under 4096. */
  readonly searchMemory?: number;
  /**
   * The only files that programs see, by path. What they write goes into this map. Without it they
   * use the disk, from the working folder, and in a browser have no files.
   */
  readonly files?: Map<string, string | Uint8Array>;
}

export interface RunOptions {
  /** The name that errors give for the program. */
  readonly file?: string;
  /** Seconds for the whole call. The default is 300. */
  readonly timeLimit?: number;
  /** An abort rejects the call with its reason. */
  readonly signal?: AbortSignal;
  /** Chooses the terms of `extract` and `output`, paying once for what is shared. By default egglog does, as trees. */
  readonly extractor?: ExtractorName | Extractor;
  /** Where a proof does not come quickly, `ilp` may stop within this share of the optimum. The default is 0. */
  readonly gap?: number;
  /** Puts an `inspection` on the result: all that a report shows. It does not change the choice. */
  readonly inspect?: boolean;
  /** Hears each of the `outputs` when it is printed. */
  readonly onOutput?: (text: string) => void;
  /** Hears egglog's warnings, which are otherwise dropped. */
  readonly onWarning?: (message: string, place?: Place) => void;
}

export const DEFAULT_SECONDS = 300;
export const DEFAULT_MEGABYTES = 2048;

export async function checkOptions(options: EgglogOptions & RunOptions): Promise<void> {
  const { timeLimit = 0, searchMemory = 0, gap = 0, files, extractor } = options;
  for (const [name, value] of Object.entries({ timeLimit, searchMemory, gap })) {
    if (typeof value !== 'number' || !(value >= 0))
      throw new InputError(`${name} must be a number that is not negative, but is ${value}`);
  }
  if (files !== undefined && !(files instanceof Map))
    throw new InputError('files must be a Map from paths to texts or bytes');
  if (extractor !== undefined) (await import('../src/extract/extractor.js')).strategyOf(extractor);
}
