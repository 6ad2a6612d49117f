// The files that a program names: those of a given map, or of the disk.

import { messageOf } from '../src/errors.js';
import { MOST_CHARACTERS, tableText } from './source.js';

/** Both reject with the bare cause. */
export interface Files {
  read(path: string): Promise<string | Uint8Array>;
  write(path: string, text: string, appends: boolean): Promise<void>;
}

const MISSING = 'there is no such file';

/** `./a//b` and `a/c/../b` are `a/b`. */
function simplest(path: string): string {
  const parts: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '.' && part !== '') parts.push(part);
  }
  return (path.startsWith('/') ? '/' : '') + parts.join('/');
}

export function filesIn(map: Map<string, string | Uint8Array>): Files {
  const keyOf = (path: string): string =>
    map.has(path)
      ? path
      : ([...map.keys()].find((key) => simplest(key) === simplest(path)) ?? path);
  return {
    read: async (path) => map.get(keyOf(path)) ?? Promise.reject(new Error(MISSING)),
    async write(path, text, appends) {
      const key = keyOf(path);
      map.set(key, appends ? tableText(map.get(key) ?? '', path) + text : text);
    },
  };
}

type Disk = typeof import('node:fs/promises');

async function onDisk<Result>(work: (disk: Disk) => Promise<Result>): Promise<Result> {
  if (!globalThis.process?.versions?.node)
    throw new Error('there is no disk here. Pass a Map as the option "files"');
  try {
    return await work(await import('node:fs/promises'));
  } catch (error) {
    // As in "EACCES: permission denied, open 'a'".
    throw new Error(messageOf(error).replace(/^E[A-Z]+: ([^,]*),[^]*/, '$1'), { cause: error });
  }
}

/** A pipe or a device could keep a call waiting past its time limit. */
export const disk: Files = {
  read: (path) =>
    onDisk(async ({ stat, readFile }) => {
      const status = await stat(path);
      if (!status.isFile()) throw new Error('it is not a plain file');
      if (status.size > MOST_CHARACTERS)
        throw new Error(`it is larger than ${MOST_CHARACTERS / 2 ** 20} MiB, which is the limit`);
      return readFile(path);
    }),
  write: (path, text, appends) =>
    onDisk(
      async ({ constants: { O_APPEND, O_CREAT, O_NONBLOCK, O_TRUNC, O_WRONLY }, writeFile }) => {
        const flag = O_WRONLY | O_CREAT | O_NONBLOCK | (appends ? O_APPEND : O_TRUNC);
        await writeFile(path, text, { flag });
      },
    ),
};
