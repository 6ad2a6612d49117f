// Writes a task program as a module that needs nothing else: its bodies, its layout, and a copy of
// the runtime.
import { comment, jsLiteral } from '../../text.js';
import type { Layout } from '../layout.js';
import type { TaskProgram } from '../program.js';
import { printBodies } from './bodies.js';
import { type Outline, outlineOf } from './outline.js';
import { RUNTIME } from './runtime-text.js';

const ENTRY = `
/** A task has failed, or the graph is faulty. The message names the task. */
export { TaskError };

/**
 * Takes the inputs by name, as typed arrays in row-major order, and leaves them as they are. The
 * options are \`seed\`, for a random schedule, \`trace\` and \`signal\`.
 * Gives \`{ outputs, tasks, seconds }\`, and \`spans\` if it was traced.
 */
export const run = (inputs = {}, options = {}) => runAlone(outline, bodies, inputs, options);`;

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
    RUNTIME,
  ].join('\n');
}
