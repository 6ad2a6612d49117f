// Prints a program as a JavaScript module: the plan as data, and a call that compiles it.
import { match, P } from 'ts-pattern';
import { jsLiteral } from '../../text.js';
import { MOVES, readTensors, writtenTensor } from '../layout.js';
import type {
  DistributedProgram,
  DistributedTensor,
  Formula,
  Indexed,
  Loop,
  Step,
} from '../program.js';

const number = (value: number): string => (Object.is(value, -0) ? '-0' : String(value));
const list = (items: readonly (string | number)[]): string => `[${items.join(', ')}]`;

const tensor = ({ name }: DistributedTensor): string =>
  /^[A-Za-z]\w*$/.test(name) ? `tensors.${name}` : `tensors[${jsLiteral(name)}]`;

const indexed = (operand: Indexed): string =>
  `{ tensor: ${tensor(operand.tensor)}, indices: ${list(operand.indices)} }`;

const formula = (term: Formula): string =>
  match(term)
    .with({ constant: P.select() }, (constant) => `{ constant: ${number(constant)} }`)
    .with({ operand: P.select() }, (operand) => `{ operand: ${operand} }`)
    .with(
      { operator: P._ },
      ({ operator, left, right }) =>
        `{ operator: ${jsLiteral(operator)}, left: ${formula(left)}, right: ${formula(right)} }`,
    )
    .exhaustive();

const operationFields = (step: Step): string[] =>
  match(step)
    .with({ op: P.union(...MOVES) }, ({ source, target }) => [
      `source: ${tensor(source)}`,
      `target: ${tensor(target)}`,
    ])
    .with({ op: P.union('reduceScatter', 'allReduce') }, ({ source, target, accumulate }) => [
      `source: ${tensor(source)}`,
      `target: ${tensor(target)}`,
      `accumulate: ${accumulate}`,
    ])
    .with({ op: P.union('slice', 'insert') }, (cut) => [
      `source: ${tensor(cut.source)}`,
      `target: ${tensor(cut.target)}`,
      `mode: ${cut.mode}`,
      ...(cut.op === 'insert' ? [`accumulate: ${cut.accumulate}`] : []),
    ])
    .with({ op: 'contract' }, ({ coefficient, left, right, target, accumulate }) => [
      `coefficient: ${number(coefficient)}`,
      `left: ${indexed(left)}`,
      `right: ${indexed(right)}`,
      `target: ${indexed(target)}`,
      `accumulate: ${accumulate}`,
    ])
    .with({ op: 'elementwise' }, (elementwise) => [
      `formula: ${formula(elementwise.formula)}`,
      `operands: ${list(elementwise.operands.map(indexed))}`,
      `target: ${indexed(elementwise.target)}`,
    ])
    .with({ op: 'allocate' }, ({ target }) => [`target: ${tensor(target)}`])
    .exhaustive();

const printStep = (step: Step, loops: readonly Loop[]): string[] => [
  '    {',
  ...[
    `equation: ${jsLiteral(step.equation)}`,
    `cost: ${number(step.cost)}`,
    `op: ${jsLiteral(step.op)}`,
    ...operationFields(step),
    `frees: ${list(step.frees.map(tensor))}`,
    ...(step.loop ? [`loop: loops[${loops.indexOf(step.loop)}]`] : []),
    ...(step.once ? ['once: true'] : []),
  ].map((field) => `      ${field},`),
  '    },',
];

const printTensor = ({ name, shape, distribution, order }: DistributedTensor): string =>
  `    { name: ${jsLiteral(name)}, shape: ${list(shape)}, ` +
  `distribution: ${list(distribution.map(list))}, order: ${list(order)} },`;

export function printModule(program: DistributedProgram): string {
  const { grid, inputs, outputs, steps, constants, memoryLimit } = program;
  const loops = [...new Set(steps.flatMap(({ loop }) => loop ?? []))];
  const counts = list(loops.map(({ count }) => `{ count: ${count} }`));
  const mentioned = steps.flatMap((step) => [...readTensors(step), writtenTensor(step)]);
  return [
    `// Written by Eggwright for a grid of ${grid.join('x')} simulated processes.`,
    '// `await run(inputs)` takes and gives an object of arrays, each { shape, data: Float64Array }.',
    'import { compileDistributed } from "eggwright/emit";',
    '',
    'const tensors = Object.fromEntries(',
    '  [',
    ...[...new Set([...inputs, ...outputs, ...mentioned])].map(printTensor),
    '  ].map((tensor) => [tensor.name, tensor]),',
    ');',
    '',
    ...(loops.length > 0 ? [`const loops = ${counts};`, ''] : []),
    'export const program = {',
    `  grid: ${list(grid)},`,
    `  inputs: ${list(inputs.map(tensor))},`,
    `  outputs: ${list(outputs.map(tensor))},`,
    ...(constants ? [`  constants: ${list(constants.map(tensor))},`] : []),
    ...(memoryLimit === undefined ? [] : [`  memoryLimit: ${number(memoryLimit)},`]),
    '  steps: [',
    ...steps.flatMap((step) => printStep(step, loops)),
    '  ],',
    '};',
    '',
    'export const { run } = await compileDistributed(program, "js");',
    '',
  ].join('\n');
}
