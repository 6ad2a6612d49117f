import type { Command } from 'commander';
import { counted } from '../../../report/html/figures.js';
import { type InferenceOptions, inferRules } from '../../../src/infer/index.js';
import { checkDestinations, outputPath } from '../../destinations.js';
import { warn } from '../../exit.js';
import { writeAtomically } from '../../files.js';
import { count, positive, splitNames } from '../../options.js';
import { withProgress } from '../../progress.js';
import { describeWritten, print, printJson } from '../../terminal.js';
import { theoryOption } from './theory.js';

const EXAMPLES = `
Examples:
  eggwright rules infer --theory bool --variables 3 --size 3 -o bool.rules
  eggwright rules infer --theory bv4 --operators '+,-,neg'`;

export function define(command: Command): void {
  command
    .description('Find a small set of proved rules that derives the equalities of small terms.')
    .addOption(theoryOption())
    .option('--operators <name,...>', "(default: all of the theory's)", splitNames)
    .option('--variables <count>', 'the most variables in a rule', count, 3)
    .option('--size <count>', 'the most operators in a term', count, 2)
    .option('--time-limit <seconds>', 'stop with the rules so far', positive, 60)
    .option(
      '-o, --output <file>',
      'write the .rules file here, and not to standard output',
      outputPath,
    )
    .option('--json', 'print the result as one JSON object')
    .addHelpText('after', EXAMPLES)
    .action(infer);
}

async function infer(
  options: InferenceOptions & { output?: string; json?: boolean },
): Promise<void> {
  const { output } = options;
  await checkDestinations({ '-o': output }, []);
  const { text, ...result } = await withProgress('enumerating', (show) =>
    inferRules({
      ...options,
      onProgress: ({ size, candidates, rules }) =>
        show(`size ${size}: ${counted(rules, 'rule')}, ${counted(candidates, 'candidate')} left`),
    }),
  );
  const { rules, unproved, stopReason, seconds } = result;
  if (stopReason !== 'finished')
    warn(
      'the time ran out. The rules are proved, but laws may be missing. Try a higher --time-limit.',
    );
  for (const rule of unproved) warn(`left out, since Z3 did not decide it: ${rule}`);
  const files =
    output === undefined ? [] : await writeAtomically([{ path: output, content: text }]);
  if (options.json) return printJson({ ...result, files });
  const summary = `${counted(rules.length, 'rule')}, all proved, in ${seconds.toFixed(2)} s.\n`;
  return print(output === undefined ? text : summary + describeWritten(files));
}
