import type { Command } from 'commander';
import { type CheckOptions, checkRules, type RuleCheck } from '../../../src/theories/check.js';
import { NO_ANSWER } from '../../exit.js';
import { positive } from '../../options.js';
import { withProgress } from '../../progress.js';
import { readRules } from '../../rewriting/include.js';
import { print, printJson } from '../../terminal.js';
import { theoryOption } from './theory.js';

const EXAMPLES = `
Examples:
  echo '(- ?a ?b) => (+ ?a (neg ?b))' | eggwright rules check - --theory bv8

Exit status: 1 if a rule is refuted.`;

export function define(command: Command): void {
  command
    .description('Prove each rule, refute it with a counterexample, or say why it is only tested.')
    .argument('<rules>', 'a .rules file, or - for standard input')
    .addOption(theoryOption())
    .option('--time-limit <seconds>', 'for each question to Z3 (default: 10)', positive)
    .option('--json', 'print the result as one JSON object')
    .addHelpText('after', EXAMPLES)
    .action(check);
}

async function check(path: string, options: CheckOptions & { json?: boolean }): Promise<void> {
  const domain = await readRules(path);
  const rules = await withProgress('checking', (show) =>
    checkRules(domain, { ...options, onProgress: (rule) => show(`checking: ${rule}`) }),
  );
  const unsound = rules.flatMap((it) =>
    it.verdict === 'refuted' ? { rule: it.name, counterexample: it.counterexample } : [],
  );
  if (unsound.length > 0) process.exitCode = NO_ANSWER;
  if (options.json) return printJson({ theory: options.theory, unsound, rules });

  const width = rules.reduce((most, { name }) => Math.max(most, name.length), 0);
  const lines = rules.map((rule) => `${rule.name.padEnd(width)}  ${describe(rule)}\n`);
  const counts = ['proved', 'refuted', 'tested', 'unchecked'].map(
    (verdict) => `${rules.filter((rule) => rule.verdict === verdict).length} ${verdict}`,
  );
  return print(`${lines.join('')}In ${options.theory}: ${counts.join(', ')}.\n`);
}

function describe(rule: RuleCheck): string {
  if (rule.verdict === 'proved') return `proved by ${rule.by === 'z3' ? 'Z3' : rule.by}`;
  if (rule.verdict !== 'refuted')
    return `${rule.verdict === 'tested' ? 'only tested' : 'unchecked'}: ${rule.reason}`;
  const values = Object.entries(rule.counterexample).map((entry) => entry.join(' = '));
  const instance = rule.instance ? ` in ${rule.instance}` : '';
  const where = values.length > 0 ? ` at ${values.join(', ')}` : '';
  return `refuted${instance}${where}: the left is ${rule.left}, the right ${rule.right}`;
}
