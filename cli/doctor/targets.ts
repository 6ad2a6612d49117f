// Runs the probes of `probeTargets` so that the doctor outlives a library that crashes or hangs.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { appendOutput } from '../../emit/native/commands.js';
import { Workspace } from '../../emit/native/workspace.js';
import { type Probe, statusOf, type TargetStatus, tooSlow } from '../../emit/specializer/probe.js';
import { ToolchainError } from '../../src/errors.js';

const SCRIPT = fileURLToPath(new URL('./probe-process.js', import.meta.url));

/** The others run in processes of their own anyway, or need no native code. */
const loadsNativeCode = ({ target, processes }: Probe): boolean =>
  processes === 1 && target !== 'js' && target !== 'ocr';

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
  const { child, end } = workspace.start(process.execPath, parameters, options);
  let [output, isLate] = ['', false];
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output = appendOutput(output, text)));
  const giveUp = (): void => {
    isLate = true;
    end();
  };
  const timer = setTimeout(giveUp, Math.min(1000 * seconds, 2 ** 31 - 1));
  signal.addEventListener('abort', end);
  try {
    const how = await new Promise<string>((settle, fail) => {
      child.on('error', fail).on('close', (status, name) => settle(name ?? `status ${status}`));
    });
    if (existsSync(answer)) return JSON.parse(readFileSync(answer, 'utf8')) as TargetStatus;
    if (isLate) throw new ToolchainError(tooSlow(seconds));
    throw new ToolchainError(`a small program ended its process with ${how}\n${output}`.trimEnd());
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    workspace.close();
  }
}
