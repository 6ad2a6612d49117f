// Moves bare elements between files and arrays, with no copy in between.
import { constants as flags, open } from 'node:fs/promises';
import { ToolchainError } from '../../src/errors.js';

/** Node reads and writes less than 2 GiB at a time. */
const CHUNK_BYTES = 2 ** 28;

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
