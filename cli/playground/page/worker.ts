// The thread that optimizes, so that the page stays alive and can end a run that does not yield.
import { EggwrightError, InputError } from '../../../src/errors.js';
import type { Failure, Outcome, Problem, Request, Update } from './messages.js';
import { FieldError, solve } from './solve.js';

const post = (message: Update | Outcome): void => postMessage(message);

let controller = new AbortController();

addEventListener('message', ({ data }: MessageEvent<Request>) => {
  if (data.type === 'stop') controller.abort();
  else void run(data.problem, data.picture);
});

async function run(problem: Problem, picture?: File): Promise<void> {
  const { signal } = (controller = new AbortController());
  try {
    post(await solve(problem, picture, signal, (activity) => post({ type: 'update', activity })));
  } catch (error) {
    post(signal.aborted ? { type: 'stopped' } : failureOf(error));
  }
}

function failureOf(error: unknown): Failure {
  const type = 'failure';
  if (error instanceof FieldError) return { type, message: error.message, field: error.field };
  if (error instanceof InputError && error.place) {
    const { message, place } = error;
    return { type, message, place, field: place.file === 'term' ? 'term' : 'source' };
  }
  if (error instanceof EggwrightError) return { type, message: error.message };
  return { type, message: `internal error: ${String(error)}` };
}
