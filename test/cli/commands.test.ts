import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readNpy, readNpz, writeNpy, writeNpz } from 'eggwright/emit';
import { hasMpi } from '../toolchains.js';
import { MAIN, shellWith } from './shell.js';

const array = (shape: number[], data: number[]) => ({ shape, data: Float64Array.from(data) });
const A = array([2, 3], [1, 2, 3, 4, 5, 6]);
const x = array([3], [1, 10, 100]);
const y = array([2], [321, 654]);

const { folder, at, read, eggwright, succeed, refuse } = shellWith({
  'product.tensor': 'range rows = 40 : i\nrange columns = 60 : j\ny[i] = A[i,j] * x[j]\n',
  'names.tensor':
    'int[i] = A[i,j] * x[j]\nmain = int[i]\n__proto__ = 1 / x[j]\noutput int, main, __proto__',
  'syntax.tensor': 'y[i] = A[i,j] x[j]\n',
  'clash.tensor': 'range m = 2 : i\nrange n = 3 : j\ny[i] = A[i,j] + A[j,i]\n',
  'inputs.npz': writeNpz({ A, x, unused: y }),
  'stale.npz': writeNpz({ A, x: y }),
  'x.npy': writeNpy(x),
  'cut.npz': writeNpz({ A, x }).subarray(0, 200),
});

