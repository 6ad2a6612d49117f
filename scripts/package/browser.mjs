// Bundles page/ against the installed package by Vite with no configuration, and opens the result
// in Chromium.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, createLogger, createServer, preview } from 'vite';
import { root } from './project.mjs';

/** @param {import('./project.mjs').Project} project */
export async function checkBrowser(project) {
  // The tests' launcher is TypeScript, which Node 20 cannot load by itself.
  const loader = await createServer({
    root,
    configFile: false,
    server: { middlewareMode: true, ws: false, watch: null },
    optimizeDeps: { noDiscovery: true },
  });
  try {
    return await tryBundle(project, await loader.ssrLoadModule('/test/browser.ts'));
  } finally {
    await loader.close();
  }
}

/**
 * @param {import('./project.mjs').Project} project
 * @param {typeof import('../../test/browser.js')} chromium
 */
async function tryBundle(project, chromium) {
  if (!chromium.hasChromium) return 'skipped, for want of Chromium';

  cpSync(join(root, 'scripts/package/page'), project.folder, { recursive: true });
  const source = readFileSync(join(project.folder, 'uses.js'), 'utf8');
  for (const name of project.entryPoints)
    assert.ok(source.includes(`import('${name}')`), `page/uses.js does not try ${name}`);

  const warnings = [];
  const warn = (message) => void warnings.push(message);
  const customLogger = { ...createLogger('error'), warn, warnOnce: warn };
  const settings = { root: project.folder, configFile: false, logLevel: 'warn', customLogger };
  await build(settings);
  assert.deepEqual(warnings, [], `Vite warns:\n${warnings.join('\n')}`);

  const server = await preview({ ...settings, preview: { host: '127.0.0.1', port: 0 } });
  let browser;
  try {
    browser = await chromium.launchChromium();
    const { page, problems, requests } = await chromium.visit(
      browser,
      server.resolvedUrls.local[0],
    );
    const { passed, failures } = JSON.parse(await page.locator('output').textContent());
    assert.deepEqual([...failures, ...problems], []);
    // After a failure in its worker, HiGHS would be loaded again on the page's own thread.
    const solvers = requests.filter((url) => /highs[^/]*\.wasm$/.test(url));
    const workers = page.workers().filter((worker) => worker.url().includes('highs'));
    assert.deepEqual([solvers.length, workers.length], [1, 1], 'HiGHS ran in no worker');
    const [first, ...later] = requests.filter((url) => url.includes('egglog'));
    assert.match(first, /egglog-begins$/, 'egglog was loaded before it was used');
    assert.equal(later.filter((url) => url.endsWith('.wasm')).length, 1);
    return `a Vite build has no warnings, and runs ${passed.join(', ')}`;
  } finally {
    await browser?.close();
    await server.close();
  }
}
