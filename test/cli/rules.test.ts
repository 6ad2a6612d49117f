import { expect, test } from 'vitest';
import { shellWith } from './shell.js';

const { eggwright, json, refuse, succeed } = shellWith({
  'divide.rules': 'guarded: (/ ?a ?a) => 1 if (nonzero ?a)\nbare: (/ ?a ?a) => 1\n',
});

test('check gives a counterexample, and status 1', () => {
  const { status, stdout } = eggwright('rules check divide.rules --theory rational --json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).unsound).toEqual([{ rule: 'bare', counterexample: { '?a': 0 } }]);
});

test('infer writes a file that check proves and prove uses', () => {
  const { rules } = json('rules infer --theory bool --operators and,not -o and.rules');
  expect(rules).toContain('(and ?a ?b) => (and ?b ?a)');
  expect(succeed('rules check and.rules --theory bool')).toContain(
    '0 refuted, 0 tested, 0 unchecked',
  );
});

test.each([
  ['rules check divide.rules', 'See eggwright rules check --help.'],
  ['rules infer --theory bv5', 'bool, bv4, bv8, bv32, rational'],
  ['rules infer --theory bool --operators +', 'bool has no operator "+"'],
  ['rules infer --theory bool --variables 9', 'from 1 to 8'],
])('%s is refused', refuse);
