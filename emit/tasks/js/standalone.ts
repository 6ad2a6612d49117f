// Writes a task program as a module that needs nothing else: its bodies, its layout, and a copy of
// the runtime.
import type { LoopData } from '../../loops/load.js';
import { comment, jsLiteral } from '../../text.js';
import type { Layout } from '../layout.js';
import type { TaskProgram } from '../program.js';
import { printBodies } from './bodies.js';
import { execute } from './execute.js';
import { Faults } from './faults.js';
import { History } from './history.js';
import { Ledger } from './ledger.js';
import { type Outline, outlineOf } from './outline.js';
import { ReadyTasks } from './ready.js';
import { Storage } from './storage.js';

/** The arrays of a run, in the program's order. It is copied too, so it uses nothing from outside. */
function bindArrays(
  { arrays }: Outline,
  inputs: Readonly<Record<string, unknown>>,
  allocate: typeof Storage.allocate,
): LoopData[] {
  return arrays.map(({ name, type, role, axes }) => {
    const length = axes.reduce((product, { extent }) => product * extent, 1);
    const [own, given] = [allocate(type, length), inputs[name]];
    if (role === 'output' || role === 'workspace') return own;
    if (!(given instanceof own.constructor) || (given as LoopData).length !== length)
      throw new TypeError(`${name} must have ${length} elements, as ${own.constructor.name}`);
    own.set(given as LoopData);
    return own;
  });
}

const RUNTIME = { Storage, ReadyTasks, History, Faults, Ledger, execute, bindArrays };

const ENTRY = `
/** A task has failed, or the graph is faulty. The message names the task. */
export class TaskError extends Error {
  name = 'TaskError';
}

/**
 * Takes the inputs by name, as typed arrays in row-major order, and leaves them as they are. The
 * options are \`seed\`, for a random schedule, \`trace\` and \`signal\`.
 * Gives \`{ outputs, tasks, seconds }\`, and \`spans\` if it was traced.
 */
export async function run(inputs = {}, options = {}) {
  const arrays = bindArrays(outline, inputs, Storage.allocate);
  const ledger = new Ledger(
    outline,
    new Faults(outline.kinds, TaskError),
    new Storage(outline, arrays),
    new ReadyTasks(options.seed),
    outline.mayRace ? new History(outline.order === 'creation') : undefined,
  );
  const outcome = await execute(ledger, (part) => bodies[part.kind](ledger, ...part.arguments), options);
  const outputs = outline.arrays.flatMap(({ name, role }, place) =>
    role === 'output' || role === 'update' ? [[name, arrays[place]]] : [],
  );
  return { outputs: Object.fromEntries(outputs), ...outcome };
}`;

/** JSON with each member, and each item of a list of objects, on a line. */
function printOutline(outline: Outline): string {
  const members = Object.entries(outline).map(([key, value]: [string, unknown]) =>
    Array.isArray(value) && typeof value[0] === 'object'
      ? `  ${key}: [\n${value.map((item) => `    ${jsLiteral(item)},\n`).join('')}  ],`
      : `  ${key}: ${jsLiteral(value)},`,
  );
  return ['{', ...members, '}'].join('\n');
}

export function printModule(program: TaskProgram, layout: Layout): string {
  const outline = outlineOf(program, layout);
  return [
    comment(`Written by Eggwright: the task graph ${program.name}, for one thread of JavaScript.`),
    '//',
    ...outline.arrays.map(({ name, type, role, axes }) =>
      comment(`${role} ${name}: ${type}[${axes.map(({ extent }) => extent).join(', ')}]`),
    ),
    ENTRY,
    '',
    `const bodies = ${printBodies(program)};`,
    '',
    `const outline = ${printOutline(outline)};`,
    '',
    '// The runtime, which is the same for every graph.',
    ...Object.entries(RUNTIME).map(([name, part]) => `\nconst ${name} = ${String(part)};`),
    '',
  ].join('\n');
}
