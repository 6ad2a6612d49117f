import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { MAIN } from './shell.js';

const nodes = {
  pair: { op: 'pair', eclass: 'top', children: ['big', 'big'] },
  flat: { op: 'flat', eclass: 'top', cost: 15 },
  big: { op: 'f', eclass: 'big', children: ['x'], cost: 9 },
  x: { op: 'x', eclass: 'x' },
  loop: { op: 'loop', eclass: 'loop', children: ['loop'] },
};
const egraph = JSON.stringify({ nodes, root_eclasses: ['top'] });
const eggwright = (options: string, input: string | Buffer = egraph) =>
  spawnSync(process.execPath, [MAIN, 'extract', '-', ...(options.match(/\S+/g) ?? [])], {
    input,
    encoding: 'utf8',
  });

test('prints the cost and the term', () => {
  expect(eggwright('').stdout).toBe(
    '# cost 11 (proven cheapest), as a tree 21\n(let $1 (f x) (pair $1 $1))\n',
  );
});

test.each([
  ['--extractor tree', { cost: 15, treeCost: 15, optimal: false, choices: { top: 'flat' } }],
  ['--extractor local --time-limit 0.05', { cost: 11 }],
  [
    '--root big --root x',
    { cost: 10, treeCost: 11, lowerBound: 10, optimal: true, choices: { big: 'big', x: 'x' } },
  ],
  ['--count 5', { cost: 11, alternatives: [{ cost: 15, optimal: true }] }],
])('--json %s', (options, expected) => {
  expect(JSON.parse(eggwright(`--json ${options}`).stdout)).toMatchObject({
    ...expected,
    seconds: expect.any(Number),
  });
});

test('reads UTF-16, as PowerShell redirects it', () => {
  expect(eggwright('', Buffer.from(`\uFEFF${egraph}`, 'utf16le')).stdout).toContain('cost 11');
});

test.each([
  ['--root loop', egraph, 1, 'error: root class "loop" has no finite term\n'],
  ['--root nothing', egraph, 2, 'the root "nothing" names no class'],
  ['', egraph.slice(0, 40), 2, '<stdin>:1:41: the JSON ends here'],
  ['--extractor best', egraph, 2, 'tree, greedy, local, ilp'],
])('%s fails with a cause', (options, input, status, message) => {
  const result = eggwright(options, input);
  expect([result.status, result.stdout]).toEqual([status, '']);
  expect(result.stderr).toContain(message);
  expect(result.stderr).not.toMatch(/\n\s+at /);
});
