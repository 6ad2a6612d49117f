// Bundles code into strings: the runtime of task graphs, for the modules that `emit('js')` writes, and
// the program of a worker. A user's bundler leaves a string alone, but may make a class call helpers.
import { renameSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

for (const stem of ['emit/tasks/js/runtime', 'emit/webassembly/run/worker']) {
  const path = fileURLToPath(new URL(`../${stem}`, import.meta.url));
  const { text } = buildSync({
    absWorkingDir: dirname(path),
    entryPoints: [`${basename(path)}.ts`],
    bundle: true,
    write: false,
    format: 'esm',
    target: 'es2022',
  }).outputFiles[0];

  // The module around it says what is exported.
  const declarations = text.slice(0, text.lastIndexOf('export {'));

  const output = `${path}-text.js`;
  writeFileSync(
    `${output}.${process.pid}`,
    `// Made by scripts/build-runtimes.mjs.\nexport const RUNTIME = ${JSON.stringify(declarations)};\n`,
  );
  renameSync(`${output}.${process.pid}`, output);
}
