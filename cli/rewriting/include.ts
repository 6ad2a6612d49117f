// Reads a .rules file, and the files that it includes.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { messageOf } from '../../src/errors.js';
import { type Domain, InputError, parseRules } from '../../src/index.js';
import type { Include } from '../../src/rules-file/include.js';
import { warn } from '../exit.js';
import { readText } from '../files.js';

const MOST_BYTES = 32 * 2 ** 20;

/** @param read Each included file is added to it, so that no output replaces one. */
export async function readRules(path: string, read: string[] = []): Promise<Domain> {
  const { text, file } = await readText(path);
  const domain = parseRules(text, {
    file,
    include: path === '-' ? undefined : includeBeside(path, read),
  });
  if (text.trim() === '') warn(`${file} is empty, so nothing will be rewritten.`);
  return domain;
}

/** Paths start at the including file. */
function includeBeside(first: string, read: string[]): Include {
  return (path, from = first) => {
    try {
      const real = realpathSync(resolve(dirname(realpathSync(from)), path));
      const status = statSync(real);
      if (!status.isFile()) throw new Error('it is not a plain file');
      if (status.size > MOST_BYTES) throw new Error('it is larger than 32 MiB');
      const file = real === realpathSync(first) ? first : relative('.', real);
      read.push(file);
      return { file, source: readFileSync(real) };
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      const cause = isMissing ? `there is no such file, starting from ${from}` : messageOf(error);
      throw new InputError(`cannot include "${path}": ${cause}`);
    }
  };
}
