import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (path) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {
    alias: [
      { find: /^eggwright$/, replacement: source('src/index.ts') },
      { find: /^eggwright\/emit$/, replacement: source('emit/index.ts') },
      { find: /^eggwright\/report$/, replacement: source('report/index.ts') },
      { find: /^eggwright\/(\w+)$/, replacement: source('domains/$1/index.ts') },
    ],
  },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/cache-folder.ts',
    // By default one core stays idle, which on two doubles the time.
    maxWorkers: availableParallelism(),
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
