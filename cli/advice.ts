// The way out of a newcomer's usual mistakes, where Commander's own message would not show it.
import type { Command } from 'commander';
import { InputError } from '../src/errors.js';

const READERS: readonly [RegExp, readonly string[]][] = [
  [/\.(tensor|image)$/i, ['optimize', 'run']],
  [/\.rules$/i, ['simplify', 'prove']],
  [/\.egg$/i, ['egglog']],
  [/\.json$/i, ['extract']],
];

const readersOf = (path: string): readonly string[] | undefined =>
  READERS.find(([suffix]) => suffix.test(path))?.[1];

const QUOTING = "Put a term in quotes, as in '(+ x 0)'.";

/** By the command, and what its complaint begins with. */
const WAYS_OUT: readonly (readonly [string, string, string])[] = [
  ['optimize', "unknown option '--out'", 'Code goes to -o. For output arrays, use eggwright run.'],
  ['run', "unknown option '--pareto'", 'Only eggwright optimize has it.'],
  ['run', "unknown option '--calls'", 'Only eggwright optimize has it.'],
  ['run', 'too many arguments', 'Put --inputs before each file of arrays.'],
  ['simplify', 'too many arguments', QUOTING],
  ['prove', 'too many arguments', QUOTING],
  ['eggwright', "unknown option '-v'", 'Did you mean --version?'],
  ['eggwright', "unknown command 'version'", 'Did you mean --version?'],
];

const fullName = (command: Command): string =>
  command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** Commander's complaint, with our advice in place of its guess, and where to read more. */
export function withAdvice(command: Command, complaint: string): string {
  const [first] = complaint.split('\n');
  const readers = readersOf(/^error: unknown command '(.*)'$/.exec(first)?.[1] ?? '');
  const advice = readers
    ? `Put ${readers.join(' or ')} before the file.`
    : WAYS_OUT.find(
        ([name, start]) => name === command.name() && first.startsWith(`error: ${start}`),
      )?.[2];
  const help = `See ${fullName(command)} --help.\n`;
  return `${advice ? `${first}\n${advice}\n` : complaint}${help}`;
}

/** The errors of another kind of file would only confuse. */
export function checkKindOfFile(command: Command): void {
  const [path = ''] = command.args;
  const readers = readersOf(path);
  const readsFiles = READERS.some(([, names]) => names.includes(command.name()));
  if (readsFiles && readers && !readers.includes(command.name()))
    throw new InputError(
      `${command.name()} does not read ${path}. Use eggwright ${readers.join(' or ')}.`,
    );
}
