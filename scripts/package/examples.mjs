// Runs every example from the installed package: programs by Node, specifications and rules by the
// command line. The list comes from the repository, so an example that was not packed fails.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { root } from './project.mjs';

/** @typedef {import('./project.mjs').Project} Project */

const SOURCES = join(root, 'examples');
const INSTALLED = 'node_modules/eggwright/dist/examples';
/** Small sizes for the programs whose usual ones are meant for native code. */
const SIZES = { diarization: ['12'], graph: ['10'], tasks: ['plots', 'tiny'] };
/** Other tests judge the search, so here it is the shortest that gives a plan. */
const HASTE = ['--extractor', 'tree'];

/**
 * Loading and warming up take longer than most examples, so they share one process. A form feed
 * ends what each has printed.
 */
const DRIVER = `
import { programFor } from './node_modules/eggwright/dist/cli/program.js';
for (const words of JSON.parse(process.argv[2])) {
  process.argv.splice(1, Infinity, ...words);
  if (words[0].endsWith('.js')) await import('./' + words[0]);
  else await (await programFor(words)).parseAsync(words, { from: 'user' });
  process.stdout.write('\\f');
}
`;

/**
 * The modules that no other imports. A library with no `main` is among them, and prints nothing.
 * @param {string[]} files
 */
function programsAmong(files) {
  const modules = files.filter((file) => file.endsWith('.ts'));
  const imported = modules.flatMap((file) =>
    [...readFileSync(join(SOURCES, file), 'utf8').matchAll(/from '(\.[^']*)\.js'/g)].map(
      ([, path]) => join(dirname(file), `${path}.ts`),
    ),
  );
  return modules.filter((file) => !imported.includes(file));
}

/** @type {Record<string, (path: string, text: string) => string[]>} A command for each format. */
const COMMANDS = {
  '.tensor': (path) => ['optimize', path, ...'--grid 2 --no-algebra --candidates 1'.split(' ')],
  '.image': (path) => [
    'run',
    path,
    '--inputs',
    `a=${INSTALLED}/image/shapes.png`,
    '--out',
    'a.png',
  ],
  '.egg': (path) => ['egglog', path],
  '.rules'(path, text) {
    const [, command, rest] = /^#\s+eggwright (\w+) \S+ (.*)$/m.exec(text) ?? [];
    assert.ok(command, `${path} suggests no command in a comment`);
    const words = [...rest.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
    return [command, path, ...words];
  },
};

/** @param {Project} project */
export async function checkExamples(project) {
  const files = readdirSync(SOURCES, { recursive: true, encoding: 'utf8' }).sort();
  const programs = programsAmong(files).map((file) => [
    join(INSTALLED, file.replace(/\.ts$/, '.js')),
    ...(SIZES[dirname(file)] ?? []),
  ]);
  const commands = files
    .filter((file) => extname(file) in COMMANDS)
    .map((file) => {
      const text = readFileSync(join(SOURCES, file), 'utf8');
      return [...COMMANDS[extname(file)](join(INSTALLED, file), text), ...HASTE, '--json'];
    });

  const all = [...programs, ...commands];
  project.write('examples.js', DRIVER);
  const printed = (await project.run('node', 'examples.js', JSON.stringify(all))).split('\f');
  for (const [at, words] of all.entries())
    assert.ok(printed[at], `${words.join(' ')} printed nothing. A library needs a main.ts.`);
  // Once more through the executable that npm has linked.
  await project.eggwright(...commands[commands.length - 1]);
  return `${programs.length} programs and ${commands.length} files run with only Node`;
}
