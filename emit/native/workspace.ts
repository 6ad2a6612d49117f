// A private temporary folder and the processes that work in it. Neither outlasts Node, however it ends.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { builtin } from './builtins.js';
import { cacheSubfolder } from './cache.js';
import { unlessGone } from './installed.js';
import { MissingToolchainError } from './toolchain.js';
import { type Ending, GRACE_SECONDS, Watchdog } from './watchdog.js';

/** Of a program's messages only the start is kept, since the first error causes the rest. */
const KEPT_OUTPUT = 4000;
const hasGroups = process.platform !== 'win32';

/**
 * Holds a program back until a line comes, so that it never runs unknown to the watchdog. Its words
 * are arguments of the shell, and stay text. On macOS the shell would strip its `DYLD_` variables.
 */
const GATE = process.platform === 'linux' ? ['/bin/sh', '-c', 'read -r _ && exec "$@"', 'sh'] : [];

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

export interface StartOptions {
  readonly env?: NodeJS.ProcessEnv;
  /** The default is the folder. */
  readonly cwd?: string;
  /** A launcher needs `TERM`, since only it can reach its ranks. */
  readonly ending: 'KILL' | 'TERM';
  /** Is given each line of its standard output. One that it takes is no message. */
  readonly takes?: (line: string) => boolean;
}

export interface Started {
  readonly child: ChildProcessWithoutNullStreams;
  /** Ends it and all that it has started. What ignores the request is killed soon after. */
  end(): void;
  /** Settles once it has gone, or has failed to start. */
  readonly ended: Promise<{ ending: string; output: string }>;
}

function signalGroup(group: number, ending: Ending): void {
  if (ending !== '0') unlessGone(() => process.kill(hasGroups ? -group : group, `SIG${ending}`));
}

function endOf(
  child: ChildProcessWithoutNullStreams,
  takes: StartOptions['takes'],
): Started['ended'] {
  let output = '';
  const keep = (text: string): void => {
    if (output.length < KEPT_OUTPUT) output += text;
  };
  const [said, complained] = [child.stdout, child.stderr].map((it) => it.setEncoding('utf8'));
  complained.on('data', keep);
  if (!takes) said.on('data', keep);
  else createInterface(said).on('line', (line) => takes(line) || keep(`${line}\n`));
  return new Promise<string>((settle) => {
    child.on('error', ({ message }) => settle(`could not start: ${message}`));
    child.on('close', (status, signal) => settle(`ended with ${signal ?? `status ${status}`}`));
  }).then((ending) => ({ ending, output: output.slice(0, KEPT_OUTPUT) }));
}

const folderIn = (parent?: string): string | undefined =>
  parent && unlessGone(() => mkdtempSync(resolve(parent, 'eggwright-')));

export const noRoom = (): MissingToolchainError =>
  new MissingToolchainError(
    `there is no room to work in ${tmpdir()}. Set TMPDIR to a folder that you may write to`,
  );

export class Workspace {
  readonly folder: string;
  private readonly groups = new Map<number, Ending>();
  private readonly watchdog: Watchdog;
  private readonly cancel: () => void;

  /** It lies in the system's temporary folder, or else beside the cache. */
  constructor(avoidsTemporary = false) {
    const folder = (!avoidsTemporary && folderIn(tmpdir())) || folderIn(cacheSubfolder('work'));
    if (!folder) throw noRoom();
    this.folder = folder;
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
    { env, cwd = this.folder, ending, takes }: StartOptions,
  ): Started {
    const options = { cwd, env, detached: hasGroups };
    const [first, ...words] = [...GATE, program, ...parameters];
    const child = builtin('node:child_process').spawn(first, words, options);
    // A write to a program that has gone fails, and its `close` event tells why it went.
    child.stdin.on('error', () => undefined);
    const [group, ended] = [child.pid, endOf(child, takes)];
    if (group === undefined) return { child, ended, end: () => undefined };

    let impatience: NodeJS.Timeout | undefined;
    this.watchdog.watch(this.groups.set(group, ending));
    if (GATE.length > 0) child.stdin.write('\n');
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
    return { child, ended, end };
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
