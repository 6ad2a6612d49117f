// An e-graph of egglog's that outlives a program, and the short way for one that does not.

import { InputError } from '../src/errors.js';
import { disk, filesIn } from './files.js';
import { checkOptions, DEFAULT_MEGABYTES, type EgglogOptions, type RunOptions } from './options.js';
import type { EgglogResult } from './result.js';
import { Run, type Setting } from './run.js';
import { Thread } from './thread.js';

/** wasm/egglog/src/memory.rs ends there. */
const MOST_MEGABYTES = 4064;

const forgotten = new FinalizationRegistry<Thread>((thread) => thread.close());

async function open(options: EgglogOptions): Promise<Setting> {
  await checkOptions(options);
  const { proofs, searchMemory = DEFAULT_MEGABYTES, files } = options;
  const megabytes = Math.min(searchMemory, MOST_MEGABYTES);
  const thread = await Thread.open(Boolean(proofs), megabytes);
  return { thread, megabytes, files: files ? filesIn(files) : disk };
}

/**
 * Runs a program on a new e-graph, in a thread. One that does not parse or type-check is rejected
 * with an `InputError`, and one that fails or meets a limit with an `EgglogError`.
 */
export async function runEgglog(
  program: string | Uint8Array,
  options: EgglogOptions & RunOptions = {},
): Promise<EgglogResult> {
  const start = performance.now();
  const setting = await open(options);
  try {
    return await new Run(setting, options, start).program(program);
  } finally {
    setting.thread.close();
  }
}

/** An e-graph on which programs run in turn, each seeing what the earlier ones have left. */
export class Egglog {
  private latest: Promise<unknown> = Promise.resolve();

  private constructor(private readonly setting: Setting) {
    forgotten.register(this, setting.thread);
  }

  static async create(options: EgglogOptions = {}): Promise<Egglog> {
    return new Egglog(await open(options));
  }

  /**
   * As `runEgglog`. After an error in the program, what came before it stays. After a limit, an
   * abort or a crash, the e-graph is lost.
   */
  run(program: string | Uint8Array, options: RunOptions = {}): Promise<EgglogResult> {
    return this.inTurn(options, (run) => run.program(program));
  }

  /** The text of egraph-serialize JSON, whose roots are what has been extracted. */
  serialize(options: Pick<RunOptions, 'timeLimit' | 'signal'> = {}): Promise<string> {
    return this.inTurn(options, (run) => run.serialize());
  }

  /** Frees the e-graph now, and not when it is collected as garbage. */
  dispose(): void {
    this.setting.thread.close();
  }

  private inTurn<Result>(
    options: RunOptions,
    work: (run: Run) => Promise<Result>,
  ): Promise<Result> {
    const result = this.latest.then(async () => {
      const start = performance.now();
      await checkOptions(options);
      if (this.setting.thread.ending)
        throw new InputError('this e-graph was stopped or disposed of. Create a new one');
      // Until the call ends, its continuation keeps this object from being collected.
      return work(new Run(this.setting, options, start)).finally(() => this);
    });
    this.latest = result.catch(() => undefined);
    return result;
  }
}
