// Finds and runs programs. No shell takes part, so a name or a path is only ever text.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve, sep } from 'node:path';
import { ToolchainError } from '../../src/errors.js';
import type { Workspace } from './workspace.js';

const KEPT_OUTPUT = 4000;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The absolute path of a program that is given by its path, or by its name on PATH. */
export function findProgram(name: string): string | undefined {
  const folders = name.includes(sep) ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  return folders
    .filter((folder) => folder !== '')
    .map((folder) => resolve(folder, name))
    .find(isExecutable);
}

/** Keeps the start of a program's messages, since the first error causes the rest. */
export const appendOutput = (output: string, more: string): string =>
  output.length < KEPT_OUTPUT ? (output + more).slice(0, KEPT_OUTPUT) : output;

export interface Outcome {
  readonly succeeded: boolean;
  readonly output: string;
}

/** Runs a program in a workspace, which also takes its temporary files. An abort kills its children. */
export async function runCommand(
  program: string,
  parameters: readonly string[],
  workspace: Workspace,
  signal?: AbortSignal,
): Promise<Outcome> {
  signal?.throwIfAborted();
  const env = { ...process.env, TMPDIR: workspace.folder };
  const { child, end } = workspace.start(program, parameters, { env, ending: 'KILL' });
  child.stdin.end();
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output = appendOutput(output, text)));
  signal?.addEventListener('abort', end);
  try {
    const status = await new Promise((settle, fail) => {
      child.on('close', settle);
      child.on('error', (cause) =>
        fail(new ToolchainError(`cannot start ${program}: ${cause.message}`, { cause })),
      );
    });
    signal?.throwIfAborted();
    return { succeeded: status === 0, output };
  } finally {
    signal?.removeEventListener('abort', end);
  }
}
