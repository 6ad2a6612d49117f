// How the process ends: exit statuses, closed pipes and signals.
import { constants } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { MissingToolchainError } from '../emit/native/toolchain.js';
import { EggwrightError, InputError } from '../src/errors.js';
import { tell } from './terminal.js';

export const NO_ANSWER = 1;
const BAD_INPUT = 2;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Longer than a launcher gets to end its ranks. */
const PATIENCE_MILLISECONDS = 5000;

export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    // Commander has already printed its message, the help or the version.
    process.exitCode = error.exitCode === 0 ? 0 : BAD_INPUT;
    return;
  }
  process.exitCode = error instanceof InputError ? BAD_INPUT : NO_ANSWER;
  if (error instanceof EggwrightError) {
    // Editors find "file:line:column" only at the start of a line.
    const located = 'place' in error && error.place !== undefined;
    tell(`${located ? '' : 'error: '}${error.message}\n`);
    if (error instanceof MissingToolchainError)
      tell('eggwright doctor shows which targets work here.\n');
  } else if (process.env.EGGWRIGHT_DEBUG) {
    tell(`${inspect(error)}\n`);
  } else {
    tell(
      `internal error: ${String(error)}\nThis is a bug in Eggwright. Set EGGWRIGHT_DEBUG=1 to see where, and please report it.\n`,
    );
  }
}

export function warn(message: string): void {
  tell(`warning: ${message}\n`);
}

export function watchProcess(): void {
  // Node would add its process id and advice on tracing to the warnings of the library.
  process.removeAllListeners('warning').on('warning', ({ message }) => warn(message));
  // A reader such as `head` may close its pipe early. That is no failure, and work goes on.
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
  const die = (name: NodeJS.Signals): void => {
    for (const each of SIGNALS) process.removeAllListeners(each);
    // Dying of the signal, and not merely with a status, also stops a loop in the calling shell.
    process.kill(process.pid, name);
    // The first process of a container is immune to it.
    process.exit(128 + constants.signals[name]);
  };
  // A second signal changes nothing, since npx passes on the one that the terminal has also sent.
  const interrupt = (name: NodeJS.Signals): void => {
    if (received) return;
    received = name;
    setTimeout(() => die(name), PATIENCE_MILLISECONDS);
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    // A signal that came while the work held the thread is heard only in a whole turn of the loop.
    await setImmediate();
    await setImmediate();
    if (received) die(received);
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}
