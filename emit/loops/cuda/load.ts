// Makes a loop program callable on a GPU: which arrays go up, which come down, and which stay there.
import { ToolchainError } from '../../../src/errors.js';
import { type Device, DeviceArray, deviceArrayOf } from '../../arrays/device.js';
import type { SourceFile } from '../../distributed/compiled.js';
import { readHeader } from '../../headers.js';
import { NEVER } from '../../host.js';
import type { NativeLibrary } from '../../native/library.js';
import type { Roles } from '../../targets/target.js';
import { usedBy, usesBlas } from '../inspect.js';
import { callAside, type LoadedLoops, type LoopData } from '../load.js';
import { CPP_TYPES } from '../openmp.js';
import type { Entry, LoopProgram } from '../program.js';
import { printCuda } from './print.js';

/** The bits of `Transfer::moves`. */
const [UP, DOWN, STAYS, CLEARED] = [1, 2, 4, 8];
const MOVES = { input: UP, output: DOWN, update: UP | DOWN, workspace: STAYS | CLEARED };
const MESSAGE_BYTES = 400;
/** A call of it only moves arrays. */
const NO_ENTRY = -1;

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
  return callsOf(library, moves);
}

/** One array of a call. */
interface Transfer {
  readonly host: LoopData;
  readonly moves: number;
  /** Where it lies, if it outlasts the call. */
  readonly kept?: DeviceArray;
  readonly isWritten?: boolean;
}

/** @internal */
export function callsOf(
  library: NativeLibrary & { readonly runtime?: string },
  moves: CudaSource['moves'],
): LoadedLoops {
  const run = library.function(
    'bool eggwright_call(int entry, int count, void **arrays, void *transfers, int32_t *stop, void *message)',
  );
  const device: Device = {
    runtime: library.runtime,
    copy: (kept, direction, host) =>
      call(NO_ENTRY, [{ host, kept, moves: STAYS | (direction === 'up' ? UP : DOWN) }], NEVER),
    free: library.function('void eggwright_release(uint64_t place)'),
  };
  /** A workspace on the host is never touched. It only stands for the one on the device. */
  const workspaces = new WeakMap<LoopData, DeviceArray>();

  function workspaceFor(host: LoopData): DeviceArray {
    const kept = workspaces.get(host) ?? new DeviceArray(device, 'u8', [host.byteLength]);
    workspaces.set(host, kept);
    return kept;
  }

  const transfersOf = (entry: number, arrays: readonly LoopData[]): Transfer[] =>
    arrays.map((host, n) => {
      const own = moves[entry][n];
      const kept = deviceArrayOf(host) ?? (own & STAYS ? workspaceFor(host) : undefined);
      if (!kept || (kept.isDisposed && own === 0)) return { host, moves: own };
      kept.checkLives('an array of a call in progress');
      return { host, kept, moves: STAYS | (own & CLEARED), isWritten: (own & DOWN) !== 0 };
    });

  /** The arguments of a native call, what must follow it in any case, and the error if it failed. */
  function begin(
    entry: number,
    transfers: readonly Transfer[],
  ): [(stop: Int32Array | null) => unknown[], (succeeded: boolean) => void, () => Error] {
    const table = BigUint64Array.from(
      transfers.flatMap(({ host, moves: own, kept }) => [
        BigInt(own),
        BigInt(kept?.bytes ?? (own === 0 ? 0 : host.byteLength)),
        kept?.beginUse() ?? 0n,
      ]),
    );
    const [hosts, message] = [transfers.map(({ host }) => host), new Uint8Array(MESSAGE_BYTES)];
    return [
      (stop) => [entry, hosts.length, hosts, table, stop, message],
      (succeeded) =>
        transfers.forEach(({ kept, isWritten }, n) => {
          if (kept && isWritten) kept.writes++;
          kept?.endUse(table[3 * n + 2], succeeded);
        }),
      () => {
        const cause = new TextDecoder().decode(message.subarray(0, message.indexOf(0)));
        return new ToolchainError(`on the cuda target, ${cause}`);
      },
    ];
  }

  async function call(
    entry: number,
    transfers: readonly Transfer[],
    signal: AbortSignal,
  ): Promise<void> {
    signal.throwIfAborted();
    const [parameters, end, failure] = begin(entry, transfers);
    let succeeded = false;
    try {
      if (!(await callAside(run, parameters, signal))) throw failure();
      signal.throwIfAborted();
      succeeded = true;
    } finally {
      end(succeeded);
    }
  }

  return {
    runtime: library.runtime,
    device,
    // Even a brief call waits for the device, which others may be using.
    call: async (entry, arrays, signal) => call(entry, transfersOf(entry, arrays), signal),
    callSync(entry, arrays) {
      const [parameters, end, failure] = begin(entry, transfersOf(entry, arrays));
      const succeeded = run(...parameters(null)) === true;
      end(succeeded);
      if (!succeeded) throw failure();
    },
    prepare: () => undefined,
    release(workspace) {
      (deviceArrayOf(workspace) ?? workspaces.get(workspace))?.dispose();
      workspaces.delete(workspace);
    },
  };
}
