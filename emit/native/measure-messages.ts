// Runs the probes of messages under mpirun, which a batch job may spread over its nodes.
import { InputError, ToolchainError } from '../../src/errors.js';
import type { Measurement } from '../profile/fit.js';
import { messageProbes } from '../profile/probes.js';
import { type Outcome, runCommand } from './commands.js';
import { coreCount, readInstalledText } from './machine.js';
import { buildForMpi, inBatchJob } from './mpi-toolchain.js';
import { launchEnvironment } from './ranks.js';
import { MissingToolchainError } from './toolchain.js';
import { Workspace } from './workspace.js';

const SOURCE = new URL('../profile/eggwright_message_probes.hpp', import.meta.url);

interface Messages {
  readonly description: string;
  readonly measurements: readonly Measurement[];
}

const unmeasured = (reason: string): Messages => ({
  description: `messages were not measured, since ${reason}`,
  measurements: [],
});

export async function measureMessages(
  processes: number | undefined,
  seconds: number,
  signal?: AbortSignal,
): Promise<Messages> {
  // With no count, mpirun starts all the ranks of a batch job.
  const count = inBatchJob() ? processes : (processes ?? coreCount());
  if (count === 1) return unmeasured('there was only one process');
  if (!inBatchJob() && count !== undefined && count > coreCount()) {
    throw new InputError(
      `${count} processes would wait for each other on ${coreCount()} cores, and their messages ` +
        `would seem slow. Use at most ${coreCount()}, or calibrate in a batch job`,
    );
  }
  const workspace = new Workspace();
  try {
    const files = [{ name: 'probes.cpp', text: readInstalledText(SOURCE) }];
    const { launcher, executable } = await buildForMpi(files, false, workspace, signal);
    const parameters = [
      ...(count === undefined ? [] : ['-n', count]),
      executable,
      seconds,
      ...messageProbes(count ?? 1).flatMap(({ kind, sizes }) => [kind, ...sizes]),
    ].map(String);
    const options = { env: launchEnvironment(workspace.folder), ending: 'TERM' } as const;
    const outcome = await runCommand(launcher, parameters, workspace, signal, options);
    if (outcome.succeeded) return parse(outcome);
    const advice = inBatchJob() ? '. All nodes must see the folder TMPDIR' : '';
    const said = outcome.output.trim() || outcome.ending;
    throw new ToolchainError(`${launcher} failed${advice}. It said:\n${said}`);
  } catch (error) {
    if (error instanceof MissingToolchainError) return unmeasured(error.problem);
    throw error;
  } finally {
    workspace.close();
  }
}

function parse({ answer, output }: Outcome): Messages {
  const lines = [...answer.matchAll(/measured (\d.*)/g)];
  // The launcher of another MPI starts each rank as a world of its own.
  if (lines.length !== 1) {
    throw new ToolchainError(
      `the ranks gave ${lines.length} answers in place of one. Check that MPICXX and MPIRUN ` +
        `belong to one MPI. They said:\n${output}`,
    );
  }
  const [ranks, ...seconds] = lines[0][1].trim().split(' ').map(Number);
  if (ranks === 1) return unmeasured('there was only one process');
  return {
    description: `messages between ${ranks} processes ${inBatchJob() ? 'of a batch job' : 'on one machine'}`,
    measurements: messageProbes(ranks).map((probe, at) => ({ probe, seconds: seconds[at] })),
  };
}
