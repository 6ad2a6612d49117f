// A private temporary folder and the processes that work in it. Neither outlasts Node, however it ends.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import { builtin } from './builtins.js';
import { type Ending, GRACE_SECONDS, Watchdog } from './watchdog.js';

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

interface StartOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** The default is the folder. */
  readonly cwd?: string;
  /** A launcher needs `TERM`, since only it can reach its ranks. */
  readonly ending: 'KILL' | 'TERM';
}

export interface Started {
  readonly child: ChildProcessWithoutNullStreams;
  /** Ends it and all that it has started. What ignores the request is killed soon after. */
  end(): void;
}

function signalGroup(group: number, ending: Ending): void {
  try {
    if (ending !== '0') process.kill(-group, `SIG${ending}`);
  } catch {
    // The whole group has already ended.
  }
}

export class Workspace {
  readonly folder: string;
  private readonly groups = new Map<number, Ending>();
  private readonly watchdog: Watchdog;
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
    this.watchdog = new Watchdog(this.folder);
    this.cancel = atExit(() => this.remove());
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  /**
   * Starts a program in a process group of its own, which a terminal's Ctrl-C does not reach. So it
   * gets just one signal: on a second, mpirun would quit at once and abandon its ranks.
   */
  start(
    program: string,
    parameters: readonly string[],
    { env, cwd = this.folder, ending }: StartOptions,
  ): Started {
    const options = { cwd, env, detached: true };
    const child = builtin('node:child_process').spawn(program, parameters, options);
    // A write to a program that has gone fails, and its `close` event tells why it went.
    child.stdin.on('error', () => undefined);
    const group = child.pid;
    if (group === undefined) return { child, end: () => undefined };

    let impatience: NodeJS.Timeout | undefined;
    this.watchdog.watch(this.groups.set(group, ending));
    child.on('close', () => {
      clearTimeout(impatience);
      this.groups.delete(group);
      this.watchdog.watch(this.groups);
    });
    const end = (): void => {
      if (!this.groups.has(group)) return;
      this.end(group);
      impatience ??= setTimeout(() => signalGroup(group, 'KILL'), 1000 * GRACE_SECONDS);
    };
    return { child, end };
  }

  close(): void {
    this.cancel();
    this.remove();
  }

  private end(group: number): void {
    signalGroup(group, this.groups.get(group) ?? '0');
    this.watchdog.watch(this.groups.set(group, '0'));
  }

  /** Processes that are still ending are left to the watchdog, as is whatever they then write. */
  private remove(): void {
    for (const group of this.groups.keys()) this.end(group);
    try {
      rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
    } catch (error) {
      if (this.groups.size === 0) throw error;
    }
    if (this.groups.size === 0) this.watchdog.dismiss();
  }
}
