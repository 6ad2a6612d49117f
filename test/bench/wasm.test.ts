// The suite `wasm` at small sizes, beside the one peer that needs no installation.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import type { Row } from '../../bench/suite.js';

const MAIN = fileURLToPath(new URL('../../dist/bench/main.js', import.meta.url));

const bench = (...words: string[]) =>
  spawnSync(process.execPath, [MAIN, 'wasm', ...words], { encoding: 'utf8' });

it('compares every domain with js', () => {
  const { status, stdout, stderr } = bench('js', '--small', '--json');
  expect(status, stderr).toBe(0);
  const rows = JSON.parse(stdout) as Row[];
  expect(rows.map(({ name }) => name).join()).toMatch(/product.*sobel.*em-.*cg-.*bfs/);
  for (const { speedup, maxError } of rows.filter(({ peer }) => peer === 'js')) {
    expect(speedup).toBeGreaterThan(0);
    expect(maxError).toBeLessThan(1e-4);
  }
});

it('times a first and a warm einsum', () => {
  expect(bench('start-up').stdout).toMatch(/first einsum +\d.*\nwarm einsum +\d/);
});

it('lists its parts and peers for a word that it does not know', () => {
  const { status, stderr } = bench('missing');
  expect([status, stderr]).toEqual([2, expect.stringMatching(/products.*opencv\.js/)]);
});
