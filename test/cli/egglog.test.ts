// `eggwright egglog`, and what a process that uses egglog, or does not, loads and waits for.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ENDLESS, NEGATION, oneQuery, SHARING } from '../egglog/programs.js';
import { contentsOf } from '../report/contents.js';
import { shellWith } from './shell.js';

const { folder, at, read, eggwright, succeed, refuse, json } = shellWith({
  'negation.egg': NEGATION,
  'latin.egg': Buffer.from(`; café\r\n${NEGATION}`, 'latin1'),
  'sharing.egg': `${SHARING}(extract $root)`,
  'false.egg': `${NEGATION}(check (= $e (Var "y")))`,
  'typo.egg': '(datatype E (X))\n(extract (Y))',
  'prove.egg': `${NEGATION}(prove (= $e (Var "x")))`,
  'endless.egg': ENDLESS,
  'large.egg': oneQuery('', '(found a b c d)'),
  'folder.egg': '(include ".")',
  'nowhere.egg': '(output "none/out" 1)',
  'rows.tsv': '1\n2\n',
});

test('prints what egglog prints', () => {
  expect(succeed('egglog latin.egg')).toBe('(Var "x")\n');
  expect(succeed('egglog -', Buffer.from(NEGATION))).toBe('(Var "x")\n');
  expect(json('egglog negation.egg')).toMatchObject({
    outputs: ['(Var "x")'],
    seconds: expect.any(Number),
  });
  expect(succeed('egglog prove.egg --proofs')).toContain('(Rule');
});

test("paths start at the working folder, and not at the program's", () => {
  mkdirSync(at('inner'));
  const program = '(include "negation.egg") (relation r (i64)) (input r "rows.tsv") (check (r 2))';
  writeFileSync(at('inner/main.egg'), `${program} (output "out" $e) (output "out" 5)`);
  expect(json('egglog inner/main.egg').files).toEqual(['out']);
  expect(String(read('out'))).toBe('(Var "x")\n5\n');
});

test('extracts with sharing, and writes the e-graph and the report', () => {
  const line = 'egglog sharing.egg --extractor ilp --egraph sharing.json --report sharing.html';
  const { stdout, stderr } = eggwright(line);
  expect(stdout).toBe('(Pair (F (S)) (G (S)))\n');
  expect(stderr).toContain("cost 12 (proven cheapest), as a tree 21; egglog's own term costs 13");
  expect(json('extract sharing.json').cost).toBe(12);
  expect(contentsOf(String(read('sharing.html')))).toContain('proven cheapest');
});

test('a failed check is status 1, with the outputs so far and the e-graph', () => {
  const { status, stdout, stderr } = eggwright('egglog false.egg --egraph false.json');
  expect([status, stdout]).toEqual([1, '(Var "x")\n']);
  expect(stderr).toMatch(/^false.egg:6:1: Check failed/m);
  expect(json('extract false.json').cost).toBe(2);
});

test.each([
  ['endless.egg --time-limit 3', 'time-limit', 'endless.egg:5:1: the time limit of 3 s ran out'],
  ['large.egg --search-memory 50', 'search-memory', 'large.egg:8:1: the memory limit of 50 MB'],
])('%s is status 1, and writes no e-graph', (rest, stopReason, message) => {
  const { status, stdout, stderr } = eggwright(`egglog ${rest} --json --egraph lost.json`);
  expect([status, existsSync(at('lost.json'))]).toEqual([1, false]);
  expect(JSON.parse(stdout)).toMatchObject({ stopReason, outputs: [expect.any(String)] });
  expect(stderr).toContain(message);
});

test.each([
  ['egglog typo.egg --json', 'typo.egg:2:10: Unbound function Y\n  (extract (Y))\n           ^'],
  ['egglog folder.egg', 'cannot read .: it is not a plain file'],
  ['egglog nowhere.egg', 'nowhere.egg:1:1: cannot write none/out: no such file or directory'],
  ['egglog negation.egg --egraph negation.egg', 'this command reads it'],
  ['simplify negation.egg x', 'Use eggwright egglog'],
])('%s is status 2', refuse);

test('only eggwright/egglog loads the module, and an idle e-graph keeps no process alive', () => {
  const urlOf = (folder: string) => new URL(`../../dist/${folder}/index.js`, import.meta.url);
  const script = `
    const [sizes, { compile }] = [[], WebAssembly];
    WebAssembly.compile = (bytes) => (sizes.push(bytes.length), compile(bytes));
    const loaded = () => console.log(sizes.filter((size) => size > 1e6).length);
    const { optimize, parseRules } = await import('${urlOf('src')}');
    await optimize(parseRules('(+ ?a 0) => ?a'), '(+ x 0)');
    const { Egglog, runEgglog } = await import('${urlOf('egglog')}');
    loaded();
    globalThis.kept = await Egglog.create();
    await kept.run('(extract 1)');
    await runEgglog('(extract 1)');
    loaded();`;
  const options = { cwd: folder, encoding: 'utf8', timeout: 120_000 } as const;
  const run = spawnSync(process.execPath, ['--input-type=module', '-e', script], options);
  expect([run.status, run.stdout, run.stderr]).toEqual([0, '0\n1\n', '']);
});
