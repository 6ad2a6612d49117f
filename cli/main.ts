#!/usr/bin/env node
// The `eggwright` command. Its commands are listed in program.ts.
import { reportFailure, watchProcess } from './exit.js';
import { programFor, withoutFutileHelp } from './program.js';

async function main(parameters: readonly string[]): Promise<void> {
  await (await programFor(parameters)).parseAsync(parameters, { from: 'user' });
}

watchProcess();
await main(withoutFutileHelp(process.argv.slice(2))).catch(reportFailure);
