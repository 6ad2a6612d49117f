// Bundles the runtime of task graphs into a string, in emit/tasks/js/runtime-text.js, for the modules
// that `emit('js')` writes. A user's bundler leaves a string alone, but may make a class call helpers.
import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const folder = fileURLToPath(new URL('../emit/tasks/js/', import.meta.url));

const { text } = buildSync({
  absWorkingDir: folder,
  entryPoints: ['runtime.ts'],
  bundle: true,
  write: false,
  format: 'esm',
  target: 'es2022',
}).outputFiles[0];

// The module around it says what is exported.
const declarations = text.slice(0, text.lastIndexOf('export {'));

const output = `${folder}runtime-text.js`;
writeFileSync(
  `${output}.${process.pid}`,
  `// Made by scripts/build-task-runtime.mjs.\nexport const RUNTIME = ${JSON.stringify(declarations)};\n`,
);
renameSync(`${output}.${process.pid}`, output);
