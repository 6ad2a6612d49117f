// Files as the commands see them: errors that name the path, and outputs that are whole or absent.
import { constants, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { InputError } from '../src/errors.js';
import { decodeText } from '../src/text.js';
import { interruptibly } from './exit.js';

export interface OutputFile {
  readonly path: string;
  readonly content: string | Uint8Array;
}

export async function readBytes(path: string): Promise<Uint8Array> {
  return fs.readFile(path).catch((error: unknown) => {
    throw new InputError(`cannot read ${path}: ${explain(error)}`);
  });
}

/** Reads a text file, or standard input for `-`. `file` is what errors call it. */
export async function readText(path: string): Promise<{ text: string; file: string }> {
  const file = path === '-' ? '<stdin>' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readBytes(path));
  return { text: decodeText(bytes, file), file };
}

export async function exists(path: string): Promise<boolean> {
  return (await statusOf(path)) !== undefined;
}

/** Whether the path is a device or a pipe, such as /dev/null, which must never be replaced. */
export async function isStream(path: string): Promise<boolean> {
  const status = await statusOf(path);
  return status !== undefined && !status.isFile() && !status.isDirectory();
}

/** Fails now, and not after the search, if `path` cannot be written or is one of `sources`. */
export async function checkWritable(path: string, sources: readonly string[]): Promise<void> {
  const refuse = (cause: string): never => {
    throw new InputError(`cannot write ${path}: ${cause}`);
  };
  if (await isStream(path)) return;
  const status = await statusOf(path);
  if (status?.isDirectory() || /(^|[/\\])$/.test(path)) refuse('give a file name, not a folder');
  for (const source of await Promise.all(sources.map(statusOf))) {
    if (status && source?.dev === status.dev && source.ino === status.ino) {
      refuse('this command reads it. Choose another name.');
    }
  }
  const folder = dirname(await followLinks(path));
  if (!(await statusOf(folder))?.isDirectory()) refuse(`there is no folder ${folder}`);
  for (const place of status ? [folder, path] : [folder]) {
    await fs.access(place, constants.W_OK).catch((error: unknown) => refuse(explain(error)));
  }
}

/** Writes every file under a temporary name, and only then moves them all into place. */
export async function writeAtomically(files: readonly OutputFile[]): Promise<void> {
  await interruptibly(async (signal) => {
    const staged: { path: string; temporary: string; target: string }[] = [];
    try {
      for (const { path, content } of files) {
        if (await isStream(path)) {
          await writing(path, fs.writeFile(path, content, { signal }));
          continue;
        }
        const target = await followLinks(path);
        const temporary = join(dirname(target), `.eggwright-${process.pid}-${staged.length}.tmp`);
        staged.push({ path, temporary, target });
        const mode = (await statusOf(target))?.mode;
        await writing(path, fs.writeFile(temporary, content, { mode, signal }));
      }
      for (const { path, temporary, target } of staged) {
        await writing(path, fs.rename(temporary, target));
      }
    } finally {
      await Promise.allSettled(staged.map(({ temporary }) => fs.rm(temporary, { force: true })));
    }
  });
}

async function writing(path: string, operation: Promise<void>): Promise<void> {
  return operation.catch((error: unknown) => {
    throw new InputError(`cannot write ${path}: ${explain(error)}`);
  });
}

async function statusOf(path: string): Promise<Stats | undefined> {
  return fs.stat(path).catch(() => undefined);
}

async function followLinks(path: string): Promise<string> {
  return fs.realpath(path).catch(() => path);
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ERR_FS_FILE_TOO_LARGE: 'it is larger than 2 GiB. Split it into several files.',
};

function explain(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return CAUSES[code ?? ''] ?? message;
}
