// Prints a program as a JavaScript module: the plan as data, and a call that compiles it.
import { indent, jsLiteral } from '../../text.js';
import { tensorsOf } from '../layout.js';
import { nestOf } from '../passes.js';
import type { DistributedProgram, DistributedTensor, Step } from '../program.js';

/** The order in which a step reads best. Any field that is not listed comes last. */
const STEP_FIELDS = [
  ['equation', 'cost', 'op'],
  ['coefficient', 'formula', 'operands', 'left', 'right', 'source', 'target', 'mode', 'accumulate'],
  ['frees', 'loop', 'once'],
].flat();

const reference = ({ name }: DistributedTensor): string =>
  /^[A-Za-z]\w*$/.test(name) ? `tensors.${name}` : `tensors[${jsLiteral(name)}]`;

export function printModule(program: DistributedProgram): string {
  const { grid, inputs, outputs, steps, constants, symmetries, memoryLimit } = program;
  const tensors = [...new Set([...inputs, ...outputs, ...steps.flatMap(tensorsOf)])];
  const loops = [...new Set(steps.flatMap(({ loop }) => nestOf(loop)))];
  // Steps know tensors and loops by identity, so each is written once and then referred to.
  const references = new Map<unknown, string>([
    ...tensors.map((tensor) => [tensor, reference(tensor)] as const),
    ...loops.map((loop, n) => [loop, `loop${n + 1}`] as const),
  ]);

  function literal(value: unknown): string {
    if (typeof value === 'number') return Object.is(value, -0) ? '-0' : String(value);
    if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
    if (typeof value !== 'object' || !value) return jsLiteral(value);
    return references.get(value) ?? record(value);
  }
  const fields = (object: object, first: readonly string[] = []): string[] =>
    [...new Map([...first.map((key) => [key, undefined] as const), ...Object.entries(object)])]
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}: ${literal(value)}`);
  const record = (object: object): string => `{ ${fields(object).join(', ')} }`;
  const lines = (items: readonly string[]): string[] => indent(items.map((item) => `${item},`));
  const printStep = (step: Step): string[] => ['{', ...lines(fields(step, STEP_FIELDS)), '},'];

  return [
    `// Written by Eggwright for a grid of ${grid.join('x')} simulated processes.`,
    '// `await run(inputs)` takes and gives an object of arrays, each { shape, data: Float64Array }.',
    'import { compileDistributed } from "eggwright/emit";',
    '',
    'const tensors = Object.fromEntries(',
    '  [',
    ...indent(lines(tensors.map(record))),
    '  ].map((tensor) => [tensor.name, tensor]),',
    ');',
    '',
    ...loops.map((loop) => `const ${references.get(loop)} = ${record(loop)};`),
    ...(loops.length > 0 ? [''] : []),
    'export const program = {',
    ...lines(fields({ grid, inputs, outputs, constants, symmetries, memoryLimit })),
    '  steps: [',
    ...indent(indent(steps.flatMap(printStep))),
    '  ],',
    '};',
    '',
    'export const { run } = await compileDistributed(program, "js");',
    '',
  ].join('\n');
}
