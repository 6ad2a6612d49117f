// The modules that `optimize --target wasm` writes, run and type-checked far from Eggwright.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { shellWith } from '../cli/shell.js';

const CALLER = `
import { run as product } from './product.mjs';
import { run as blur } from './blur.mjs';
const A = { shape: [37, 37], data: new Float64Array(37 * 37).fill(2) };
const results = [await product({ A, B: A }), await product({ A, B: A })];
const a = { shape: [9], data: Float32Array.of(0, 0, 0, 0, 4, 0, 0, 0, 0) };
const b = { shape: [9], data: new Float32Array(9) };
blur([a, b]);
console.log(JSON.stringify([results.map(({ C }) => C.data[40]), Array.from(b.data)]));
export const wrong = () =>
  // @ts-expect-error The types are not \`any\`.
  product({ A, B: a });
`;

const { at, succeed } = shellWith({
  'product.tensor': 'range n = 37 : i j k l\nconstant B\nC[i,j] = A[i,k] * B[k,l] * B[l,j]\n',
  'blur.image': 'input a : f32[9]\nboundary clamp\nmask m = [1, 2, 1]\nb = conv(a, m)\noutput b\n',
  'caller.mjs': CALLER,
  'caller.mts': CALLER,
});

test('need nothing else, and have types', () => {
  succeed('optimize product.tensor --target wasm -o product.mjs');
  succeed('optimize blur.image --target wasm -o blur.mjs');
  const node = (...given: string[]) =>
    spawnSync(process.execPath, given, { cwd: at('.'), encoding: 'utf8' });
  const { stdout, stderr } = node('caller.mjs');
  expect(stderr).toBe('');
  const each = 8 * 37 ** 2;
  expect(JSON.parse(stdout)).toEqual([
    [each, each],
    [0, 0, 0, 4, 8, 4, 0, 0, 0],
  ]);
  const flags = '--noEmit --strict --skipLibCheck --module nodenext caller.mts'.split(' ');
  expect(node(resolve('node_modules/typescript/bin/tsc'), ...flags).stdout).toBe('');
});
