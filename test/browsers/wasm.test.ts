// The `wasm` target in a bundled page: on threads where that is isolated, and else on its own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { json } from 'node:stream/consumers';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { bundlePage, type Site } from '../../cli/playground/bundle.js';
import { hasChromium, hasFirefox, launchChromium, openInFirefox, visit } from '../browser.js';

const TYPES: Record<string, string> = { '': 'text/html', '.wasm': 'application/wasm' };
const ISOLATION = {
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-opener-policy': 'same-origin',
};

let site: Site;
beforeAll(async () => {
  site = await bundlePage(new URL('page', import.meta.url));
});

async function openInChromium(address: string): Promise<() => Promise<void>> {
  const browser = await launchChromium();
  await visit(browser, address);
  return () => browser.close();
}

async function findingsIn(
  open: typeof openInChromium | typeof openInFirefox,
  isolated: boolean,
): Promise<unknown> {
  const server = createServer((request, response) => {
    const { method, url = '' } = request;
    const headers = { 'content-type': TYPES[extname(url)] ?? 'text/javascript' };
    response.writeHead(site.has(url) ? 200 : 404, { ...headers, ...(isolated && ISOLATION) });
    if (method !== 'POST') response.end(site.get(url));
    else void json(request).then((found) => (response.end(), server.emit('findings', found)));
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const posted = once(server, 'findings');
  onTestFinished(await open(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`));
  return (await posted)[0];
}

for (const [name, isThere, open] of [
  ['Chromium', hasChromium, openInChromium],
  ['Firefox', hasFirefox, openInFirefox],
] as const)
  describe.skipIf(!isThere)(`einsum and an image pipeline on wasm (needs ${name})`, () => {
    const right = { wrong: 0, warnings: [] };

    it('share their work among workers in an isolated page', async () => {
      const shared = { ...right, isolated: true, busy: expect.toBeOneOf([2, 3]) };
      expect(await findingsIn(open, true)).toMatchObject([shared, shared]);
    });

    it('start no worker in a plain page', async () => {
      const alone = { ...right, isolated: false, started: 0 };
      expect(await findingsIn(open, false)).toMatchObject([alone, alone]);
    });
  });
