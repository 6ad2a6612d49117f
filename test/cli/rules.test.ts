import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { isProof, type Step } from './rewriter.js';
import { MAIN } from './shell.js';

const folder = fs.mkdtempSync(join(tmpdir(), 'eggwright rules '));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const read = (file: string) => fs.readFileSync(join(folder, file), 'utf8');
const example = (file: string) =>
  fs.readFileSync(new URL(`../../examples/rules/${file}`, import.meta.url));
const nested = (head: string, depth: number, leaf: string) =>
  `(${head} `.repeat(depth) + leaf + ')'.repeat(depth);

for (const [file, content] of Object.entries({
  'algebra.rules': example('algebra.rules'),
  'logic.rules': example('logic.rules'),
  'sums.rules': `commute: (+ ?a ?b) => (+ ?b ?a)
    associate: (+ ?a (+ ?b ?c)) <=> (+ (+ ?a ?b) ?c)
    zero: (+ ?a 0) => ?a
    twice: (not (not ?a)) => ?a`,
  'phases.rules': 'cost a 3\ncost b 2\nphase first\na => b\nphase second\nb => c',
  'endless.rules': 'grow: (f ?a) => (f (g ?a))',
  'interface.rules': 'interface f',
  'broken.rules': 'arity f 1\n(f ?a) => ?b\n(f ?a ?a) => ?a\n',
  'term.txt': Buffer.from('\ufeff# A sum\r\n(+ x\r\n   0)\r\n', 'utf16le'),
})) {
  fs.writeFileSync(join(folder, file), content);
}

/** Words are split at spaces, except within the brackets of a term. */
function eggwright(line: string | string[], input?: string) {
  const words = typeof line === 'string' ? line.match(/\(.*\)|\S+/g)! : line;
  const options = { cwd: folder, encoding: 'utf8', input, maxBuffer: 2 ** 26 } as const;
  return spawnSync(process.execPath, [MAIN, ...words], options);
}

function json(line: string | string[], input?: string) {
  const { status, stdout, stderr } = eggwright(
    typeof line === 'string' ? `${line} --json` : [...line, '--json'],
    input,
  );
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}

