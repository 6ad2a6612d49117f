// Runs the probes of messages on ranks, which may be spread over several machines.
import { InputError } from '../../src/errors.js';
import { withHeaders } from '../headers.js';
import { NEVER } from '../host.js';
import type { Measurement } from '../profile/fit.js';
import { messageProbes } from '../profile/probes.js';
import type { Launching } from '../targets/target.js';
import { coreCount, readInstalledText } from './machine.js';
import { buildRanks, isRemote } from './mpi-toolchain.js';
import { Ranks } from './ranks.js';
import { MissingToolchainError } from './toolchain.js';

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
  { signal = NEVER, ...placement }: Launching,
): Promise<Messages> {
  const isAway = isRemote(placement);
  // With no count, a launcher starts all the ranks of a batch job.
  const count = isAway ? processes : (processes ?? coreCount());
  if (count === 1) return unmeasured('there was only one process');
  if (!isAway && count !== undefined && count > coreCount()) {
    throw new InputError(
      `${count} processes would wait for each other on ${coreCount()} cores, and their messages ` +
        `would seem slow. Use at most ${coreCount()}, or name hosts`,
    );
  }
  let ranks: Ranks | undefined;
  try {
    const files = await withHeaders({ name: 'probes.cpp', text: readInstalledText(SOURCE) });
    ranks = new Ranks(await buildRanks(files, {}, placement, signal), count);
    const probes = messageProbes(count ?? 1);
    const numbers = [seconds, ...probes.flatMap(({ sizes }) => sizes)];
    const inputs = probes.map(({ kind }) => Buffer.from(kind));
    const [found, ...times] = (await ranks.run({ numbers, inputs }, signal)).split(' ').map(Number);
    if (found === 1) return unmeasured('there was only one process');
    return {
      description: `messages between ${found} processes ${isAway ? 'of a cluster' : 'on one machine'}`,
      measurements: messageProbes(found).map((probe, at) => ({ probe, seconds: times[at] })),
    };
  } catch (error) {
    if (error instanceof MissingToolchainError) return unmeasured(error.problem);
    throw error;
  } finally {
    await ranks?.stop();
  }
}
