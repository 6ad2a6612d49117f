// Whatever points into the manual, or out of it into the repository, must lead somewhere.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import {
  anchorsOf,
  isGenerated,
  linksOf,
  type Page,
  parsePage,
  readManual,
  ROOT,
} from './markdown.js';

const FOLDERS = 'src emit driver domains report cli bench examples scripts test'.split(' ');

const pages = readManual();
const anchors = new Map(pages.map((page) => [page.path, anchorsOf(page)]));

/** Links as `path` or `path#anchor`, from the root. */
const targetsOf = (page: Page): string[] =>
  linksOf(page).map((link) =>
    link.startsWith('#') ? page.path + link : posix.join(posix.dirname(page.path), link),
  );

function exists(target: string): boolean {
  const [path, anchor] = decodeURI(target).split('#');
  if (anchor !== undefined) return anchors.get(path)?.has(anchor) ?? false;
  return !path.startsWith('..') && existsSync(join(ROOT, path));
}

const broken = (place: string, targets: readonly string[]): string[] =>
  targets.filter((target) => !exists(target)).map((target) => `${place}: ${target}`);

test('every link leads to a file, and to a heading in it', () => {
  expect(pages.flatMap((page) => broken(page.path, targetsOf(page)))).toEqual([]);
});

test('a link to a missing page or heading is found', () => {
  const text = '[a](gone.md) [b](targets.md#gone) [c](targets.md#what-has-run) `[d](code)`';
  expect(broken('new', targetsOf(parsePage('docs/new.md', text)))).toEqual([
    'new: docs/gone.md',
    'new: docs/targets.md#gone',
  ]);
});

test('every page can be reached from the README', () => {
  const reached = new Set(['README.md']);
  for (const path of reached) {
    const page = pages.find((other) => other.path === path);
    for (const target of page ? targetsOf(page) : []) reached.add(target.split('#')[0]);
  }
  expect(pages.map(({ path }) => path).filter((path) => !reached.has(path))).toEqual([]);
});

test('every path of the repository that a page names exists', () => {
  const named = new RegExp(`(?<=\`)(${[...FOLDERS, 'wasm'].join('|')})/[\\w./-]+(?=\`)`, 'g');
  expect(pages.flatMap(({ path, prose }) => broken(path, prose.match(named) ?? []))).toEqual([]);
});

const sources = FOLDERS.flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .map((file) => `${folder}/${file.replaceAll('\\', '/')}`)
    .filter((file) => !/^test\/docs\/|\/(target|node_modules)\//.test(file))
    .filter((file) => /\.(ts|m?js|hpp|cpp|py|rs|html|tensor|image|rules)$/.test(file)),
)
  .concat('eslint.config.js', '.ci/run')
  .map((file) => ({ file, text: readFileSync(join(ROOT, file), 'utf8') }));

test('every page that the source points to exists', () => {
  const pointers = sources.map(({ file, text }) => ({
    file,
    targets: text.match(/(?<![\w-])docs\/[\w/-]+\.\w+(#[\w-]+)?/g) ?? [],
  }));
  expect(pointers.some(({ targets }) => targets.length > 0)).toBe(true);
  expect(pointers.flatMap(({ file, targets }) => broken(file, targets))).toEqual([]);
});

// Tables name many more functions and options than samples use, and a renaming must reach them too.
test('every name in camel case that a page sets as code occurs in the source', () => {
  const known = new Set(sources.flatMap(({ text }) => text.match(/\w+/g) ?? []));
  const unknown = pages
    .filter((page) => !isGenerated(page))
    .flatMap(({ path, prose }) =>
      (prose.match(/`[^`]+`/g) ?? [])
        .flatMap((code) => code.match(/\b[a-z]+([A-Z][a-z]+)+\b/g) ?? [])
        .filter((name) => !known.has(name))
        .map((name) => `${path}: ${name}`),
    );
  expect(unknown).toEqual([]);
});
