// Prints a program as C++: a class and a function that users call, and a driver around them.
import { product, writtenTensor } from '../layout.js';
import { residentsOf, stretchesOf } from '../lifetimes.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import type { Dialect, Namer } from './dialect.js';
import { call } from './local-steps.js';
import { declaration, printStretches } from './steps.js';
import {
  braces,
  costText,
  fileStem,
  identifier,
  identifiers,
  indent,
  stringLiteral,
} from '../../text.js';

const SHARED_HEADERS = [
  'eggwright_contract.hpp',
  'eggwright_loops.hpp',
  'eggwright_block.hpp',
  'eggwright_driver.hpp',
  'eggwright_files.hpp',
];

/** All the headers of ours that the source needs. */
export const headersOf = (dialect: Dialect): string[] => [...dialect.headers, ...SHARED_HEADERS];

/** The inputs that the class is made with, and the inputs and outputs that it is called with. */
function splitParameters({
  inputs,
  outputs,
  constants = [],
}: DistributedProgram): Record<'fixed' | 'varying', DistributedTensor[]> {
  return {
    fixed: inputs.filter((input) => constants.includes(input)),
    varying: [...inputs.filter((input) => !constants.includes(input)), ...outputs],
  };
}

export function printSource(program: DistributedProgram, dialect: Dialect, title: string): string {
  const { grid, inputs, steps } = program;
  const [stem, callee, type] = [
    fileStem(title),
    identifier(title),
    identifier(`prepared_${title}`),
  ];
  const tensors = [...inputs, ...steps.map(writtenTensor)];
  const names = identifiers(
    tensors.map(({ name }) => name),
    [type, 'storage', 'pass'],
  );
  const name: Namer = (tensor) => names.get(tensor.name) ?? identifier(tensor.name);
  const cost = costText(steps.reduce((sum, step) => sum + step.cost, 0));
  return [
    `// Written by Eggwright for ${dialect.library}, on a grid of ${grid.join('x')} processes.`,
    `// Estimated cost: ${cost}.`,
    '//',
    `//   mpicxx -std=c++17 -O3 ${stem}.cpp -o ${stem} ${dialect.buildFlags}`,
    `//   mpirun -n ${product(grid)} ./${stem} INPUT_FOLDER OUTPUT_FOLDER`,
    '//',
    `// To call plans::${callee} from a program of your own, define EGGWRIGHT_NO_MAIN.`,
    `#include "${dialect.headers[0]}"`,
    '',
    'namespace plans {',
    '',
    'namespace ew = eggwright;',
    '',
    ...printClass(program, dialect, type, name),
    '',
    ...printFunction(program, dialect, callee, type, name),
    '',
    '}  // namespace plans',
    '',
    '#ifndef EGGWRIGHT_NO_MAIN',
    '#include "eggwright_driver.hpp"',
    '',
    ...printDriver(program, dialect, type),
    '#endif',
    '',
  ].join('\n');
}

function parameterLines(
  { outputs }: DistributedProgram,
  dialect: Dialect,
  tensors: readonly DistributedTensor[],
  name: Namer,
  withGrid: boolean,
): string {
  const parameters = tensors.map(
    (tensor) =>
      `${outputs.includes(tensor) ? '' : 'const '}${dialect.parameterType}& ${name(tensor)}`,
  );
  if (withGrid) parameters.unshift(`const ${dialect.gridType}& grid`);
  return parameters.map((parameter) => `\n    ${parameter}`).join(',');
}

