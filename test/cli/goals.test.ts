import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { MAIN } from './shell.js';

const cwd = mkdtempSync(join(tmpdir(), 'eggwright goals '));
afterAll(() => rmSync(cwd, { recursive: true }));
mkdirSync(join(cwd, 'my laws'));
for (const [file, content] of Object.entries({
  'main.rules': 'include "my laws/sums.rules"  # and what that includes',
  'my laws/sums.rules': 'include "grow.rules"\ndouble: (+ ?a ?a) => (* 2 ?a)',
  'my laws/grow.rules': 'grow: (t[?n] ?x) => (t[?m] ?x) where ?m = (+ ?n 1)',
  'cycle.rules': 'include "./cycle.rules"',
  'missing.rules': 'include "none.rules"',
}))
  writeFileSync(join(cwd, file), content);

const run = (words: string[], input = '') =>
  spawnSync(process.execPath, [MAIN, ...words], { cwd, input, encoding: 'utf8' });

test.each([
  ['(+ (f x) (f x))', '(* number ?b)', '(* 2 (f x))'],
  ['(g (t[1] x) (t[3] x))', '(g (t[?n] ?a) (?and (t[?n] ?a) t[0]))', undefined],
  ['(g (t[1] x) (t[3] x))', '(g (t[?n] ?a) (?or y (t[?n] ?a)))', '(let $1 (t[1] x) (g $1 $1))'],
  ['(+ x y)', '(+ ?a ?a)', undefined],
])('prove %s %s', (from, pattern, goal) => {
  const { status, stdout } = run(['prove', 'main.rules', from, pattern, '--json']);
  expect(JSON.parse(stdout)).toMatchObject(goal ? { proved: true, goal } : { proved: false });
  expect(status).toBe(goal ? 0 : 1);
});

test.each([
  ['(t[4] ?a)', true],
  ['(f ?a)', false],
])('simplify --goal %s', (goal, goalMet) => {
  const { status, stdout } = run(['simplify', 'main.rules', '(t[1] x)', '--goal', goal, '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ goalMet, cost: 2 });
  expect(status).toBe(goalMet ? 0 : 1);
});

test.each([
  ['cycle.rules', 'x', 'cycle.rules:1:9: these files form a cycle'],
  ['missing.rules', 'x', 'missing.rules:1:9: cannot include "none.rules": there is no such file'],
  ['-', 'x', 'do not come from a file'],
  ['main.rules', '(f ?a...)', 'a goal is one pattern'],
])('prove %s x %s is refused', (file, goal, message) => {
  const { status, stderr } = run(['prove', file, 'x', goal], 'include "main.rules"');
  expect(stderr).toContain(message);
  expect(status).toBe(2);
});
