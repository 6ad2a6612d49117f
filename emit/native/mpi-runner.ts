// Compiles emitted C++ once, and runs it under mpirun with the arrays passed in files.
import { open } from 'node:fs/promises';
import { ToolchainError } from '../../src/errors.js';
import type { DenseArray } from '../arrays/dense.js';
import type { Runner, SourceFile } from '../distributed/compiled.js';
import { product } from '../distributed/layout.js';
import type { DistributedProgram } from '../distributed/program.js';
import { compileSources, findMpiToolchain } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';
import { Workspace } from './workspace.js';

/** Node reads and writes less than 2 GiB at a time. */
const CHUNK_BYTES = 2 ** 28;

export async function compileRunner(
  { grid, inputs, outputs }: DistributedProgram,
  files: readonly SourceFile[],
  withRote: boolean,
  signal?: AbortSignal,
): Promise<Runner> {
  const workspace = new Workspace();
  let start: () => Ranks;
  try {
    const toolchain = await findMpiToolchain(withRote, workspace, signal);
    const executable = await compileSources(toolchain, files, workspace, signal);
    start = () => new Ranks(toolchain.launcher, product(grid), executable, workspace.folder);
  } catch (error) {
    workspace.close();
    throw error;
  }

  const fileOf = (parameter: number): string => workspace.path(`${parameter}.f64`);
  let ranks: Ranks | undefined;
  return {
    async run(arrays, signal) {
      for (const [n, { data }] of arrays.entries()) await transfer('write', fileOf(n), data);
      signal.throwIfAborted();
      if (!ranks?.alive) ranks = start();
      await ranks.run(signal);
      const results: DenseArray[] = [];
      for (const [n, { shape }] of outputs.entries()) {
        results.push({ shape: [...shape], data: new Float64Array(product(shape)) });
        await transfer('read', fileOf(inputs.length + n), results[n].data);
      }
      return results;
    },
    async dispose() {
      await ranks?.stop();
      workspace.close();
    },
  };
}

/** Moves bare doubles between a file and an array, with no copy in between. */
async function transfer(way: 'read' | 'write', path: string, data: Float64Array): Promise<void> {
  try {
    const file = await open(path, way === 'read' ? 'r' : 'w');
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
