// WebAssembly's memory and its workers, each in a process of its own.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

const PRELUDE = `
  import { resident } from 'eggwright/emit';
  import { compileImage } from 'eggwright/image';
  import { einsum } from 'eggwright/tensor';
  import { theHeap } from './dist/emit/webassembly/run/heap.js';
  const ones = (...shape) => ({ shape, data: new Float64Array(shape.reduce((a, b) => a * b)).fill(1) });
  const megabytes = () => theHeap().memory.buffer.byteLength / 2 ** 20;
  const doubling = (n) => compileImage('input a : f64[n]\\nb = 2 * a\\noutput b', { target: 'wasm', ranges: { n } });
  const wasm = { target: 'wasm' };
  const say = (...values) => console.log(JSON.stringify(values));`;

function run(script: string, threads = '2') {
  const env = { ...process.env, EGGWRIGHT_THREADS: threads };
  const options = { encoding: 'utf8', env, timeout: 60_000, input: PRELUDE + script } as const;
  const { stdout, stderr, status } = spawnSync(process.execPath, ['--input-type=module'], options);
  expect(status, stderr).toBe(0);
  return { said: JSON.parse(stdout), stderr };
}

test('resident arrays outlast growth, and make results of their kind', () => {
  const { said } = run(`
    const [a, kernel] = [resident(ones(1000)), await doubling(1000)];
    const part = a.data.subarray(10, 20);
    const before = megabytes();
    await einsum('i,i', ones(4e6), ones(4e6), wasm);
    part.fill(3);
    const { b } = kernel.runSync({ a });
    const isShared = ({ data }) => data.buffer instanceof SharedArrayBuffer;
    const plain = kernel.runSync({ a: ones(1000) }).b;
    say(megabytes() > before, kernel.runSync({ a: b }).b.data[10], isShared(b), isShared(plain));`);
  expect(said).toEqual([true, 12, true, false]);
});

test('arrays are freed without help, but not while a view of one is left', () => {
  const { said } = run(`
    const kernel = await doubling(2 ** 19);
    const a = resident(ones(2 ** 19));
    const kept = (await kernel.run({ a })).b.data.subarray(5, 6);
    a.data.fill(7);
    for (let call = 0; call < 400; call++) await kernel.run({ a });
    const awaited = megabytes();
    for (let call = 0; call < 400; call++) kernel.runSync({ a });
    say(kept[0], awaited, megabytes());`);
  // Each loop makes 1,600 MB.
  expect(said[0]).toBe(2);
  expect(said[1]).toBeLessThan(400);
  expect(said[2]).toBeLessThan(800);
});

test('memory is flat over 100,000 calls with changing shapes', () => {
  const { said } = run(`
    const sizes = [];
    for (let call = 0; call < 100_000; call++) {
      const n = 2 + ((7 * call) % 23);
      const a = call % 64 ? ones(n, n) : resident(ones(n, n));
      if ((await einsum('ij,jk,kl', a, a, a, wasm)).data[1] !== n * n) process.exit(3);
      if (call % 10_000 === 9999) sizes.push(megabytes());
    }
    say(sizes[0], sizes[9]);`);
  expect(said[1]).toBeLessThan(said[0] + 40);
});

test('a call that finds no room runs as JavaScript, and the next one as before', () => {
  const { said, stderr } = run(`
    const heap = theHeap();
    const sum = async () => (await einsum('i,i', ones(4e6), ones(4e6), wasm)).data[0];
    // Pages that nothing touches take no memory.
    const all = heap.take(2 ** 32 - 2 ** 24);
    const [cramped, copy] = [await sum(), resident(ones(4e6))];
    // This one lies above 2 GiB.
    const high = (await einsum('ij,jk', ones(200, 200), resident(ones(200, 200)), wasm)).data[9];
    heap.free(all);
    say(cramped, copy.data.buffer instanceof ArrayBuffer, high, await sum());`);
  expect(said).toEqual([4e6, true, 200, 4e6]);
  expect(stderr.match(/has no room/g)).toHaveLength(1);
});

test.for(['1', '2', '5'])(
  'on %s threads, calls at once are right and the process ends',
  (threads) => {
    const { said } = run(
      `const product = async (n) => (await einsum('ij,jk', ones(n, n), ones(n, n), wasm)).data.every((it) => it === n);
    say(...(await Promise.all([90, 301, 402, 130, 301].map(product))));`,
      threads,
    );
    expect(said).toEqual([true, true, true, true, true]);
  },
);

test('a count of threads that is none is refused', () => {
  const { said } = run(`await doubling(9).catch(({ message }) => say(message));`, 'many');
  expect(said).toEqual([expect.stringMatching(/^EGGWRIGHT_THREADS must be a whole number/)]);
});
