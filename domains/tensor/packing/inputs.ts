// Inputs that the caller hands over packed.
import { packedModes } from '../../../emit/distributed/packing.js';
import type { Pair } from '../../../emit/distributed/program.js';
import { InputError } from '../../../src/errors.js';
import { composed } from '../../../src/text.js';
import type { Equations, Input } from '../equations.js';
import { groupOf, type Symmetry } from '../symmetry.js';
import { exchangesOf } from './blocks.js';

export function withPackedInputs(equations: Equations, names: readonly string[]): Equations {
  if (!Array.isArray(names) || names.some((name) => typeof name !== 'string'))
    throw new InputError('packed must be a list of the names of inputs');
  const known = equations.inputs.map(({ name }) => name);
  const packed = names.map(
    (name: string) => known.find((it) => composed(it) === composed(name)) ?? name,
  );
  for (const name of packed.filter((it) => !known.includes(it)))
    throw new InputError(`${name} cannot be packed: it is none of the inputs ${known.join(', ')}`);
  const inputs = equations.inputs.map((it) => (packed.includes(it.name) ? packedInput(it) : it));
  return { ...equations, inputs };
}

function packedInput(input: Input): Input {
  const { name, shape } = input;
  const group = groupOf(input.symmetries ?? []);
  const pairs = group.flatMap((symmetry): Pair | [] => {
    const [modes, ...others] = exchangesOf(symmetry) ?? [];
    return modes && others.length === 0 && shape[modes[0]] > 1
      ? { modes, sign: symmetry.sign }
      : [];
  });
  if (pairs.length === 0) {
    throw new InputError(
      `${name} cannot be packed: none of its symmetries exchanges just two modes of an extent above 1`,
    );
  }
  if (new Set(pairs.flatMap(({ modes }) => modes)).size < 2 * pairs.length) {
    throw new InputError(
      `${name} cannot be packed: its symmetries exchange one mode with two others. Declare only separate pairs`,
    );
  }
  // Under a symmetry a pair goes to a pair, since the group holds the images of its exchanges.
  const packed = packedModes(shape, pairs);
  const symmetries = group.map(({ permutation, sign }): Symmetry => {
    const flips = pairs.filter(
      (it) => it.sign < 0 && permutation[it.modes[0]] > permutation[it.modes[1]],
    );
    return {
      permutation: packed.map(({ modes: [mode] }) =>
        packed.findIndex(({ modes }) => modes.includes(permutation[mode])),
      ),
      sign: flips.length % 2 === 0 ? sign : sign > 0 ? -1 : 1,
    };
  });
  return { ...input, packed: { pairs, symmetries: groupOf(symmetries) } };
}
