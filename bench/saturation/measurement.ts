// Every measurement is taken in a process of its own, which prints it as a line of JSON.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { EggwrightError } from 'eggwright';
import { type Census, censusOf } from './census.js';
import type { Request } from './probes/saturate.js';

export interface Usage {
  /** From the rebuilt e-graph of the terms to the last one. The mean, if there are several runs. */
  readonly seconds: number;
  /**
   * How far the first run, with its adding of terms, raised the peak resident memory above that of
   * the process with its input read and an empty e-graph. Only Linux gives it.
   */
  readonly bytes?: number;
  /** Only we give the rest. */
  readonly iterations?: number;
  readonly firstSeconds?: number;
  /** The seconds and bytes once egg has taken in the e-graph, as it does before an extraction. */
  readonly recordedSeconds?: number;
  readonly recordedBytes?: number;
}

export type Measurement = Usage & Census;

function outputOf([program, ...parameters]: readonly string[], input: string, env = {}): string {
  const { status, signal, stdout, stderr, error } = spawnSync(program, parameters, {
    input,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status === 0) return stdout;
  throw new EggwrightError(
    `${program} ${parameters.join(' ')} failed: ${stderr || error || signal}`,
  );
}

export const measureIn = <Result>(command: readonly string[], input = '', env = {}): Result =>
  JSON.parse(outputOf(command, input, env).split('\n', 1)[0]) as Result;

/** For a process that goes on to print the nodes of its e-graph. */
export function measureGraph(command: readonly string[], input: string): Measurement {
  const [usage, ...nodes] = outputOf(command, input).trimEnd().split('\n');
  return { ...(JSON.parse(usage) as Usage), ...censusOf(nodes) };
}

/** The command that runs one of the scripts in probes/. */
export const probe = (name: string, ...flags: string[]): string[] => [
  process.execPath,
  ...flags,
  fileURLToPath(new URL(`probes/${name}.js`, import.meta.url)),
];

export const ours = (request: Request) => (): Measurement =>
  measureGraph(probe('saturate'), JSON.stringify(request));

const describe = ({ classes, nodes, operators, fingerprint }: Census): string =>
  `${classes} classes, ${nodes} nodes (${Object.entries(operators)
    .map(([operator, count]) => `${count} of ${operator}`)
    .join(', ')}) and the fingerprint ${fingerprint}`;

/** Times may be compared only if the work was the same. */
export function checkSameGraph(what: string, own: Census, other: Census): void {
  if ((['classes', 'nodes', 'fingerprint'] as const).every((it) => own[it] === other[it])) return;
  throw new EggwrightError(
    `${what} ended with ${describe(other)},\nbut our default run with ${describe(own)}`,
  );
}
