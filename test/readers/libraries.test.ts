// The libraries that decode text and locate JSON errors arrive by another way in each runtime.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const node = (input: string, ...flags: string[]) =>
  execFileSync(process.execPath, [...flags, '--input-type=module'], {
    input,
    cwd: root,
    encoding: 'utf8',
  }).trim();

const USE_BOTH = `
  import { readEGraph } from './dist/src/extract/serialized.js';
  try {
    readEGraph(Uint8Array.of(0xff, 0xfe, 0x5b, 0, 0x78, 0));
  } catch ({ message }) {
    console.log(message);
  }`;
const LOCATED = '1:2: this is not valid JSON: "x"';

test.each(['browser', 'node'] as const)('in a bundle for %s', (platform) => {
  const stdin = { contents: USE_BOTH, resolveDir: root };
  const [{ text }] = buildSync({
    stdin,
    platform,
    bundle: true,
    format: 'esm',
    write: false,
  }).outputFiles;
  expect(text).not.toContain('createRequire');
  expect(node(text)).toContain(LOCATED);
});

test('in a Node that cannot require an ES module', () => {
  expect(node(USE_BOTH, '--no-experimental-require-module')).toContain(LOCATED);
});

test('neither is loaded before it is needed', () => {
  const script = `
    import { Session } from 'node:inspector';
    const [session, loaded] = [new Session(), new Set()];
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => loaded.add(/exodus|jsonc/.exec(params.url)?.[0]));
    session.post('Debugger.enable');
    const { readEGraph } = await import('eggwright');
    const text = '{"nodes": {"n": {"eclass": "c"}}, "root_eclasses": ["c"]}';
    for (const source of [text, Buffer.from(text)]) {
      readEGraph(source);
      console.log(loaded.has('exodus'), loaded.has('jsonc'));
    }`;
  expect(node(script)).toBe('false false\ntrue false');
});
