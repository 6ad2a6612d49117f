// Runs a product and an image pipeline on `wasm`, compares them with plain loops, and shows
// what it finds. The inputs are small whole numbers, so every sum is exact in any order.
import { compileImage } from 'eggwright/image';
import { einsum } from 'eggwright/tensor';
import sobel from '../../../examples/image/sobel.image?raw';
import { resetCounts, workers } from './workers.js';

interface Finding {
  readonly isolated: boolean;
  /** Elements that differ, over all calls. */
  readonly wrong: number;
  readonly started: number;
  readonly busy: number;
  readonly warnings: readonly string[];
}

const PATIENCE_MILLISECONDS = 20_000;

const warnings: string[] = [];
console.warn = (message: string) => warnings.push(message);

const matrix = (rows: number, columns: number) => ({
  shape: [rows, columns],
  data: Float32Array.from({ length: rows * columns }, (_, n) => (Math.imul(n, n) >>> 3) % 17),
});

/** A helper that starts late misses a call, so calls go on until two workers have had a share. */
async function check(
  call: () => Promise<ArrayLike<number>>,
  expected: Float32Array,
): Promise<Finding> {
  const end = performance.now() + PATIENCE_MILLISECONDS;
  let wrong = 0;
  resetCounts();
  do {
    const found = await call();
    wrong += expected.filter((value, at) => value !== found[at]).length;
    await new Promise((resume) => setTimeout(resume));
  } while (crossOriginIsolated && workers().busy < 2 && performance.now() < end);
  return { isolated: crossOriginIsolated, wrong, ...workers(), warnings };
}

function product(): Promise<Finding> {
  const [m, k, n] = [403, 301, 397];
  const [a, b] = [matrix(m, k), matrix(k, n)];
  const expected = new Float32Array(m * n);
  for (let i = 0; i < m; i++)
    for (let j = 0; j < k; j++)
      for (let l = 0; l < n; l++) expected[i * n + l] += a.data[i * k + j] * b.data[j * n + l];
  return check(async () => (await einsum('ij,jk->ik', a, b, { target: 'wasm' })).data, expected);
}

async function image(): Promise<Finding> {
  const [rows, columns] = [1201, 1003];
  const a = matrix(rows, columns);
  const clamp = (at: number, extent: number): number => Math.min(Math.max(at, 0), extent - 1);
  const expected = a.data.map((_, at) => {
    const near = (down: number, right: number): number =>
      a.data[
        clamp(Math.floor(at / columns) + down, rows) * columns +
          clamp((at % columns) + right, columns)
      ];
    const column = (right: number): number => near(-1, right) + 2 * near(0, right) + near(1, right);
    const row = (down: number): number => near(down, -1) + 2 * near(down, 0) + near(down, 1);
    return Math.sqrt((column(1) - column(-1)) ** 2 + (row(1) - row(-1)) ** 2);
  });
  const kernel = await compileImage(sobel, { shapes: { a: a.shape }, target: 'wasm' });
  return check(async () => (await kernel.run({ a })).b.data, expected);
}

const findings = async (): Promise<Finding[]> => [await product(), await image()];

void findings()
  .catch(String)
  .then((found) => {
    const output = document.body.appendChild(document.createElement('output'));
    output.textContent = JSON.stringify(found);
  });
