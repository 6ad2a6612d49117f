// Runs the probes of messages under mpirun, which a batch job may spread over its nodes.
import { InputError, ToolchainError } from '../../src/errors.js';
import type { Measurement } from '../profile/fit.js';
import { messageProbes } from '../profile/probes.js';
import { appendOutput } from './commands.js';
import { coreCount, readInstalledText } from './machine.js';
import { compileSources, findMpiToolchain, inBatchJob } from './mpi-toolchain.js';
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
    const toolchain = await findMpiToolchain(false, workspace, signal);
    const files = [{ name: 'probes.cpp', text: await readInstalledText(SOURCE) }];
    const executable = await compileSources(toolchain, files, workspace, signal);
    const parameters = [
      ...(count === undefined ? [] : ['-n', count]),
      ...[executable, seconds],
      ...messageProbes(count ?? 1).flatMap(({ kind, sizes }) => [kind, ...sizes]),
    ];
    return parse(await launch(toolchain.launcher, parameters.map(String), workspace, signal));
  } catch (error) {
    if (!(error instanceof MissingToolchainError)) throw error;
    // What follows the first sentence is advice for running a plan.
    return unmeasured(error.message.split('. ')[0]);
  } finally {
    workspace.close();
  }
}

/** Settles only once the launcher has gone, so that no rank outlives an abort. */
async function launch(
  launcher: string,
  parameters: readonly string[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<string> {
  signal?.throwIfAborted();
  const env = launchEnvironment(workspace.folder);
  const { child, end } = workspace.start(launcher, parameters, { env, ending: 'TERM' });
  let [output, complaint] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => (output += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
  child.stdin.end();
  signal?.addEventListener('abort', end);
  const failure = await new Promise<string | false>((settle) => {
    child.on('error', ({ message }) => settle(message));
    child.on('close', (status, name) => settle(status !== 0 && (name ?? `status ${status}`)));
  });
  signal?.removeEventListener('abort', end);
  signal?.throwIfAborted();
  if (failure === false) return output;
  const advice = inBatchJob() ? '. All nodes must see the folder TMPDIR' : '';
  const said = appendOutput('', complaint + output).trim() || failure;
  throw new ToolchainError(`${launcher} failed${advice}. It said:\n${said}`);
}

function parse(output: string): Messages {
  const lines = [...output.matchAll(/measured (\d.*)/g)];
  // The launcher of another MPI starts each rank as a world of its own.
  if (lines.length !== 1) {
    throw new ToolchainError(
      `the ranks gave ${lines.length} answers in place of one. Check that MPICXX and MPIRUN ` +
        `belong to one MPI. They said:\n${appendOutput('', output)}`,
    );
  }
  const [ranks, ...seconds] = lines[0][1].trim().split(' ').map(Number);
  if (ranks === 1) return unmeasured('there was only one process');
  return {
    description: `messages between ${ranks} processes ${inBatchJob() ? 'of a batch job' : 'on one machine'}`,
    measurements: messageProbes(ranks).map((probe, at) => ({ probe, seconds: seconds[at] })),
  };
}
