// A private temporary folder, which is removed when it is closed or when Node exits.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ToolchainError } from '../../src/errors.js';

const cleanups = new Set<() => void>();

function cleanUp(): void {
  for (const cleanup of [...cleanups].reverse()) cleanup();
}

/** Registers an action for Node's exit, the latest first, and returns a way to cancel it. */
export function atExit(cleanup: () => void): () => void {
  if (cleanups.size === 0) process.on('exit', cleanUp);
  cleanups.add(cleanup);
  return () => {
    cleanups.delete(cleanup);
    if (cleanups.size === 0) process.off('exit', cleanUp);
  };
}

export class Workspace {
  readonly folder: string;
  private readonly cancel: () => void;

  constructor() {
    try {
      this.folder = mkdtempSync(resolve(tmpdir(), 'eggwright-'));
    } catch (cause) {
      throw new ToolchainError(
        `cannot make a folder in ${tmpdir()}; set TMPDIR to a folder that you may write to`,
        { cause },
      );
    }
    this.cancel = atExit(() => this.remove());
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  close(): void {
    this.cancel();
    this.remove();
  }

  private remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
