// A plan's source code: as a file with our headers beside it, or as one text that stands alone.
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
  return [
    { path, content: main.text },
    ...headers.map(({ name, text }) => ({ path: join(dirname(path), name), content: text })),
  ];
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
