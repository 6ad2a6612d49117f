// The commands, and the help of the whole. Only the module of the command that was named is loaded.
import { Command } from 'commander';
import { checkKindOfFile, withAdvice } from './advice.js';
import { readManifest } from './manifest.js';
import { print, tell } from './terminal.js';

interface Entry {
  readonly summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

const COMMANDS: Readonly<Record<string, Entry>> = {
  optimize: {
    summary: 'find the cheapest implementation of a specification, and write its code',
    load: () => import('./commands/optimize.js'),
  },
  run: {
    summary: 'optimize a specification, and run it on NumPy arrays or PNG pictures',
    load: () => import('./commands/run.js'),
  },
  calibrate: {
    summary: 'measure this machine, and write the profile that the cost model uses',
    load: () => import('./commands/calibrate.js'),
  },
  doctor: {
    summary: 'show which targets work here, and what to install for the rest',
    load: () => import('./commands/doctor.js'),
  },
  extract: {
    summary: 'choose the cheapest term of an e-graph in egraph-serialize JSON',
    load: () => import('./commands/extract.js'),
  },
  simplify: {
    summary: 'find the cheapest form of a term under the rules of a .rules file',
    load: () => import('./commands/simplify.js'),
  },
  prove: {
    summary: 'show that the rules of a .rules file make two terms equal',
    load: () => import('./commands/prove.js'),
  },
  rules: {
    summary: 'study rule sets: prove them sound, infer them, and measure them',
    load: () => import('./commands/rules/index.js'),
  },
  egglog: {
    summary: 'run an .egg program on egglog, with limits and our extractors',
    load: () => import('./commands/egglog.js'),
  },
};

const EPILOGUE = `
Examples:
  echo '(+ ?a 0) => ?a' | eggwright simplify - '(* (+ x 0) y)'
  eggwright optimize --help

Exit status: 0 done, 1 no answer or a missing toolchain, 2 bad input, 130 Ctrl-C.`;

/** Commander answers a mistyped command with a suggestion, but not after `help` or before `--help`. */
export function withoutFutileHelp(parameters: readonly string[]): readonly string[] {
  const name = parameters.at(parameters[0] === 'help' ? 1 : 0);
  const isKnown = (word: string): boolean =>
    /^-|^help$/.test(word) || Object.hasOwn(COMMANDS, word);
  return name === undefined || isKnown(name) ? parameters : [name];
}

export async function programFor(parameters: readonly string[]): Promise<Command> {
  const { description, version } = readManifest();
  const program = new Command('eggwright')
    .description(description)
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', 'print the options and examples of a command')
    .addHelpText('after', EPILOGUE)
    .configureOutput({ writeOut: (text) => void print(text), writeErr: tell })
    .hook('preAction', (_, command) => checkKindOfFile(command))
    .exitOverride();

  const named = parameters.find((parameter) => Object.hasOwn(COMMANDS, parameter));
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary);
    if (name === named) (await load()).define(command);
  }
  for (const command of [program, ...program.commands.flatMap((it) => [it, ...it.commands])])
    command.configureOutput({ outputError: (text, write) => write(withAdvice(command, text)) });
  return program;
}
