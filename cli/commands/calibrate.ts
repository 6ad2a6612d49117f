import type { Command } from 'commander';
import {
  calibrate,
  type CalibrationOptions,
  writeProfile,
  type MachineProfile,
} from '../../driver/emit.js';
import { MEANINGS, TIME_NAMES } from '../../emit/profile/profile.js';
import { outputPath } from '../destinations.js';
import { interruptibly, warn } from '../exit.js';
import { checkWritable, writeAtomically } from '../files.js';
import { addPlacementOptions, count } from '../options.js';
import { withProgress } from '../progress.js';
import { print } from '../terminal.js';

interface Options extends CalibrationOptions {
  readonly output?: string;
  readonly json?: boolean;
}

const EXAMPLES = `
Run it on idle cores. On a cluster, name two or more hosts, or run it in a batch job.

Examples:
  eggwright calibrate -o profile.json

Then, with a file of your own:
  eggwright optimize ccsd.tensor --profile profile.json --processes 4096`;

export function define(command: Command): void {
  addPlacementOptions(command)
    .description('Measure this machine, for the cost model that plans are chosen by.')
    .option('-o, --output <file>', 'write the profile to this JSON file', outputPath)
    .option(
      '--processes <count>',
      "measure messages between this many MPI ranks (default: one for each host or core, or a batch job's)",
      count,
    )
    .option('--time-limit <seconds>', 'measure for this long (default: 12)', count)
    .option('--json', 'print the profile as one JSON object')
    .addHelpText('after', EXAMPLES)
    .action(run);
}

async function run({ output, json, ...options }: Options): Promise<void> {
  if (output !== undefined) await checkWritable(output, []);
  const profile = await withProgress('measuring', () =>
    interruptibly((signal) => calibrate({ ...options, signal })),
  );
  if (profile.assumed?.length)
    warn(
      `not measured, and left at the default: ${profile.assumed.join(', ')} (${profile.description})`,
    );
  if (output !== undefined)
    await writeAtomically([{ path: output, content: writeProfile(profile) }]);
  const ending = output === undefined ? 'To keep it, run again with -o FILE.' : `Wrote ${output}.`;
  await print(`${json ? JSON.stringify(profile) : `${describe(profile)}\n${ending}`}\n`);
}

function describe(profile: MachineProfile): string {
  const { description, cores, assumed } = profile;
  const lines = TIME_NAMES.map((name) => {
    const nanoseconds = String(Number((1e9 * profile[name]).toPrecision(3)));
    const note = assumed?.includes(name) ? ' (not measured)' : '';
    return `  ${name.padEnd(9)} ${nanoseconds.padStart(8)} ns  ${MEANINGS[name]}${note}`;
  });
  return [description, `On each core, with ${cores} at work:`, ...lines].join('\n');
}
