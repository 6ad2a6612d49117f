// Serves a site from memory to this machine alone. No request ever reaches the file system.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { EggwrightError } from '../../src/errors.js';
import type { Site } from './bundle.js';

const LOOPBACK = '127.0.0.1';

/**
 * A foreign page can reach the loopback address by pointing its own name at it, but cannot hide
 * that name. The port is free, since `ssh -L` may forward from another.
 */
const OWN_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const PLAIN_TEXT = 'text/plain; charset=utf-8';
const TYPES: Readonly<Record<string, string>> = {
  '': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.mjs': 'text/javascript; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

/**
 * The report's frame inherits this policy, and its script and style are inline.
 * The threads of `wasm` start from a blob, and Firefox takes a download for a frame's new source.
 */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "worker-src 'self' blob:",
  "frame-src 'self' blob:",
  "frame-ancestors 'self'",
].join('; ');

/**
 * Takes the port before it makes the site, so that a busy one is reported at once.
 * @returns The address of the page, once that is ready.
 */
export async function serve(port: number, makeSite: () => Promise<Site>): Promise<string> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause =
      error.code === 'EADDRINUSE'
        ? `port ${port} is in use`
        : `cannot listen on port ${port} (${error.code})`;
    throw new EggwrightError(`${cause}. Choose another, or any: npm run playground -- --port 0`);
  });
  const making = makeSite();
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    making.then((site) => answer(site, request, response)).catch(() => response.destroy());
  });
  await making.catch((error: unknown) => {
    server.close();
    throw error;
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}

function answer(site: Site, request: IncomingMessage, response: ServerResponse): void {
  const { method, url = '', headers } = request;
  const send = (status: number, content: string | Uint8Array, type = PLAIN_TEXT): void => {
    response.writeHead(status, {
      allow: 'GET, HEAD',
      'cache-control': 'no-cache',
      'content-security-policy': POLICY,
      'content-type': type,
      // These two isolate the page, which may then share memory with its workers.
      'cross-origin-embedder-policy': 'require-corp',
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-resource-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    });
    response.end(content);
  };
  const [path] = url.split('?', 1);
  const content = site.get(path);
  if (!OWN_HOST.test(headers.host ?? '')) send(403, `Use localhost or ${LOOPBACK}.\n`);
  else if (method !== 'GET' && method !== 'HEAD') send(405, 'The playground only sends files.\n');
  else if (content === undefined) send(404, 'There is no such file.\n');
  else send(200, content, TYPES[extname(path)]);
}
