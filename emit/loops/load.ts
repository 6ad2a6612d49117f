// Makes a loop program callable: as JavaScript anywhere, or in Node as a compiled library.
import type { FloatArray } from '../arrays/dense.js';
import type { SourceFile } from '../distributed/compiled.js';
import { usesBlas } from './inspect.js';
import { printJavaScript } from './js.js';
import { CPP_TYPES, printOpenmp } from './openmp.js';
import type { LoopProgram } from './program.js';

export interface LoadedLoops {
  /**
   * Runs an entry. The caller has checked the types and lengths of the arrays. After an abort, what
   * the entry writes is undefined.
   * @param isBrief Whether the call may block the event loop, which saves a trip to another thread.
   */
  call(
    entry: number,
    arrays: readonly FloatArray[],
    signal: AbortSignal,
    isBrief: boolean,
  ): Promise<void>;
  /** Readies an array that has not been touched yet for fast use. */
  prepare(array: FloatArray): void;
}

const SLICE_MILLISECONDS = 50;

export function loadJavaScript(program: LoopProgram): LoadedLoops {
  const { text, entries } = printJavaScript(program);
  const load = new Function(`'use strict';\n${text}\nreturn [${entries.join(', ')}];`);
  const generators = load() as ((...arrays: FloatArray[]) => Generator<void>)[];
  return {
    async call(entry, arrays, signal) {
      const work = generators[entry](...arrays);
      let sliceEnd = performance.now() + SLICE_MILLISECONDS;
      while (!work.next().done) {
        if (performance.now() < sliceEnd) continue;
        await new Promise((resume) => setTimeout(resume));
        signal.throwIfAborted();
        sliceEnd = performance.now() + SLICE_MILLISECONDS;
      }
    },
    prepare: () => undefined,
  };
}

/** An array of this size is sure to cover a huge page. */
const HUGE_BYTES = 2 ** 22;

/** Functions with C linkage. A list of arrays gets round the loader's limit on parameters. */
function printBridge({ entries }: LoopProgram, names: readonly string[]): string {
  const calls = entries.map(({ parameters }, entry) => {
    const arrays = parameters.map(
      ({ type }, n) => `static_cast<${CPP_TYPES[type]}*>(arrays[${n}])`,
    );
    return `  if (entry == ${entry}) ${names[entry]}(${arrays.join(', ')});`;
  });
  return `
extern "C" void eggwright_call(int entry, void** arrays, const int32_t* stop) {
  eggwright::stopFlag = stop;
${calls.join('\n')}
}

extern "C" void eggwright_prepare(void* start, size_t bytes) {
  eggwright::preferHugePages(start, bytes);
}
`;
}

/** Throws a `MissingToolchainError` if this machine cannot build it. */
export async function loadOpenmp(
  program: LoopProgram,
  header: SourceFile,
  signal?: AbortSignal,
): Promise<LoadedLoops> {
  const { loadLibrary } = await import('../native/library.js');
  const name = 'loops.cpp';
  const { text, entries } = printOpenmp(program, name);
  const files = [{ name, text: text + printBridge(program, entries) }, header];
  const library = await loadLibrary(files, { openmp: true, blas: usesBlas(program), signal });
  const run = library.function('void eggwright_call(int entry, void **arrays, int32_t *stop)');
  const prepare = library.function('void eggwright_prepare(void *start, size_t bytes)');
  return {
    async call(entry, arrays, callSignal, isBrief) {
      callSignal.throwIfAborted();
      if (isBrief) return void run(entry, arrays, null);
      const stop = new Int32Array(1);
      const abort = (): unknown => Atomics.store(stop, 0, 1);
      callSignal.addEventListener('abort', abort);
      try {
        await new Promise((settle, fail) =>
          run.async(entry, arrays, stop, (error) => (error ? fail(error) : settle(undefined))),
        );
      } finally {
        callSignal.removeEventListener('abort', abort);
      }
      callSignal.throwIfAborted();
    },
    prepare(array) {
      if (array.byteLength >= HUGE_BYTES) prepare(array, array.byteLength);
    },
  };
}