describe('optimize', () => {
  test('prints a summary, and no progress into a pipe', () => {
    const { stdout, stderr } = eggwright('optimize product.tensor --grid 2x3');
    expect(stdout).toMatch(/contract[^]*2x3 \(6 processes\)[^]*the cheapest found[^]*Left out +\w/);
    expect(stderr).toBe('');
  });

  test('--json is one object whose steps add up', () => {
    const line =
      'optimize - --grid 2x2 --range rows=7 --range columns=9 --candidates all --cost dxter --no-algebra --json';
    const plan = JSON.parse(
      succeed(line, Buffer.from(`\ufeff${read('product.tensor')}`, 'utf16le')),
    );
    expect(plan).toMatchObject({
      optimal: true,
      stopReason: 'saturated',
      droppedCandidates: false,
      leftOut: [],
    });
    expect(plan.implementations).toMatch(/^[1-9]\d*$/);
    const steps: { cost: number; inputs: object[] }[] = plan.steps;
    expect(steps.reduce((sum, { cost }) => sum + cost, 0)).toBeCloseTo(plan.cost, 15);
    expect(steps.flatMap(({ inputs }) => inputs)).toContainEqual(
      expect.objectContaining({ name: 'A', shape: [7, 9], distribution: [[0], [1]] }),
    );
  });

  test('-o writes the headers beside the source', () => {
    fs.mkdirSync(at('code'));
    succeed('optimize product.tensor --grid 2 --target rote -o code/plan.cpp');
    const files = fs.readdirSync(at('code'));
    const included = files.flatMap((file) =>
      [...String(read(`code/${file}`)).matchAll(/^#include "(eggwright.*)"/gm)].map((m) => m[1]),
    );
    expect(included).not.toEqual([]);
    expect(new Set(files)).toEqual(new Set(['plan.cpp', ...included]));
  });

  test.skipIf(!hasMpi)('C++ on standard output compiles with nothing beside it', () => {
    const input = succeed('optimize product.tensor --grid 2 --target mpi');
    const flags = ['-std=c++17', '-Wall', '-fsyntax-only', '-x', 'c++', '-'];
    const compiler = spawnSync(process.env.MPICXX || 'mpicxx', flags, { input, cwd: folder });
    expect(compiler.status, String(compiler.stderr)).toBe(0);
  });

  test('JavaScript on standard output runs where the package is installed', () => {
    const code = succeed('optimize product.tensor --inputs inputs.npz --target js');
    const input = `${code}
      import { readFileSync as bytesOf } from 'node:fs';
      import { readNpz as open } from 'eggwright/emit';
      const results = await run(open(bytesOf(${JSON.stringify(at('inputs.npz'))})));
      console.log(results.y.data.join());`;
    const node = spawnSync(process.execPath, ['--input-type=module'], {
      input,
      cwd: dirname(MAIN),
    });
    expect(String(node.stdout), String(node.stderr)).toBe('321,654\n');
  });

  test('a closed pipe is no error', async () => {
    const child = spawn(process.execPath, [MAIN, 'optimize', at('product.tensor')]);
    child.stdout.destroy();
    let errors = '';
    child.stderr.on('data', (text) => (errors += text));
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(errors).toBe('');
  });
});

describe('run', () => {
  test('later inputs win, and shapes override the ranges', () => {
    succeed('run product.tensor --grid 2x2 --inputs stale.npz --inputs x=x.npy --out y.npy');
    expect(readNpy(read('y.npy'))).toEqual(y);
  });

  test.each(hasMpi ? ['js', 'mpi'] : ['js'])('tensors called int and main work on %s', (target) => {
    const line = `run names.tensor --grid 2 --inputs inputs.npz --out ${target}.npz --target ${target} --json`;
    const result = JSON.parse(succeed(line));
    expect(result.target).toBe(target);
    expect(result.outputs[1]).toEqual({ name: 'main', shape: [], value: 975 });
    const outputs = readNpz(read(`${target}.npz`));
    expect(outputs.int).toEqual(y);
    expect(outputs.__proto__.data[0]).toBeCloseTo(1.11, 12);
  });
});

describe('errors', () => {
  const run = 'run product.tensor --inputs';
  test.each([
    ['optimize syntax.tensor', 'syntax.tensor:1:15: expected an operator before "x"'],
    ['optimize clash.tensor', 'clash.tensor:3:19: index j has extent 3 here, but mode 0 of A'],
    ['optimize absent.tensor', 'cannot read absent.tensor: there is no such file'],
    ['optimize inputs.npz', 'inputs.npz is not a text file'],
    ['optimize product.tensor --grid 2x0', 'A side of the grid is zero'],
    ['optimize product.tensor --grid 2x', 'A grid is whole numbers joined by x'],
    ['optimize product.tensor --range row=3', 'there is no range row. The ranges are rows'],
    ['optimize product.tensor --time-limit 5s', 'a number above 0, with no unit'],
    [
      'optimize product.tensor --target cobol',
      'Allowed choices are js, wasm, openmp, cilk, cuda, mpi, rote',
    ],
    ['optimize product.tensor -o plan.cpp', 'Add --target'],
    ['optimize product.tensor --target js -o absent/a.mjs', 'there is no folder absent'],
    ['optimise product.tensor', 'Did you mean optimize?'],
    [`${run} x.npy`, 'the array A is missing from x.npy (found: x)'],
    [`${run} stale.npz`, 'index j has extent 3 here, but mode 0 of x has extent 2'],
    [`${run} cut.npz`, 'cut.npz is truncated or damaged'],
    [`${run} inputs.npz --out ./inputs.npz`, 'cannot write ./inputs.npz: this command reads it'],
    ['run names.tensor --out all.npy', 'all.npy can hold one array'],
  ])('%s', refuse);

  test('a limit that comes before any implementation leaves the plain plan', () => {
    const summary = succeed('optimize product.tensor --iteration-limit 1');
    expect(summary).toMatch(/stopped by --iteration-limit[^]*all but the plain plan/);
  });

  test.each([
    ['mpi', { MPICXX: 'no-such-compiler' }, /no-such-compiler/],
    ['rote', { ROTE_DIR: '' }, /ROTE_DIR|mpicxx/],
  ])('a missing toolchain for %s is named, and there is no fallback', (target, env, message) => {
    const { status, stderr } = eggwright(`${run} inputs.npz --target ${target} --out no.npz`, {
      env,
    });
    expect(stderr).toMatch(message);
    expect(status).toBe(1);
    expect(fs.existsSync(at('no.npz'))).toBe(false);
  });
});
