// Files as the commands see them: errors that name the path, and outputs that are whole or absent.
import { constants, createReadStream, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../src/errors.js';
import { decodeText } from '../src/text.js';
import { interruptibly } from './exit.js';

export interface OutputFile {
  readonly path: string;
  readonly content: string | Uint8Array;
}

const MEBIBYTE = 2 ** 20;
/** The most bytes that are read, so that an endless pipe or a wrong file is soon refused. */
const MOST_BYTES = { text: 32 * MEBIBYTE, 'e-graph': 256 * MEBIBYTE, arrays: 2048 * MEBIBYTE - 1 };
/** Every format shows by then what it is. */
const TELLING_BYTES = 16;

/**
 * Reads a file of arrays. If its first bytes are not `plausible`, little more is read, and it is
 * left to the caller to say what is wrong with them.
 */
export async function readBytes(
  path: string,
  plausible?: (start: Uint8Array) => boolean,
): Promise<Uint8Array> {
  return readUpTo(MOST_BYTES.arrays, path, path, plausible);
}

/** Reads a text file, or standard input for `-`. `file` is what errors call it. */
export async function readText(
  path: string,
  kind: 'text' | 'e-graph' = 'text',
  decode: (bytes: Uint8Array, file: string) => string = decodeText,
): Promise<{ text: string; file: string }> {
  const file = path === '-' ? '<stdin>' : path;
  const bytes = await readUpTo(MOST_BYTES[kind], path === '-' ? undefined : path, file);
  return { text: decode(bytes, file), file };
}

/** With no `path`, reads standard input. */
async function readUpTo(
  most: number,
  path: string | undefined,
  name: string,
  plausible: (start: Uint8Array) => boolean = () => true,
): Promise<Uint8Array> {
  const tooLarge = new Error(
    `it is larger than ${Math.ceil(most / MEBIBYTE)} MiB, which is the limit`,
  );
  try {
    const status = path === undefined ? undefined : await fs.stat(path);
    if (status && status.size > most) throw tooLarge;
    if (path !== undefined && status?.isFile()) return await fs.readFile(path);
    const stream: AsyncIterable<Buffer> =
      path === undefined ? process.stdin : createReadStream(path, { highWaterMark: MEBIBYTE });
    const pieces: Buffer[] = [];
    let size = 0;
    for await (const piece of stream) {
      const tells = size < TELLING_BYTES && size + piece.length >= TELLING_BYTES;
      pieces.push(piece);
      if ((size += piece.length) > most) throw tooLarge;
      if (tells && !plausible(Buffer.concat(pieces))) break;
    }
    return Buffer.concat(pieces);
  } catch (error) {
    throw new InputError(`cannot read ${name}: ${explain(error)}`);
  }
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

/** Writes every file under a temporary name, and only then moves them all into place. Gives their paths. */
export async function writeAtomically(files: readonly OutputFile[]): Promise<string[]> {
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
  return files.map(({ path }) => path);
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
  ENAMETOOLONG: 'the name is too long',
  ELOOP: 'its links form a circle',
};

function explain(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return CAUSES[code ?? ''] ?? message;
}
