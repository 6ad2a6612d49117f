// The options that spread a graph over processes, and whether a call has asked for that.
import { graphParts } from '../../../driver/forms/graph-parts.js';
import { cpuLoops } from '../../../driver/forms/loops.js';
import type { DriverOptions } from '../../../driver/options.js';
import { knownTarget, requireHost, targetFor } from '../../../driver/targets.js';
import { TARGETS } from '../../../emit/targets/index.js';
import type { Target } from '../../../emit/targets/target.js';
import { InputError } from '../../../src/errors.js';
import { checkWhole } from '../../../src/whole.js';

/** Where the parts of a graph lie. */
export interface DistributionOptions extends Pick<
  DriverOptions,
  'hosts' | 'launcher' | 'profile' | 'signal'
> {
  /** The default is those of `grid`, or one for each of `hosts`, or 1. */
  readonly processes?: number;
  /** Pins the partition, as the rows and columns of processes. `[4, 1]` has one dimension, and `[2, 2]` two. */
  readonly grid?: readonly [rows: number, columns: number];
}

export interface PartOptions extends Pick<DistributionOptions, 'processes' | 'grid'> {
  /** On processes: pins the direction of every step. */
  readonly direction?: 'push' | 'pull';
  /** On processes: pins whether packets name their vertices by a list or by a bitmap. */
  readonly frontier?: 'sparse' | 'dense';
}

type Options = PartOptions & DistributionOptions & { readonly target?: string };

const MOST_PROCESSES = 2 ** 16;
const PINS = { direction: ['push', 'pull'], frontier: ['sparse', 'dense'] } as const;

const ON_PARTS = { name: 'graphs', form: graphParts };
const ANYWHERE = {
  name: 'graphs',
  form: { takes: (target: Target) => cpuLoops.takes(target) || graphParts.takes(target) },
};

export const isForParts = (target: string): boolean =>
  graphParts.takes(knownTarget(ANYWHERE, String(target)));

/** Checks the options, and gives the number of processes if they name one. */
export function processesOf(options: Options): number | undefined {
  const { processes, grid } = options;
  if (processes !== undefined) checkWhole('processes', processes, 1, MOST_PROCESSES);
  for (const name of ['direction', 'frontier'] as const)
    if (![undefined, ...PINS[name]].includes(options[name]))
      throw new InputError(
        `${name} must be ${PINS[name].join(' or ')}, but is ${String(options[name])}`,
      );
  if (grid === undefined) return processes;
  if (!Array.isArray(grid) || grid.length !== 2)
    throw new InputError('grid must be [rows, columns], such as [2, 2]');
  for (const side of grid) checkWhole('each side of the grid', side, 1, MOST_PROCESSES);
  const count = grid[0] * grid[1];
  checkWhole('the number of processes in the grid', count, 1, MOST_PROCESSES);
  if ((processes ?? count) === count) return count;
  throw new InputError(
    `the grid ${grid.join('x')} has ${count} processes, but processes is ${processes}`,
  );
}

/** What asks for processes, but for the target. */
function causeOf(options: Options, isInParts: boolean): string | undefined {
  const processes = processesOf(options) ?? 1;
  if (isInParts) return 'a DistributedGraph';
  if (processes > 1) return `${processes} processes`;
  const given = (['hosts', 'launcher', 'grid', 'direction', 'frontier'] as const).find(
    (name) => options[name] !== undefined,
  );
  return given && `the option ${given}`;
}

/**
 * The target, if the call is to run on processes.
 * @param isInParts Whether its graph lies on some already.
 */
export function partsTarget(options: Options, isInParts: boolean): Target | undefined {
  const [{ target: name }, cause] = [options, causeOf(options, isInParts)];
  if (name === undefined ? cause !== undefined : isForParts(name)) {
    const target = targetFor(ON_PARTS, name);
    requireHost(target);
    return target;
  }
  if (cause === undefined) return undefined;
  throw new InputError(
    `the ${name} target runs in this process; for ${cause}, use ${targetFor(ON_PARTS).name}`,
  );
}

export function checkOneProcess(
  options: Options,
  call: string,
  advice: string,
  isInParts = false,
): void {
  const { target } = options;
  if (
    causeOf(options, isInParts) ||
    TARGETS.some((it) => it.name === target && graphParts.takes(it))
  )
    throw new InputError(`${call} runs in this process only; ${advice}`);
}
