// `npm test` has just built dist/, so its tests import that, as users do. Node loads it several times
// as fast as Vite transforms the sources, and runs it faster. A bare `vitest` reads the sources.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const root = dirname(fileURLToPath(import.meta.url));
const isBuilt = process.env.npm_lifecycle_event?.startsWith('test');

const alias = [
  { find: /^eggwright$/, replacement: join(root, 'src/index.ts') },
  { find: /^eggwright\/emit$/, replacement: join(root, 'driver/emit.ts') },
  { find: /^eggwright\/(driver|egglog|report)$/, replacement: join(root, '$1/index.ts') },
  { find: /^eggwright\/(\w+)$/, replacement: join(root, 'domains/$1/index.ts') },
];

/** @type {import('vite').Plugin} */
const built = {
  name: 'built',
  enforce: 'pre',
  resolveId(source, importer) {
    if (!importer || !/\.[jt]s$/.test(source)) return undefined;
    const path = relative(root, resolve(dirname(importer), source));
    const compiled = join(root, 'dist', path.replace(/\.ts$/, '.js'));
    return !path.startsWith('..') && existsSync(compiled) ? compiled : undefined;
  },
};

const files = readdirSync(join(root, 'test'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file.replaceAll('\\', '/')}`);

/** Only a module that Vite loads can be mocked. */
const mocks = (/** @type {string} */ file) =>
  readFileSync(join(root, file), 'utf8').includes('vi.mock(');

/** They take minutes. Started last, as small files are, they would leave a core idle at the end. */
const LONGEST = /tensor\/(water|random-problems|dxter)\.test/;

class LongestFirst extends BaseSequencer {
  /** @param {import('vitest/node').TestSpecification[]} all */
  async sort(all) {
    const rank = (/** @type {{ moduleId: string }} */ it) => Number(!LONGEST.test(it.moduleId));
    return (await super.sort(all)).sort((a, b) => rank(a) - rank(b));
  }
}

const shared = { testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/cache-folder.ts',
    // By default one core stays idle, which on two doubles the time.
    maxWorkers: availableParallelism(),
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        resolve: { alias },
        test: { ...shared, name: 'sources', include: isBuilt ? files.filter(mocks) : files },
      },
      {
        resolve: { alias },
        plugins: [built],
        test: {
          ...shared,
          name: 'built',
          include: isBuilt ? files.filter((file) => !mocks(file)) : [],
          server: { deps: { external: [/\/dist\//] } },
        },
      },
    ],
  },
});
