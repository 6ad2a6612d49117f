import { expect, test } from 'vitest';
import { contentsOf } from '../report/contents.js';
import { shellWith } from './shell.js';

const { eggwright, json, succeed, refuse, read } = shellWith({
  'sums.rules':
    'commute: (+ ?a ?b) => (+ ?b ?a)\nright: (+ ?a 0) => ?a\nleft: (+ 0 ?a) => ?a\nidle: (* ?a 1) => ?a\n',
  'few.rules': 'right: (+ ?a 0) => ?a\n',
  'terms.txt': '\ufeff# Two terms.\r\n(+ x 0)\r\n\r\n(+ 0 (+ x y))\r\n',
  'broken.txt': '(+ x 0)\n(+ x\n',
  'one.txt': '(+ x 0)',
  'computed.rules':
    'include "few.rules"\nwrong: (+ ?a ?b) => ?c where ?c = (+ ?a ?b 1)\nloose: (+ ?x ?a) => ?x if (< ?a 1)\n',
  'none.txt': '# Nothing.\n',
});

test('profile says which rules fired', () => {
  const { rules } = json('rules profile sums.rules terms.txt');
  expect([rules[0].outcome, rules[3].unions]).toEqual(['fired', 0]);
  expect(succeed('rules profile sums.rules terms.txt')).toMatch(/^commute +fired/m);
});

test('ablate gives the cost without each rule or group', () => {
  const { ablations } = json(
    'rules ablate sums.rules terms.txt --without left --without commute,left',
  );
  expect(ablations.map(({ cost }: { cost: number }) => cost)).toEqual([4, 4, 6]);
  refuse('rules ablate sums.rules terms.txt --without nothing', 'no such rule');
});

test('derive names what can go', () => {
  expect(json('rules derive sums.rules').droppable).toEqual(['left']);
  expect(succeed('rules derive sums.rules')).toMatch(/^left +derivable +commute, right/m);
});

test('compare goes both ways, and plots the cost', () => {
  const { sets } = json('rules compare sums.rules few.rules terms.txt --report both.html');
  const verdicts = (n: number) =>
    sets[n].derives.map(({ verdict }: { verdict: string }) => verdict);
  expect(verdicts(0)).toEqual(['derivable']);
  expect(verdicts(1)).toEqual(['independent', 'derivable', 'independent', 'independent']);
  expect([sets[0].progress.at(-1).cost, sets[1].progress.at(-1).cost]).toEqual([4, 6]);
  const times: number[] = sets[0].progress.map(({ seconds }: { seconds: number }) => seconds);
  expect(times).toEqual(times.toSorted((a, b) => a - b));
  expect(String(read('both.html'))).toMatch(/<polyline.*few.rules derives 1 of 4/s);
});

test('a file of terms is refused at its faulty line', () => {
  refuse('rules profile sums.rules broken.txt', 'broken.txt:2:');
  refuse('rules profile sums.rules none.txt', 'none.txt has no terms');
});

test('check follows includes, and calls no computed rule proved', () => {
  const { stdout } = eggwright('rules check computed.rules --theory rational --json');
  const verdicts = JSON.parse(stdout).rules.map(({ verdict }: { verdict: string }) => verdict);
  expect(verdicts[0]).toBe('proved');
  expect(verdicts.slice(1)).not.toContain('proved');
  expect(verdicts).toHaveLength(3);
});

test('the report of simplify has the rewrites, which its text has only if asked', () => {
  expect(succeed('simplify few.rules @one.txt --report one.html')).toBe('x\n');
  expect(contentsOf(String(read('one.html')))).toMatch(/"rule":"right"/);
});

test('a report replaces no file that the rules include', () => {
  const before = String(read('few.rules'));
  expect(eggwright('rules derive computed.rules --report few.rules').status).toBe(2);
  expect(String(read('few.rules'))).toBe(before);
});
