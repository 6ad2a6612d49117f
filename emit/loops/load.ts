// Makes a loop program callable: as JavaScript anywhere, or in Node as a compiled library.
import type { Device } from '../arrays/device.js';
import { unshared } from '../arrays/unshared.js';
import type { SourceFile } from '../distributed/compiled.js';
import type { LibraryOptions, NativeFunction, NativeLibrary } from '../native/library.js';
import type { KernelData } from '../kernel.js';
import { pauser } from '../host.js';
import type { ArrayClass } from '../arrays/storage.js';
import type { ArrayType } from './program.js';

export type LoopData = KernelData | Int32Array;

/** The caller has checked the types and lengths of the arrays. */
export interface LoadedLoops {
  /**
   * Runs an entry. After an abort, what the entry writes is undefined.
   * @param isBrief Whether the call may block the event loop, which saves a trip to another thread.
   */
  call(
    entry: number,
    arrays: readonly LoopData[],
    signal: AbortSignal,
    isBrief: boolean,
  ): Promise<void>;
  callSync(entry: number, arrays: readonly LoopData[]): void;
  /** Readies an array that has not been touched yet for fast use. */
  prepare(array: LoopData): void;
  /** Zeros in the code's own memory, if it has one and there is room. Use `zerosFor`. */
  allocate?<Data extends LoopData>(
    type: ArrayClass<Data>,
    length: number,
    isResult: boolean,
  ): Data | undefined;
  /** Frees at once what a device or that memory holds for a workspace, which must not be used again. */
  release?(workspace: LoopData): void;
  /** @internal The GPU that runs it. A call then also takes the stand-ins of arrays that lie there. */
  readonly device?: Device;
  /** What runs it, if the target leaves that open. */
  readonly runtime?: string;
}

/** About how long a parallel loop runs between two looks at the clock. */
const PACE_MILLISECONDS = 0.5;

/** The passes of a parallel loop between two pauses, at most. */
export const FASTEST_PACE = 4096;

/** Printed procedures, and the full names of those that are entries. */
export interface Source {
  readonly text: string;
  readonly entries: readonly string[];
}

type Work = Generator<number | undefined, void, number | undefined>;

export function loadJavaScript({ text, entries }: Source): LoadedLoops {
  const load = new Function(`'use strict';\n${text}\nreturn [${entries.join(', ')}];`);
  const generators = load() as ((...arrays: LoopData[]) => Work)[];
  return {
    async call(entry, arrays, signal) {
      const work = generators[entry](...arrays);
      let now = performance.now();
      const pause = pauser(signal);
      let pace: number | undefined;
      for (let step = work.next(); !step.done; step = work.next(pace)) {
        const [before, passes] = [now, step.value ?? 1];
        now = performance.now();
        pace =
          now - before < PACE_MILLISECONDS ? Math.min(2 * passes, FASTEST_PACE) : (passes + 1) >> 1;
        const pausing = pause(now);
        if (pausing) now = await pausing.then(() => performance.now());
      }
    },
    callSync(entry, arrays) {
      const work = generators[entry](...arrays);
      while (!work.next().done);
    },
    prepare: () => undefined,
  };
}

/** A C++ function that takes a pointer for each array. */
export interface CppEntry {
  readonly name: string;
  readonly parameters: readonly { readonly type: ArrayType; readonly writable: boolean }[];
}

const ELEMENTS = { f64: 'double', f32: 'float', u8: 'uint8_t', i32: 'int32_t' };

/** An array of this size is sure to cover a huge page. */
const HUGE_BYTES = 2 ** 22;

/** Functions with C linkage. A list of arrays gets round the loader's limit on parameters. */
function printBridge(entries: readonly CppEntry[]): string {
  const calls = entries.map(({ name, parameters }, entry) => {
    const arrays = parameters.map(
      ({ type, writable }, n) =>
        `static_cast<${writable ? '' : 'const '}${ELEMENTS[type]}*>(arrays[${n}])`,
    );
    return `  if (entry == ${entry}) ${name}(${arrays.join(', ')});`;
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

/** @internal Calls a function on another thread. Its parameters have a flag, which an abort sets. */
export function callAside(
  run: NativeFunction,
  parameters: (stop: Int32Array) => unknown[],
  signal: AbortSignal,
): Promise<unknown> {
  const stop = unshared(new Int32Array(1));
  const abort = (): unknown => Atomics.store(stop, 0, 1);
  signal.addEventListener('abort', abort);
  return new Promise((settle, fail) =>
    run.async(...parameters(stop), (error, result) => (error ? fail(error) : settle(result))),
  ).finally(() => signal.removeEventListener('abort', abort));
}

/**
 * Throws a `MissingToolchainError` if this machine cannot build it.
 * @param files A source that includes one of our runtime headers, and the files beside it.
 * @internal
 */
export async function loadCpp(
  [main, ...headers]: readonly SourceFile[],
  entries: readonly CppEntry[],
  options: LibraryOptions & { readonly cilk?: boolean },
): Promise<LoadedLoops> {
  const load = options.cilk
    ? (await import('../native/cilk.js')).loadCilkLibrary
    : (await import('../native/library.js')).loadLibrary;
  const source = { name: main.name, text: main.text + printBridge(entries) };
  const library: NativeLibrary & { runtime?: string } = await load([source, ...headers], options);
  const run = library.function('void eggwright_call(int entry, void **arrays, int32_t *stop)');
  const prepare = library.function('void eggwright_prepare(void *start, size_t bytes)');
  return {
    runtime: library.runtime,
    async call(entry, arrays, signal, isBrief) {
      signal.throwIfAborted();
      if (isBrief) return void run(entry, arrays, null);
      await callAside(run, (stop) => [entry, arrays, stop], signal);
      signal.throwIfAborted();
    },
    callSync: (entry, arrays) => void run(entry, arrays, null),
    prepare(array) {
      if (array.byteLength >= HUGE_BYTES) prepare(array, array.byteLength);
    },
  };
}
