// The pages of the manual, as far as its tests read them: fenced blocks, headings and links.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));

export interface Block {
  readonly line: number;
  readonly language: string;
  /** The words after the language, as in `file=main.cpp`. */
  readonly marks: Readonly<Record<string, string | undefined>>;
  readonly code: string;
}

export interface Page {
  readonly path: string;
  readonly blocks: readonly Block[];
  /** The text without its blocks, on the same lines. */
  readonly prose: string;
}

const FENCED = /^( *)(`{3,}|~{3,})(.*)\n([^]*?)^\1\2$/gm;

export function parsePage(path: string, source: string): Page {
  const text = source.replaceAll('\r\n', '\n');
  const blocks = [...text.matchAll(FENCED)].map(({ 1: indent, 3: words, 4: code, index }) => {
    const [language, ...marks] = words.trim().split(/\s+/);
    return {
      line: text.slice(0, index).split('\n').length,
      language,
      marks: Object.fromEntries(marks.map((mark) => [...mark.split('='), ''])),
      code: code.replaceAll(new RegExp(`^${indent}`, 'gm'), ''),
    };
  });
  return { path, blocks, prose: text.replaceAll(FENCED, (block) => block.replaceAll(/.+/g, '')) };
}

export function readManual(): Page[] {
  const files = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' });
  const paths = files.filter((file) => file.endsWith('.md')).map((file) => `docs/${file}`);
  return ['README.md', ...paths.sort()].map((path) =>
    parsePage(path.replaceAll('\\', '/'), readFileSync(join(ROOT, path), 'utf8')),
  );
}

/** `npm run api` writes these from the declarations, and checks them. */
export const isGenerated = ({ path }: Page): boolean => path.startsWith('docs/reference/');

/** As GitHub makes them. */
export function anchorsOf({ prose }: Page): Set<string> {
  const anchors = new Set<string>();
  for (const [, heading] of prose.matchAll(/^#+ (.+)$/gm)) {
    const slug = heading
      .toLowerCase()
      .replaceAll(/\]\(.*?\)|[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let copy = 1; anchors.has(anchor); copy++) anchor = `${slug}-${copy}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** The targets of links and pictures, in Markdown or HTML, that are not on the web. */
export const linksOf = ({ prose }: Page): string[] =>
  [...prose.replaceAll(/`[^`]*`/g, '').matchAll(/\]\(([^)]+)\)|(?:src|srcset|href)="(.+?)"/g)]
    .map(([, markdown, html]) => markdown ?? html)
    .filter((target) => !/^https?:/.test(target));
