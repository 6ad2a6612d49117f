// From a caller's inputs to the arrays of one run, and back to its outputs.
import type { LoopData } from '../../emit/loops/load.js';
import {
  ALL_ARRAY_TYPES,
  checkArrays,
  lengthOf,
  type Parameter,
} from '../../emit/arrays/checks.js';
import { cutOf, type Layout } from '../../emit/tasks/layout.js';
import type { TaskProgram } from '../../emit/tasks/program.js';
import { InputError } from '../../src/errors.js';
import { inOrder } from './grain.js';

/** Row-major arrays, by their names. */
export type TaskArrays = Readonly<
  Record<
    string,
    {
      readonly shape: readonly number[];
      readonly data: Float64Array | Float32Array | Int32Array | Uint8Array;
    }
  >
>;

export const parametersOf = (program: TaskProgram, layout: Layout): Parameter[] =>
  program.arrays.map(({ name, type, role, axes }) => ({
    name,
    type,
    role,
    shape: axes.map((axis) => cutOf(axis, program, layout).extent),
  }));

function zeros({ name, type, shape }: Parameter): TaskArrays[string]['data'] {
  try {
    return new ALL_ARRAY_TYPES[type](lengthOf(shape));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(`there is no room for the array ${name} of shape [${shape.join(', ')}]`);
  }
}

/**
 * @param inPlace Whether `update` arrays are changed, and not copied.
 * @param spare The workspaces of a run that has ended, by their places.
 */
export function arraysFor(
  parameters: readonly Parameter[],
  inputs: TaskArrays = {},
  inPlace = false,
  spare: readonly (LoopData | undefined)[] = [],
): { arrays: LoopData[]; outputs: TaskArrays } {
  const taken = parameters.filter(({ role }) => role === 'input' || role === 'update');
  const given = inOrder(
    'inputs',
    taken.map(({ name }) => name),
    inputs,
  ).map((array, n) => {
    if (array === undefined) throw new InputError(`the input ${taken[n].name} is missing`);
    return array;
  });
  const roles = inPlace ? taken : taken.map((it): Parameter => ({ ...it, role: 'input' }));
  const checked = checkArrays<LoopData>(roles, given, true);
  const arrays = parameters.map((parameter, place) => {
    const data = checked[taken.indexOf(parameter)];
    if (data && (inPlace || parameter.role === 'input')) return data;
    const fresh = spare[place]?.fill(0) ?? zeros(parameter);
    if (data) fresh.set(data);
    return fresh;
  });
  const outputs = parameters.flatMap(({ name, role, shape }, n) =>
    role === 'output' || role === 'update' ? [[name, { shape: [...shape], data: arrays[n] }]] : [],
  );
  return { arrays, outputs: Object.fromEntries(outputs) as TaskArrays };
}
