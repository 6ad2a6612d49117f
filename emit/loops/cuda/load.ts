// Makes a loop program callable on a GPU: which arrays go up, which come down, and which stay there.
import { ToolchainError } from '../../../src/errors.js';
import type { SourceFile } from '../../distributed/compiled.js';
import { readHeader } from '../../headers.js';
import type { NativeLibrary } from '../../native/library.js';
import type { Roles } from '../../targets/target.js';
import { usedBy, usesBlas } from '../inspect.js';
import { callAside, type LoadedLoops, type LoopData } from '../load.js';
import { CPP_TYPES } from '../openmp.js';
import type { Entry, LoopProgram } from '../program.js';
import { printCuda } from './print.js';

/** The bits of `Transfer::moves`. */
const [UP, DOWN, STAYS] = [1, 2, 4];
const MOVES = { input: UP, output: DOWN, update: UP | DOWN, workspace: STAYS };
const MESSAGE_BYTES = 400;

interface CudaFiles {
  /** The source, and then the headers that must lie beside it. */
  readonly files: SourceFile[];
  readonly entries: readonly string[];
}

export async function cudaFiles(program: LoopProgram, name: string): Promise<CudaFiles> {
  const { text, entries } = printCuda(program, name);
  const parts = [...(usesBlas(program) ? ['cublas'] : []), 'cuda', 'math'];
  const headers = await Promise.all(parts.map((part) => readHeader(`eggwright_${part}.hpp`)));
  return { files: [{ name, text }, ...headers], entries };
}

function printBridge({ entries }: LoopProgram, names: readonly string[]): string {
  const calls = entries.map(({ parameters }, entry) => {
    const arrays = parameters.map(({ type }, n) => `transfers[${n}].as<${CPP_TYPES[type]}>()`);
    return `    if (entry == ${entry}) ${names[entry]}(${arrays.join(', ')});`;
  });
  return `
#include "eggwright_transfer.hpp"

extern "C" bool eggwright_call(int entry, int count, void** arrays, eggwright::Transfer* transfers,
                               const int32_t* stop, char* message) {
  eggwright::stopFlag = stop;
  const auto run = [&] {
${calls.join('\n')}
  };
  return eggwright::runOnDevice(run, count, arrays, transfers, message, ${MESSAGE_BYTES});
}
`;
}

/** All that a library for a GPU is built from and called with. */
export interface CudaSource {
  readonly files: readonly SourceFile[];
  readonly cublas: boolean;
  /** For each entry, what happens to each of its arrays. */
  readonly moves: readonly (readonly number[])[];
}

export async function cudaSource(program: LoopProgram, roles: Roles = []): Promise<CudaSource> {
  const { files, entries } = await cudaFiles(program, 'loops.cu');
  const [{ name, text }, ...headers] = files;
  const source = { name, text: text + printBridge(program, entries) };
  return {
    files: [source, ...headers, await readHeader('eggwright_transfer.hpp')],
    cublas: usesBlas(program),
    moves: program.entries.map((entry, n) => movesOf(entry, roles.at(n))),
  };
}

function movesOf({ parameters, body }: Entry, roles: Roles[number] = []): number[] {
  const used = usedBy(body);
  return parameters.map((array, n) => {
    const role = roles.at(n) ?? (array.writable ? 'update' : 'input');
    return used.has(array) || role === 'workspace' ? MOVES[role] : 0;
  });
}

/** Throws a `MissingToolchainError` if this machine cannot build it or has no device for it. */
export async function loadCuda(
  { files, cublas, moves }: CudaSource,
  signal?: AbortSignal,
): Promise<LoadedLoops> {
  const { loadCudaLibrary } = await import('../../native/cuda.js');
  const library = await loadCudaLibrary(files, { cublas, signal });
  return { ...callsOf(library, moves), runtime: library.runtime };
}

/** A workspace on the host is never touched. It only stands for the one on the device. */
const workspaces = new FinalizationRegistry<() => void>((release) => release());

/** @internal */
export function callsOf(library: NativeLibrary, moves: CudaSource['moves']): LoadedLoops {
  const run = library.function(
    'bool eggwright_call(int entry, int count, void **arrays, void *transfers, int32_t *stop, void *message)',
  );
  const release = library.function('void eggwright_release(uint64_t place)');
  const places = new WeakMap<LoopData, bigint>();

  /** The arguments of a native call, and what to do with its result. */
  function begin(
    entry: number,
    arrays: readonly LoopData[],
  ): [(stop: Int32Array | null) => unknown[], (succeeded: unknown) => void] {
    const transfers = BigUint64Array.from(
      arrays.flatMap((array, n) => {
        const own = moves[entry][n];
        const place = own === STAYS ? places.get(array) : undefined;
        return [BigInt(own), BigInt(own === 0 ? 0 : array.byteLength), place ?? 0n];
      }),
    );
    const message = new Uint8Array(MESSAGE_BYTES);
    const finish = (succeeded: unknown): void => {
      arrays.forEach((array, n) => {
        const place = transfers[3 * n + 2];
        if (moves[entry][n] !== STAYS || place === 0n || places.has(array)) return;
        places.set(array, place);
        // A closure would hold on to the workspace whose end it waits for.
        workspaces.register(array, release.bind(undefined, place), array);
      });
      if (succeeded) return;
      const cause = new TextDecoder().decode(message.subarray(0, message.indexOf(0)));
      throw new ToolchainError(`on the cuda target, ${cause}`);
    };
    return [(stop) => [entry, arrays.length, arrays, transfers, stop, message], finish];
  }

  return {
    // Even a brief call waits for the device, which others may be using.
    async call(entry, arrays, signal) {
      signal.throwIfAborted();
      const [parameters, finish] = begin(entry, arrays);
      finish(await callAside(run, parameters, signal));
      signal.throwIfAborted();
    },
    callSync(entry, arrays) {
      const [parameters, finish] = begin(entry, arrays);
      finish(run(...parameters(null)));
    },
    prepare: () => undefined,
    release(workspace) {
      const place = places.get(workspace);
      if (place === undefined) return;
      places.delete(workspace);
      workspaces.unregister(workspace);
      release(place);
    },
  };
}