function printClass(
  program: DistributedProgram,
  dialect: Dialect,
  type: string,
  name: Namer,
): string[] {
  const { grid, inputs, outputs } = program;
  const { fixed, varying } = splitParameters(program);
  const stretches = stretchesOf(program);
  const residents = [...residentsOf(stretches)];
  const steps = (once: boolean): string[] =>
    printStretches(
      stretches.filter((stretch) => stretch.once === once),
      residents,
      grid,
      dialect,
      name,
    );
  const expect = (tensor: DistributedTensor): string =>
    call(
      'ew::expect',
      'grid',
      name(tensor),
      stringLiteral(tensor.name),
      braces(tensor.shape),
      dialect.distribution(tensor),
    );
  const references = ['grid', ...fixed.map(name)];
  return [
    '// The plan, set up for many calls. Making it and calling it are collective over the grid.',
    `class ${type} {`,
    ' public:',
    ...indent([
      '// Runs the set-up. The arguments must outlive this object, and stay as they are.',
      `EGGWRIGHT_RUNS_ONCE explicit ${type}(${parameterLines(program, dialect, fixed, name, true)})`,
      `    : ${references.map((member) => `${member}{${member}}`).join(',\n      ')} {`,
      ...indent([
        call('ew::expect', 'grid', braces(grid)),
        ...fixed.map(expect),
        ...dialect.guards(program),
        ...steps(true),
      ]),
      '}',
      '',
      '// The caller allocates the outputs, which are overwritten.',
      `EGGWRIGHT_RUNS_ONCE void operator()(${parameterLines(program, dialect, varying, name, false)}) {`,
      ...indent([...[...inputs, ...outputs].map(expect), ...steps(false)]),
      '}',
      ...dialect.members(program).flatMap((member) => ['', member]),
    ]),
    '',
    ' private:',
    ...indent([
      `const ${dialect.gridType}& grid;`,
      ...fixed.map((constant) => `const ${dialect.parameterType}& ${name(constant)};`),
      ...residents.map((resident) => declaration(resident, dialect, name, 'later')),
    ]),
    '};',
  ];
}

function printFunction(
  program: DistributedProgram,
  dialect: Dialect,
  callee: string,
  type: string,
  name: Namer,
): string[] {
  const { fixed, varying } = splitParameters(program);
  const parameters = [...program.inputs, ...program.outputs];
  return [
    '// Sets the plan up and calls it once.',
    `EGGWRIGHT_RUNS_ONCE void ${callee}(${parameterLines(program, dialect, parameters, name, true)}) {`,
    ...indent([call(`${type}${braces(['grid', ...fixed.map(name)])}`, ...varying.map(name))]),
    '}',
  ];
}

function printDriver(program: DistributedProgram, dialect: Dialect, type: string): string[] {
  const { grid, inputs, outputs, memoryLimit = Infinity } = program;
  const { fixed, varying } = splitParameters(program);
  const table = (tensors: readonly DistributedTensor[]): string[] => [
    '{',
    ...indent(
      tensors.map((tensor) => {
        const { name, shape, distribution } = tensor;
        const fields = [name, `${fileStem(name)}.npy`].map(stringLiteral);
        fields.push(braces(shape), braces(distribution.map(braces)));
        return `${braces(fixed.includes(tensor) ? [...fields, 'true'] : fields)},`;
      }),
    ),
    '},',
  ];
  const parameters = [...inputs, ...outputs];
  const argument = (tensor: DistributedTensor): string => `*tensors[${parameters.indexOf(tensor)}]`;
  const list = (used: readonly DistributedTensor[]): string =>
    used.length > 0 ? 'const auto* tensors' : 'const auto*';
  return [
    'EGGWRIGHT_RUNS_ONCE int main(int argc, char** argv) {',
    ...indent([
      'const eggwright::Signature signature{',
      ...indent([
        `${braces(grid)},`,
        ...table(inputs),
        ...table(outputs),
        `${memoryLimit < Infinity},`,
      ]),
      '};',
      `const auto prepare = [](const auto& grid, ${list(fixed)}) {`,
      ...indent([call(`return new plans::${type}`, 'grid', ...fixed.map(argument))]),
      '};',
      `const auto call = [](auto& plan, ${list(varying)}) {`,
      ...indent([call('plan', ...varying.map(argument))]),
      '};',
      `return eggwright::drive<eggwright::${dialect.runtime}>(argc, argv, signature, prepare, call);`,
    ]),
    '}',
  ];
}
