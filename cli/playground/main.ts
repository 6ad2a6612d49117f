// `npm run playground`: bundles the page, serves it to this machine, and ends on Ctrl-C.
import { Command, InvalidArgumentError } from 'commander';
import { reportFailure, watchProcess } from '../exit.js';
import { bundlePage, writeSite } from './bundle.js';
import { serve } from './server.js';

const DEFAULT_PORT = 4477;

function parsePort(value: string): number {
  if (/^\d+$/.test(value) && Number(value) <= 65535) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 0 to 65535.');
}

async function main({
  port,
  out,
}: {
  readonly port: number;
  readonly out?: string;
}): Promise<void> {
  if (out !== undefined) {
    await writeSite(await bundlePage(), out);
    process.stdout.write(`Wrote the playground to ${out}\n`);
    return;
  }
  // No state outlives the process, and npm would report a death by signal as a failure.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(0));
  const address = await serve(port, bundlePage);
  process.stdout.write(`The playground is at ${address}\n`);
  process.stderr.write('Press Ctrl-C to end it.\n');
}

watchProcess();
await new Command('npm run playground --')
  .description('Edit rules or a specification in a browser, and see why a plan won.')
  .option('--port <number>', 'the port on 127.0.0.1; 0 picks a free one', parsePort, DEFAULT_PORT)
  .option('--out <folder>', 'write the page as static files, and serve nothing')
  .addHelpText('after', '\nExample:\n  npm run playground -- --port 8080')
  .exitOverride()
  .action(main)
  .parseAsync()
  .catch(reportFailure);
