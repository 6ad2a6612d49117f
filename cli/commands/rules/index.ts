// The commands that study rule sets.
import type { Command } from 'commander';
import * as ablate from './ablate.js';
import * as check from './check.js';
import * as compare from './compare.js';
import * as derive from './derive.js';
import * as infer from './infer.js';
import * as profile from './profile.js';

const SUBCOMMANDS = [
  ['check', 'prove or refute each rule of a .rules file in a theory', check],
  ['infer', 'find a small set of proved rules for a theory', infer],
  ['profile', 'show what each rule does over a file of terms', profile],
  ['ablate', 'give the cost of those terms without each rule', ablate],
  ['derive', 'find the rules that follow from the others', derive],
  [
    'compare',
    'show what two rule sets derive of each other, and the cost that each reaches',
    compare,
  ],
] as const;

const EXAMPLES = `
Examples:
  eggwright rules infer --theory bool --size 3 -o bool.rules
  eggwright rules check bool.rules --theory bool`;

export function define(command: Command): void {
  command.description('Study sets of rewrite rules.').addHelpText('after', EXAMPLES);
  for (const [name, summary, module] of SUBCOMMANDS)
    module.define(command.command(name).summary(summary));
}
