// Runs a program to its end. No shell reads its words, so a name or a path is only ever text.
import type { StartOptions, Workspace } from './workspace.js';

export interface Outcome {
  readonly succeeded: boolean;
  /** Such as `ended with status 1`. */
  readonly ending: string;
  /** The start of all its messages. */
  readonly output: string;
  /** The whole of its standard output. */
  readonly answer: string;
}

/**
 * By default the workspace also takes its temporary files. An abort ends it and its children, and
 * rejects only once it has gone.
 */
export async function runCommand(
  program: string,
  parameters: readonly string[],
  workspace: Workspace,
  signal?: AbortSignal,
  options: StartOptions = { env: { ...process.env, TMPDIR: workspace.folder }, ending: 'KILL' },
): Promise<Outcome> {
  signal?.throwIfAborted();
  const { child, end, ended } = workspace.start(program, parameters, options);
  let answer = '';
  child.stdout.on('data', (text: string) => (answer += text));
  child.stdin.end();
  signal?.addEventListener('abort', end);
  const { ending, output } = await ended;
  signal?.removeEventListener('abort', end);
  signal?.throwIfAborted();
  return { succeeded: child.exitCode === 0, ending, output, answer };
}
