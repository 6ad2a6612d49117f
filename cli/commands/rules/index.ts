// The commands that study rule sets.
import type { Command } from 'commander';
import * as check from './check.js';
import * as infer from './infer.js';

const SUBCOMMANDS = [
  ['check', 'prove or refute each rule of a .rules file in a theory', check],
  ['infer', 'find a small set of proved rules for a theory', infer],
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
