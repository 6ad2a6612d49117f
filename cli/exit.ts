// How the process ends: exit statuses, closed pipes and signals.
import { CommanderError } from 'commander';
import { EggwrightError, InputError } from '../src/errors.js';

export const NO_ANSWER = 1;
const BAD_INPUT = 2;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already printed its message, the help or the version.
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
    return;
  }
  process.exitCode = error instanceof InputError ? BAD_INPUT : NO_ANSWER;
  if (error instanceof EggwrightError) {
    // Editors find "file:line:column" only at the start of a line.
    const located = error instanceof InputError && error.place !== undefined;
    process.stderr.write(`${located ? '' : 'error: '}${error.message}\n`);
  } else if (process.env.EGGWRIGHT_DEBUG) {
    console.error(error);
  } else {
    process.stderr.write(
      `internal error: ${String(error)}\nThis is a bug in Eggwright. Set EGGWRIGHT_DEBUG=1 to see where, and please report it.\n`,
    );
  }
}

export function warn(message: string): void {
  process.stderr.write(`warning: ${message}\n`);
}

/** A reader such as `head` may close its pipe early. That is no failure, and work goes on. */
export function watchStreams(): void {
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    reportFailure(new EggwrightError(`cannot write to standard output: ${error.message}`));
  });
}

/**
 * Runs work that has children or temporary files to clean up. A signal aborts it, and then ends
 * the process. Elsewhere no handler is installed, so Ctrl-C stops even a solver that never yields.
 */
export async function interruptibly<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  let received: NodeJS.Signals | undefined;
  const interrupt = (name: NodeJS.Signals): void => {
    received = name;
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    // Dying of the signal, and not merely with a status, also stops a loop in the calling shell.
    if (received) process.kill(process.pid, received);
  }
}
