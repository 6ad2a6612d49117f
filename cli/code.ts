// A plan's source code: as a file with our headers beside it, or as one text that stands alone.
import { readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { SourceFile } from '../driver/emit.js';
import { InputError } from '../src/errors.js';
import { isStream, type OutputFile } from './files.js';

export async function placeCode(code: readonly SourceFile[], path: string): Promise<OutputFile[]> {
  if (await isStream(path)) return [{ path, content: standAlone(code) }];
  const [main, ...headers] = code;
  if (headers.some(({ name }) => name === basename(path))) {
    throw new InputError(`cannot write ${path}: one of the headers has that name. Choose another.`);
  }
  const beside = headers.map(({ name, text }) => ({
    // TypeScript looks for the types of a module under that module's name.
    path: join(dirname(path), name.endsWith('.d.mts') ? typesOf(basename(path)) : name),
    content: text,
  }));
  for (const header of beside)
    if (/\.(h|d\.m?ts)$/.test(header.path)) await checkIsOurs(header.path);
  return [{ path, content: main.text }, ...beside];
}

const typesOf = (module: string): string =>
  module.endsWith('.js') ? module.replace(/js$/, 'd.ts') : `${module.replace(/\.mjs$/, '')}.d.mts`;

/** A C header has the user's name for the function, and so may a header that the user wrote. */
async function checkIsOurs(path: string): Promise<void> {
  const text = await readFile(path, 'utf8').catch(() => '');
  if (text === '' || text.startsWith('// Written by Eggwright')) return;
  throw new InputError(
    `the ${path.endsWith('.h') ? 'C header' : 'types'} would replace ${path}, which Eggwright did not write. Choose another ${path.endsWith('.h') ? '--name' : 'name'}, or another folder.`,
  );
}

/** The main source, with each header in place of its first `#include`. */
export function standAlone([main, ...headers]: readonly SourceFile[]): string {
  const texts = new Map(headers.map(({ name, text }) => [name, text]));
  const expand = (text: string): string =>
    text.replace(/^#include "([^"]+)".*\n/gm, (line, name: string) => {
      const header = texts.get(name);
      if (header === undefined) return line;
      texts.set(name, '');
      return expand(header.replace(/^#pragma once\n/m, ''));
    });
  return expand(main.text);
}
