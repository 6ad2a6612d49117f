// The thread that optimizes, so that the page stays alive and can end a run that does not yield.
import { EgglogError } from '../../../egglog/result.js';
import { EggwrightError, InputError, messageOf } from '../../../src/errors.js';
import {
  type Failure,
  type Mark,
  type Outcome,
  type Problem,
  type Request,
  UNREACHABLE,
  type Update,
} from './messages.js';
import { FieldError, reportUpTo, solve } from './solve.js';

const post = (message: Update | Outcome): void => postMessage(message);

let controller = new AbortController();

addEventListener('message', ({ data }: MessageEvent<Request>) => {
  if (data.type === 'stop') controller.abort();
  else void run(data.problem, data.picture);
});

async function run(problem: Problem, picture?: File): Promise<void> {
  const { signal } = (controller = new AbortController());
  try {
    post(await solve(problem, picture, signal, (update) => post({ type: 'update', ...update })));
  } catch (error) {
    post(signal.aborted ? { type: 'stopped' } : await failureOf(error, problem));
  }
}

/** An error lists its problems in its message, each on a line that begins with its place. */
const marksIn = (text: string): Mark[] =>
  Array.from(text.matchAll(/^\w+:(\d+):(\d+): (.*)/gm), ([, line, column, message]) => ({
    line: Number(line),
    column: Number(column),
    message,
  }));

async function failureOf(error: unknown, problem: Problem): Promise<Failure> {
  const type = 'failure';
  if (error instanceof FieldError) return { type, message: error.message, field: error.field };
  const [, cause, ranges] = /^(.*) Give it as in --range (\S+),/.exec(messageOf(error)) ?? [];
  if (ranges)
    return { type, message: `Ranges: ${cause} Give it as in ${ranges}.`, field: 'ranges' };
  if ((error instanceof InputError || error instanceof EgglogError) && error.place) {
    const { place } = error;
    // The page has no setting for memory.
    const message = error.message.replace(/(MB was reached.*)Raise it, or bound/, '$1Bound');
    return {
      type,
      message,
      marks: marksIn(message),
      field: place.file === 'term' ? 'term' : 'source',
      html: error instanceof EgglogError ? await reportUpTo(error, problem) : undefined,
    };
  }
  // Each browser and each loader has its own words for a file that did not come.
  const isServed =
    error instanceof InputError ||
    (await fetch(import.meta.url, { method: 'HEAD', cache: 'no-store' }).then(
      ({ ok }) => ok,
      () => false,
    ));
  if (!isServed) return { type, message: UNREACHABLE };
  if (error instanceof EggwrightError) return { type, message: error.message };
  return { type, message: `internal error: ${String(error)}` };
}
