// The reference of a small package must change with its public types and their comments,
// and with nothing else.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { printPages } from '../../scripts/api/pages.mjs';
import { readSurface } from '../../scripts/api/surface.mjs';
import { ROOT } from './markdown.js';

const FILES = {
  'package.json': JSON.stringify({
    name: 'small',
    exports: { '.': { types: './index.d.ts' }, './more': { types: './more.d.ts' } },
  }),
  'index.d.ts': `export { run, Box } from './box.js';`,
  'more.d.ts': `export declare const step: import('./box.js').Step;
    export declare const kinds: (Set<'x' | 'y'> | import('./inner.js').Deep)[];`,
  'box.d.ts': `
    import type { Step as Inner, limit, Base } from './inner.js';
    /** Runs it. */
    export declare function run(first: Step, second: Inner): typeof limit;
    export interface Step { readonly cost: number }
    export declare class Box extends Base { private secret; open(): void }`,
  'inner.d.ts': `
    export interface Step { readonly deep: Deep[] }
    export type Deep = 'a' | 'b';
    export declare const limit = 8;
    export declare class Base { size: bigint }
    export type Unused = 'unused';`,
};

const folder = fs.mkdtempSync(join(tmpdir(), 'eggwright-api-'));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function build(from = '', to = ''): void {
  for (const [name, text] of Object.entries(FILES))
    fs.writeFileSync(join(folder, name), text.replace(from, to));
}

async function referenceWith(from?: string, to?: string): Promise<string> {
  build(from, to);
  const files = await printPages(readSurface(folder));
  return `${files.get('docs/reference/small.md')}${files.get('docs/reference/more.md')}`;
}

it.each([
  ['a type that is only reachable', `'a' | 'b'`, `'a'`],
  ['a constant behind typeof', 'limit = 8', 'limit = 9'],
  ["a member of a constant's union", `'x' | 'y'`, `'x' | 'z'`],
  ['a base class', 'size: bigint', 'size?: bigint'],
  ['which of two namesakes is meant', 'first: Step, second: Inner', 'first: Inner, second: Step'],
  ['which namesake another entry point means', `import('./box.js')`, `import('./inner.js')`],
  ['a class that is exported as a type only', 'run, Box', 'run, type Box'],
  ['the name of an export', 'run, Box', 'run as start, Box'],
  ['a type that gains a name', 'run, Box', 'run, Box, Step'],
  ['a comment', 'Runs it.', 'Starts it.'],
])('changes with %s', async (_, from, to) => {
  expect(await referenceWith(from, to)).not.toBe(await referenceWith());
});

it.each([
  ['a private member', 'secret', 'hidden'],
  ['a type that nothing public mentions', `'unused'`, '0'],
  [
    "the order of a constant's unions",
    `Set<'x' | 'y'> | import('./inner.js').Deep`,
    `import('./inner.js').Deep | Set<'y' | 'x'>`,
  ],
])('does not change with %s', async (_, from, to) => {
  expect(await referenceWith(from, to)).toBe(await referenceWith());
});

it('refuses a public type whose declaration was stripped', async () => {
  await expect(referenceWith('export declare class Base', 'declare class Gone')).rejects.toThrow(
    'Base is public, and has no declaration',
  );
});

const hasGit = spawnSync('git', ['--version']).status === 0;

it.skipIf(!hasGit && process.env.CI !== 'true')(
  'fails the check with a diff, and writes nothing (needs git)',
  async () => {
    build();
    fs.mkdirSync(join(folder, 'docs/reference'), { recursive: true });
    const files = await printPages(readSurface(folder));
    for (const [path, text] of files) fs.writeFileSync(join(folder, path), text);
    build('limit = 8', 'limit = 9');
    const { status, stderr } = spawnSync(
      process.execPath,
      [join(ROOT, 'scripts/api.mjs'), '--check'],
      {
        cwd: folder,
        encoding: 'utf8',
      },
    );
    expect(stderr).toContain('-declare const limit = 8;\n+declare const limit = 9;');
    expect(stderr).not.toContain('more.md');
    expect(status).toBe(1);
    expect(fs.readFileSync(join(folder, 'docs/reference/small.md'), 'utf8')).toBe(
      files.get('docs/reference/small.md'),
    );
  },
);
