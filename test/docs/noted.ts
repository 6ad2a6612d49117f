// Checks a command that is too slow for a test, or reaches outside its folder, as far as that goes
// without running it: its script, suite, toolchain, path and options must exist.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { defaultProfile, writeProfile } from '../../driver/emit.js';
import { catalog } from '../../scripts/toolchains/catalog.mjs';
import { ROOT } from './markdown.js';
import type { Reader } from './reader.js';

const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const isOption = (word: string): boolean => word.startsWith('-');

function checkNpm(words: readonly string[]): void {
  const [command, ...rest] = words.filter((word) => !isOption(word));
  if (command === 'install' || command === 'ci') return;
  const [script, ...names] = command === 'run' ? rest : [command];
  expect(Object.keys(JSON.parse(read('package.json')).scripts), 'script').toContain(script);
  if (script === 'bench') expect(read('bench/main.ts'), 'suite').toContain(`['${names[0]}', `);
  if (script === 'toolchains')
    expect(catalog.map(({ group }) => group)).toEqual(expect.arrayContaining(names));
}

/** A filter of Vitest is the start of a test's path. */
function checkVitest([tool, command, ...filters]: readonly string[]): void {
  expect([tool, command]).toEqual(['vitest', 'run']);
  for (const filter of filters) {
    const paths = readdirSync(join(ROOT, dirname(filter))).map((n) => `${dirname(filter)}/${n}`);
    expect(paths.filter((path) => path.startsWith(filter))).not.toEqual([]);
  }
}

export function checkNoted(
  [program, ...words]: readonly string[],
  reader: Reader,
  folder: string,
): void {
  if (program === 'npm') return checkNpm(words);
  if (program === 'npx') return checkVitest(words);
  if (program === 'node') return expect(existsSync(join(folder, words[0])), words[0]).toBe(true);
  const help = reader.shell(folder, `command node "$MAIN" ${words[0]} --help`, false).stdout;
  expect(help).toContain(`Usage: eggwright ${words[0]}`);
  expect(help.split(/[\s,]+/)).toEqual(expect.arrayContaining(words.filter(isOption)));
  // Later commands read the profile that `calibrate` would have written.
  const output = words.indexOf('-o');
  if (output >= 0) writeFileSync(join(folder, words[output + 1]), writeProfile(defaultProfile));
}
