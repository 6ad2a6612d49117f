// Reads the files that a .rules file includes.
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { messageOf } from '../../src/errors.js';
import { InputError } from '../../src/index.js';
import type { Include } from '../../src/rules-file/include.js';

const MOST_BYTES = 32 * 2 ** 20;

/** Paths start at the including file. Each file that is read is added to `read`. */
export function includeBeside(first: string, read: string[] = []): Include {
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
