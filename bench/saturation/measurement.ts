// Every measurement is taken in a process of its own, which prints it as JSON.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';

export interface Measurement {
  /** From the rebuilt e-graph of the terms to the saturated one. */
  readonly seconds: number;
  readonly classes: number;
  readonly nodes: number;
  readonly iterations?: number;
  /** The peak resident memory of the whole process. Only Linux gives it. */
  readonly megabytes?: number;
}

export function measureIn<Result = Measurement>(
  [program, ...parameters]: readonly string[],
  input = '',
): Result {
  const { status, signal, stdout, stderr, error } = spawnSync(program, parameters, {
    input,
    encoding: 'utf8',
  });
  if (status === 0) return JSON.parse(stdout) as Result;
  throw new EggwrightError(
    `${program} ${parameters.join(' ')} failed: ${stderr || error || signal}`,
  );
}

/** The command that runs one of the scripts in probes/. */
export const probe = (name: string, ...flags: string[]): string[] => [
  process.execPath,
  ...flags,
  fileURLToPath(new URL(`probes/${name}.js`, import.meta.url)),
];

/** Times may be compared only if the work was the same. */
export function checkSameGraph(what: string, ours: Measurement, other: Measurement): void {
  if (ours.classes === other.classes && ours.nodes === other.nodes) return;
  throw new EggwrightError(
    `${what} ended with ${other.classes} classes and ${other.nodes} nodes, ` +
      `but our default run with ${ours.classes} and ${ours.nodes}`,
  );
}
