import type { Command } from 'commander';
import { PROBE_SECONDS, probesOf } from '../../driver/probe.js';
import { examineBasics } from '../doctor/basics.js';
import { describeFindings, labelOf } from '../doctor/describe.js';
import { examine } from '../doctor/targets.js';
import { interruptibly } from '../exit.js';
import { readManifest } from '../manifest.js';
import { positive } from '../options.js';
import { withProgress } from '../progress.js';
import { print, printJson } from '../terminal.js';

interface Options {
  readonly timeLimit: number;
  readonly json?: boolean;
}

const EXAMPLES = `
The exit status is 0 whatever it finds.

Examples:
  eggwright doctor
  eggwright doctor openmp mpi --json`;

export function define(command: Command): void {
  const names = [...new Set(probesOf().map(({ target }) => target))].join(', ');
  command
    .description(
      'Build and run a small program on each target, and say what to install for the rest.',
    )
    .argument('[targets...]', `some of ${names} (default: all)`)
    .option(
      '--time-limit <seconds>',
      'give up on a target after this long',
      positive,
      PROBE_SECONDS,
    )
    .option('--json', 'print the findings as one JSON object')
    .addHelpText('after', EXAMPLES)
    .action(doctor);
}

async function doctor(names: string[], { timeLimit, json }: Options): Promise<void> {
  const probes = probesOf(names.length > 0 ? names : undefined);
  const waiting = new Set(probes);
  const progress = (): string => `trying: ${[...waiting].map(labelOf).join(', ')}`;
  const targets = await interruptibly((signal) =>
    withProgress(progress(), async (show) => {
      const probing = probes.map(async (probe) => {
        const status = await examine(probe, timeLimit, signal);
        waiting.delete(probe);
        show(progress());
        return status;
      });
      // After Ctrl-C, each has processes to end.
      await Promise.allSettled(probing);
      return Promise.all(probing);
    }),
  );
  const { version } = readManifest();
  const basics = await examineBasics();
  await (json
    ? printJson({ version, ...basics, targets })
    : print(describeFindings(version, basics, targets)));
}
