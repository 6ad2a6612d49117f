// The options that name output files, which are checked together before any work is done.
import { fstatSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../src/errors.js';
import { checkWritable, isStream } from './files.js';
import { refuse } from './options.js';
import { divertResults } from './terminal.js';

/** An option that lacks its value would take the next option for a file's name. */
export function outputPath(value: string): string {
  if (value === '') refuse('Give a file name.');
  if (value === '-') refuse('Give a file name, or /dev/stdout.');
  if (value.startsWith('-')) refuse(`Give a file name. If that is one, write ./${value}.`);
  return value;
}

/**
 * @param outputs Each option, with its path if it was given.
 * @param sources The files that the command reads.
 */
export async function checkDestinations(
  outputs: Readonly<Record<string, string | undefined>>,
  sources: readonly string[],
): Promise<void> {
  const taken = new Map<string, string>();
  for (const [option, path] of Object.entries(outputs)) {
    if (path === undefined) continue;
    await checkWritable(path, sources);
    if (isStandardOutput(path)) divertResults();
    if (await isStream(path)) continue;
    const place = await placeOf(path);
    const earlier = taken.get(place);
    if (earlier !== undefined)
      throw new InputError(`${earlier} and ${option} both name ${path}. Give each its own file.`);
    taken.set(place, option);
  }
}

const placeOf = (path: string): Promise<string> =>
  realpath(path).catch(async () => join(await realpath(dirname(resolve(path))), basename(path)));

function isStandardOutput(path: string): boolean {
  const [named, output] = [statSync(path, { throwIfNoEntry: false }), fstatSync(1)];
  return named?.dev === output.dev && named.ino === output.ino && !output.isCharacterDevice();
}
