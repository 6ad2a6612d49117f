#!/usr/bin/env node
// The `eggwright` command. Only the module of the command that was named is loaded.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { reportFailure, watchStreams } from './exit.js';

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
};

const EPILOGUE = `
Examples:
  eggwright optimize ccsd.tensor --grid 8x8x8x8 --target rote -o ccsd.cpp
  eggwright run sobel.image --inputs a=photo.png --out edges.png
  eggwright simplify algebra.rules '(d x (+ (* 3 x) y))' --iteration-limit 10

Exit status: 0 done, 1 no answer or a missing toolchain, 2 bad input.`;

async function main(parameters: readonly string[]): Promise<void> {
  const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
  const { description, version } = JSON.parse(manifest) as Record<string, string>;
  const program = new Command('eggwright')
    .description(description)
    .version(version)
    .addHelpText('after', EPILOGUE)
    .exitOverride();

  const named = parameters.find((parameter) => Object.hasOwn(COMMANDS, parameter));
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary);
    if (name === named) (await load()).define(command);
  }
  await program.parseAsync(parameters, { from: 'user' });
}

watchStreams();
await main(process.argv.slice(2)).catch(reportFailure);
