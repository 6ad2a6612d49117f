// The errors that callers can act on. Anything else that is thrown is a bug in Eggwright.

/** A position in a text. Lines and columns count from 1. */
export interface Place {
  readonly file?: string;
  readonly line: number;
  readonly column: number;
  /** The whole line, shown under the message with a caret. */
  readonly text?: string;
}

/** The base of every error that Eggwright throws on purpose. */
export class EggwrightError extends Error {
  override name = 'EggwrightError';
}

/** A specification, rule, option or file is wrong. The command line exits with 2. */
export class InputError extends EggwrightError {
  override name = 'InputError';

  constructor(
    message: string,
    readonly place?: Place,
  ) {
    super(place ? locate(message, place) : message);
  }
}

/** The input is well formed, but no graph of primitives implements it. */
export class NoImplementationError extends EggwrightError {
  override name = 'NoImplementationError';
}

/** A compiler, library or launcher is missing or has failed. */
export class ToolchainError extends EggwrightError {
  override name = 'ToolchainError';
}

/** @internal Of anything that a caller's code may throw. */
export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export interface Problem {
  readonly message: string;
  readonly place?: Place;
}

/** Later problems are mostly echoes of the first ones. */
export const PROBLEMS_SHOWN = 10;

/** @internal The first problem in the text, with the next ones under its message. */
export function listProblems(problems: readonly Problem[]): InputError {
  const byPlace = ({ place: one }: Problem, { place: other }: Problem): number =>
    (one?.line ?? 0) - (other?.line ?? 0) || (one?.column ?? 0) - (other?.column ?? 0);
  const [first, ...others] = problems
    .toSorted(byPlace)
    .slice(0, PROBLEMS_SHOWN)
    .map((it) => (it instanceof InputError ? it : new InputError(it.message, it.place)));
  for (const { message } of others) first.message += `\n${message}`;
  if (problems.length > PROBLEMS_SHOWN) first.message += '\nThere are more errors.';
  return first;
}

const EXCERPT_WIDTH = 160;

/** @internal */
export function locate(message: string, { file, line, column, text }: Place): string {
  const heading = `${file === undefined ? '' : `${file}:`}${line}:${column}: ${message}`;
  if (text === undefined) return heading;
  const start = text.length > EXCERPT_WIDTH ? Math.max(0, column - EXCERPT_WIDTH / 2) : 0;
  const excerpt = text.slice(start, start + EXCERPT_WIDTH).replace(/\p{Cc}/gu, ' ');
  return `${heading}\n  ${excerpt}\n  ${' '.repeat(Math.max(0, column - 1 - start))}^`;
}
