// Compiles emitted C++ once, and runs it under mpirun with the arrays passed in files.
import { constants as flags, open, rm } from 'node:fs/promises';
import { ToolchainError } from '../../src/errors.js';
import type { DenseArray } from '../arrays/dense.js';
import type { Runner, SourceFile } from '../distributed/compiled.js';
import { product } from '../distributed/layout.js';
import type { DistributedProgram } from '../distributed/program.js';
import { buildForMpi } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';
import { Workspace } from './workspace.js';

/** Node reads and writes less than 2 GiB at a time. */
const CHUNK_BYTES = 2 ** 28;

export async function compileRunner(
  { grid, inputs, outputs, constants = [] }: DistributedProgram,
  files: readonly SourceFile[],
  withRote: boolean,
  signal?: AbortSignal,
): Promise<Runner> {
  const workspace = new Workspace();
  const { launcher, executable } = await buildForMpi(files, withRote, workspace, signal).catch(
    (error: unknown) => {
      workspace.close();
      throw error;
    },
  );

  const fileOf = (parameter: number): string => workspace.path(`${parameter}.f64`);
  let ranks: Ranks | undefined;
  let peak: number | undefined;
  return {
    async run(arrays, signal, setUp) {
      // Ranks that ended between two calls took the constants with them.
      const current = ranks?.alive ? ranks : undefined;
      const sendsConstants = current === undefined || (setUp && constants.length > 0);
      for (const [n, { data }] of arrays.entries())
        if (sendsConstants || !constants.includes(inputs[n]))
          await transfer('write', fileOf(n), data);
      signal.throwIfAborted();
      ranks = current ?? new Ranks(launcher, product(grid), executable, workspace);
      await ranks.run(signal, sendsConstants);
      peak = ranks.peakMemory;
      // The ranks now hold the constants, whose files would fill the page cache and then the disk.
      if (sendsConstants)
        for (const constant of new Set(constants)) await rm(fileOf(inputs.indexOf(constant)));
      const results: DenseArray[] = [];
      for (const [n, { shape }] of outputs.entries()) {
        results.push({ shape: [...shape], data: new Float64Array(product(shape)) });
        await transfer('read', fileOf(inputs.length + n), results[n].data);
      }
      return results;
    },
    peakMemory: () => peak,
    async dispose() {
      await ranks?.stop();
      workspace.close();
    },
  };
}

/** Moves bare elements between a file and an array, with no copy in between. */
export async function transfer(
  way: 'read' | 'write',
  path: string,
  data: ArrayBufferView,
): Promise<void> {
  try {
    // Not truncated, since the ranks keep the file mapped from call to call.
    const file = await open(path, way === 'read' ? 'r' : flags.O_WRONLY | flags.O_CREAT);
    try {
      for (let done = 0; done < data.byteLength;) {
        const length = Math.min(CHUNK_BYTES, data.byteLength - done);
        const chunk = new Uint8Array(data.buffer, data.byteOffset + done, length);
        const moved =
          way === 'read'
            ? (await file.read(chunk, 0, length, done)).bytesRead
            : (await file.write(chunk, 0, length, done)).bytesWritten;
        if (moved === 0) throw new Error('the file is cut short');
        done += moved;
      }
    } finally {
      await file.close();
    }
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new ToolchainError(
      `cannot ${way} ${path}: ${reason}. TMPDIR must have room for all inputs and outputs`,
      { cause },
    );
  }
}
