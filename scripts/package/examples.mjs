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

/** Loading and warming up take longer than a small search, so the commands share one process. */
const DRIVER = `
import { programFor } from './node_modules/eggwright/dist/cli/program.js';
for (const words of JSON.parse(process.argv[2]))
  await (await programFor(words)).parseAsync(words, { from: 'user' });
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
  const programs = programsAmong(files);
  for (const file of programs) {
    const program = join(INSTALLED, file.replace(/\.ts$/, '.js'));
    const printed = await project.run('node', program, ...(SIZES[dirname(file)] ?? []));
    assert.notEqual(printed, '', `examples/${file} printed nothing. Give it a main.ts.`);
  }

  const commands = files
    .filter((file) => extname(file) in COMMANDS)
    .map((file) => {
      const text = readFileSync(join(SOURCES, file), 'utf8');
      return [...COMMANDS[extname(file)](join(INSTALLED, file), text), ...HASTE, '--json'];
    });
  project.write('commands.js', DRIVER);
  const answers =
    (await project.eggwright(...commands[commands.length - 1])) +
    (await project.run('node', 'commands.js', JSON.stringify(commands.slice(0, -1))));
  const results = answers
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.equal(results.filter(({ cost, proved }) => cost > 0 || proved).length, commands.length);
  return `${programs.length} programs and ${commands.length} files run with only Node`;
}
