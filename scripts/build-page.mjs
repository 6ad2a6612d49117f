// Bundles the report's page (report/page/) into two strings, in report/html/page-text.js. As strings
// they pass unchanged through a user's bundler, so the hashes in the page's policy stay true.
import { createHash } from 'node:crypto';
import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const path = (name) => fileURLToPath(new URL(`../report/${name}`, import.meta.url));

function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, format: 'iife', target: 'es2022' };
  const { text } = buildSync({ ...options, entryPoints: [path(entry)] }).outputFiles[0];
  if (/<\/script|<\/style|<!--/i.test(text)) throw new Error(`${entry} would end its own element`);
  return JSON.stringify({ text, sha256: createHash('sha256').update(text).digest('base64') });
}

const output = path('html/page-text.js');
writeFileSync(
  `${output}.${process.pid}`,
  `// Made by scripts/build-page.mjs from report/page/.
export const script = ${bundle('page/main.ts')};
export const style = ${bundle('page/style.css')};
`,
);
renameSync(`${output}.${process.pid}`, output);
