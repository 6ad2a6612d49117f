// Readies a lowered program for a device with memory of its own, where only the workspace stays from
// call to call. The set-up copies the constants into it, so that no later call has to send them.
import { assign, element, loops, plus, variable } from '../../loops/build.js';
import type { Roles } from '../../targets/target.js';
import { Substitution } from '../../loops/cuda/substitute.js';
import { usedBy } from '../../loops/inspect.js';
import type { Entry } from '../../loops/program.js';
import { product } from '../layout.js';
import type { DistributedProgram } from '../program.js';
import { ALIGNMENT } from './gpu/blocking.js';
import type { Lowered } from './lower.js';

export function onDevice(program: DistributedProgram, given: Lowered): Lowered & { roles: Roles } {
  const lowered = withResidentConstants(program, given);
  const roles = lowered.loops.entries.map(({ parameters }) =>
    parameters.map(({ writable }, n) =>
      n === parameters.length - 1 ? 'workspace' : writable ? 'output' : 'input',
    ),
  );
  return { ...lowered, roles };
}

function withResidentConstants(
  { inputs, constants = [] }: DistributedProgram,
  lowered: Lowered,
): Lowered {
  const [main, ...others] = lowered.loops.entries;
  const workspace = main.parameters[main.parameters.length - 1];
  const fixed = inputs.flatMap((input, n) =>
    constants.includes(input) ? { array: main.parameters[n], length: product(input.shape) } : [],
  );
  const used = usedBy(main.body);
  const resident = fixed.filter(({ array }) => used.has(array));
  if (resident.length === 0) return lowered;

  const moved = new Substitution();
  let end = lowered.workspaceLength;
  const copies = resident.flatMap(({ array, length }) => {
    const [i, start] = [variable('i'), Math.ceil(end / ALIGNMENT) * ALIGNMENT];
    moved.arrays.set(array, element(workspace, start));
    end = start + length;
    const copy = assign(element(workspace, plus(start, i)), '=', element(array, i));
    return loops([{ counter: i, end: length, schedule: 'parallel' }], [copy]);
  });
  const setUp: Entry = {
    name: `${main.name}_set_up`,
    comment: [],
    parameters: [...fixed.map(({ array }) => array), workspace],
    body: [...others.flatMap(({ body }) => body), ...copies],
  };
  const entries = [{ ...main, body: moved.block(main.body) }, setUp];
  return {
    loops: { ...lowered.loops, sizes: [], entries },
    workspaceLength: end,
    copiedLength: end - lowered.workspaceLength,
  };
}
