// Runs the probes of `probeTargets` so that the doctor outlives a library that crashes or hangs.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { runCommand } from '../../emit/native/commands.js';
import { Workspace } from '../../emit/native/workspace.js';
import { type Probe, statusOf, type TargetStatus, tooSlow } from '../../driver/probe.js';
import { ToolchainError } from '../../src/errors.js';

const SCRIPT = fileURLToPath(new URL('./probe-process.js', import.meta.url));

/** The others run in processes of their own anyway, or need no native code. */
const loadsNativeCode = ({ target, processes }: Probe): boolean =>
  processes === 1 && !['js', 'wasm', 'ocr'].includes(target);

export async function examine(
  probe: Probe,
  seconds: number,
  signal: AbortSignal,
): Promise<TargetStatus> {
  try {
    return await (loadsNativeCode(probe) ? apart : statusOf)(probe, seconds, signal);
  } catch (error) {
    signal.throwIfAborted();
    return {
      ...probe,
      works: false,
      reason: error instanceof Error ? error.message : String(error),
    };
  }
}

async function apart(probe: Probe, seconds: number, signal: AbortSignal): Promise<TargetStatus> {
  const workspace = new Workspace();
  const answer = workspace.path('answer.json');
  const parameters = [SCRIPT, probe.target, String(probe.processes), answer];
  // Paths in the environment may be relative.
  const options = { cwd: process.cwd(), ending: 'TERM' } as const;
  const patience = new AbortController();
  const giveUp = (): void => patience.abort(new ToolchainError(tooSlow(seconds)));
  const timer = setTimeout(giveUp, Math.min(1000 * seconds, 2 ** 31 - 1));
  signal.addEventListener('abort', giveUp);
  try {
    const run = await runCommand(process.execPath, parameters, workspace, patience.signal, options);
    if (existsSync(answer)) return JSON.parse(readFileSync(answer, 'utf8')) as TargetStatus;
    throw new ToolchainError(
      `the process of a small program ${run.ending}\n${run.output}`.trimEnd(),
    );
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    workspace.close();
  }
}