describe('simplify', () => {
  test('standard output is the term alone', () => {
    const { status, stdout, stderr } = eggwright('simplify sums.rules @term.txt');
    expect([status, stdout]).toEqual([0, 'x\n']);
    expect(stderr).toMatch(/^cost 1, proven cheapest[^]*saturated\n$/);
  });

  test.each(['', '--scheduler simple --no-pruning --no-incremental --extractor greedy'])(
    'a sum of four has 15 classes and 54 nodes %s',
    (options) => {
      expect(json(`simplify sums.rules (+ a (+ b (+ c d))) ${options}`)).toMatchObject({
        term: expect.stringMatching(/^\(\+ /),
        cost: 7,
        stopReason: 'saturated',
        classes: 15,
        nodes: 54,
        iterations: expect.any(Number),
      });
    },
  );

  test.each(['-1', '-1/2', '-x', '-- --x'])('the term %s is no option', (term) => {
    const { stdout } = eggwright(`simplify --time-limit 9 sums.rules ${term}`);
    expect(stdout).toBe(`${term.split(' ').at(-1)}\n`);
  });

  test('a term 100,000 deep comes from standard input', () => {
    const result = json('simplify sums.rules - --time-limit 100', nested('f', 100_000, '(+ x 0)'));
    expect(result.term).toBe(nested('f', 100_000, 'x'));
  });

  test('an empty file of rules gives a warning', () => {
    const { stdout, stderr } = eggwright('simplify - x', '');
    expect(stdout).toBe('x\n');
    expect(stderr).toContain('warning: <stdin> is empty');
  });

  test('a limit still gives the best so far', () => {
    const result = json('simplify endless.rules (f x) --node-limit 50');
    expect(result).toMatchObject({ term: '(f x)', stopReason: 'node-limit' });
  });

  test('--phases runs them in the given order', () => {
    expect(json('simplify phases.rules a --phases first,second').term).toBe('c');
    expect(json('simplify phases.rules a --phases second,first')).toMatchObject({
      term: 'b',
      stopReason: 'schedule-ended',
    });
  });

  test('--explain leads to the result', () => {
    const from = '(d x (+ (* 3 x) y))';
    const { term, steps } = json(`simplify algebra.rules ${from} --iteration-limit 10 --explain`);
    expect(term).toBe('3');
    expect(isProof(read('algebra.rules'), from, term, steps)).toBe(true);
  });

  test('statistics and exports', () => {
    const { stdout } = eggwright(
      'simplify sums.rules (+ x y) --statistics --egraph graph.json --graphviz graph.dot',
    );
    expect(stdout).toMatch(/^commute +\d+ +2 +1 +1 /m);
    expect(stdout).toMatch(/Partition[^]*Pruned rules: .*twice/);
    const graph = JSON.parse(read('graph.json'));
    const nodes = Object.values<{ op: string; eclass: string }>(graph.nodes);
    const atRoot = nodes.filter(({ eclass }) => graph.root_eclasses.includes(eclass));
    expect(atRoot.map(({ op }) => op)).toEqual(['+', '+']);
    expect(read('graph.dot')).toMatch(/^digraph/);
  });

  test.skipIf(process.platform === 'win32')('Ctrl-C prints the best so far', async () => {
    // Tells the test when the search has begun to listen for the signal.
    const announce = `data:text/javascript,process.on('newListener', (name) =>
      name === 'SIGINT' && setImmediate(() => console.error('listening')))`;
    const line = 'simplify endless.rules - --time-limit 1000 --json --egraph never.json';
    const child = spawn(process.execPath, ['--import', announce, MAIN, ...line.split(' ')], {
      cwd: folder,
    });
    child.stdin.end('(f x)');
    let output = '';
    child.stdout.on('data', (text) => (output += text));
    child.stderr.once('data', () => child.kill('SIGINT'));
    expect(await once(child, 'close')).toEqual([null, 'SIGINT']);
    expect(JSON.parse(output)).toMatchObject({ term: '(f x)', stopReason: 'aborted' });
    expect(fs.readdirSync(folder).filter((file) => /never|tmp/.test(file))).toEqual([]);
  });
});

describe('prove', () => {
  test.each([
    ['sums.rules', '(+ a (+ b (+ c (+ d 0))))', '(+ (+ d c) (+ (not (not b)) a))'],
    ['logic.rules', '(implies (implies (implies p q) p) p)', 'true'],
    ['algebra.rules', '(* (+ x 1) (+ x 1))', '(+ (pow x 2) (+ (* 2 x) 1))'],
    ['algebra.rules', '-1/2', '(d x (/ x -2))'],
  ])('each step from %s follows from its rule: %s', (file, from, to) => {
    const { proved, steps } = json(['prove', file, from, to]) as { proved: true; steps: Step[] };
    expect(proved).toBe(true);
    expect(isProof(read(file), from, to, steps)).toBe(true);
    expect(isProof(read(file), from, to, steps.slice(1))).toBe(false);
    expect(new Set([from, ...steps.map(({ term }) => term)]).size).toBe(steps.length + 1);
  });

  test('the proof as text', () => {
    expect(eggwright(['prove', 'sums.rules', 'x', '(+ x 0)']).stdout).toBe(
      'Proved in 1 step.\n  x\n= (+ x 0)  # zero, backward\n',
    );
  });

  test('a term equals itself in no steps', () => {
    expect(json('prove sums.rules x x')).toMatchObject({ proved: true, steps: [], iterations: 0 });
  });

  test.each([
    ['sums.rules', 'saturated'],
    ['endless.rules', 'iteration-limit'],
  ])('not proved by %s is status 1', (file, stopReason) => {
    const { status, stdout } = eggwright(`prove ${file} (f x) y --iteration-limit 5 --json`);
    expect(JSON.parse(stdout)).toMatchObject({ proved: false, steps: [], stopReason });
    expect(status).toBe(1);
  });

  test('a proof of 2^40 steps is proved but not printed', () => {
    const doubled = (leaf: string) => {
      const levels = Array.from({ length: 40 }, (_, at) => `(let $${at + 1} (p $${at} $${at}) `);
      return `(let $0 ${leaf} ${levels.join('')}$40${')'.repeat(41)}`;
    };
    const line = ['prove', 'phases.rules', doubled('a'), doubled('b'), '--json'];
    const { status, stdout, stderr } = eggwright(line);
    expect(JSON.parse(stdout)).toMatchObject({ proved: true, steps: null });
    expect(stderr).toContain('too long to print');
    expect(status).toBe(0);
  });
});

test.each([
  ['simplify broken.rules x', 2, /^broken.rules:2:11: .*\?b[^]*^broken.rules:3:2: .*1 operand/m],
  ['simplify logic.rules (not p q)', 2, /^<term>:1:2: the term: "not" takes 1 operand/],
  ['prove sums.rules x (+ (f x)', 2, /^<term 2>:1:1: the term: this \( is never closed/],
  ['simplify sums.rules @absent', 2, /cannot read absent: there is no such file/],
  ['prove sums.rules - -', 2, /only one argument can be standard input/],
  ['simplify sums.rules -1/2 --jsno', 2, /unknown option '--jsno'/],
  ['simplify phases.rules a --phases third', 2, /the phase "third", which no rule has/],
  ['simplify sums.rules x --egraph sums.rules', 2, /this command reads it/],
  ['simplify interface.rules (f x)', 1, /no implementation.*"f"/],
])('%s', (line, expected, message) => {
  const { status, stdout, stderr } = eggwright(line);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([status, stdout]).toEqual([expected, '']);
});
