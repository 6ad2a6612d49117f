// All that an emitted module needs besides its bodies and its outline. The build makes a text of it.
import type { LoopData } from '../../loops/load.js';
import type { TaskCall, TaskOutcome } from '../runner.js';
import { type Body, execute } from './execute.js';
import { Ledger } from './ledger.js';
import type { Outline } from './outline.js';
import { allocate } from './storage.js';

export { TaskError } from '../runner.js';

export async function runAlone(
  outline: Outline,
  bodies: readonly Body[],
  inputs: Readonly<Record<string, LoopData>>,
  options: Pick<TaskCall, 'seed' | 'trace' | 'signal'>,
): Promise<TaskOutcome & { outputs: Record<string, LoopData> }> {
  const outputs: [string, LoopData][] = [];
  const arrays = outline.arrays.map(({ name, type, role, axes }) => {
    const length = axes.reduce((product, { extent }) => product * extent, 1);
    const [own, given] = [allocate(type, length), inputs[name]];
    if (role === 'output' || role === 'update') outputs.push([name, own]);
    if (role === 'output' || role === 'workspace') return own;
    if (!(given instanceof own.constructor) || given.length !== length)
      throw new TypeError(`${name} must have ${length} elements, as ${own.constructor.name}`);
    own.set(given);
    return own;
  });
  const outcome = await execute(new Ledger(outline, arrays, options.seed), bodies, options);
  return { outputs: Object.fromEntries(outputs), ...outcome };
}
