// The `wasm` target in a bundled page: on threads where that is isolated, and else on its own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { bundlePage, type Site } from '../../cli/playground/bundle.js';
import { visit } from '../browser.js';
import { inEachBrowser } from './each.js';

const TYPES: Record<string, string> = { '': 'text/html', '.wasm': 'application/wasm' };
const ISOLATION = {
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-opener-policy': 'same-origin',
};

let site: Site;
beforeAll(async () => {
  site = await bundlePage(new URL('page', import.meta.url));
});

async function findingsIn(browser: Browser, isolated: boolean): Promise<unknown> {
  const server = createServer((request, response) => {
    const { url = '' } = request;
    const headers = { 'content-type': TYPES[extname(url)] ?? 'text/javascript' };
    response.writeHead(site.has(url) ? 200 : 404, { ...headers, ...(isolated && ISOLATION) });
    response.end(site.get(url));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { page } = await visit(
    browser,
    `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
  );
  onTestFinished(() => page.context().close());
  return JSON.parse(await page.innerText('output'));
}

inEachBrowser('einsum and an image pipeline on wasm', (launch) => {
  let browser: Browser;
  beforeAll(async () => void (browser = await launch()));
  afterAll(() => browser.close());
  const right = { wrong: 0, warnings: [] };

  it('share their work among workers in an isolated page', async () => {
    const shared = { ...right, isolated: true, busy: expect.toBeOneOf([2, 3]) };
    expect(await findingsIn(browser, true)).toMatchObject([shared, shared]);
  });

  it('start no worker in a plain page', async () => {
    const alone = { ...right, isolated: false, started: 0 };
    expect(await findingsIn(browser, false)).toMatchObject([alone, alone]);
  });
});
