// Prints a program as C++: a function that users call, and a driver around it.
import { hasNaturalOrder, isMove, product, writtenTensor } from '../layout.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import type { Dialect, Namer } from './dialect.js';
import { call } from './local-steps.js';
import { braces, comment, fileStem, identifier, identifiers, stringLiteral } from './text.js';

const SHARED_HEADERS = [
  'eggwright_contract.hpp',
  'eggwright_loops.hpp',
  'eggwright_driver.hpp',
  'eggwright_files.hpp',
];

/** All the headers of ours that the source needs. */
export const headersOf = (dialect: Dialect): string[] => [...dialect.headers, ...SHARED_HEADERS];

const indent = (lines: readonly string[]): string[] =>
  lines.flatMap((text) => text.split('\n')).map((line) => line && `  ${line}`);

const costText = (cost: number): string => String(Number(cost.toPrecision(6)));

export function printSource(program: DistributedProgram, dialect: Dialect, title: string): string {
  const { grid, inputs, steps } = program;
  const names = identifiers([...inputs, ...steps.map(writtenTensor)].map(({ name }) => name));
  const name: Namer = (tensor) => names.get(tensor.name) ?? identifier(tensor.name);
  const [stem, callee] = [fileStem(title), identifier(title)];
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
    ...printFunction(program, dialect, callee, name),
    '',
    '}  // namespace plans',
    '',
    '#ifndef EGGWRIGHT_NO_MAIN',
    '#include "eggwright_driver.hpp"',
    '',
    ...printDriver(program, dialect, callee),
    '#endif',
    '',
  ].join('\n');
}

function printFunction(
  program: DistributedProgram,
  dialect: Dialect,
  callee: string,
  name: Namer,
): string[] {
  const { grid, inputs, outputs } = program;
  const parameters = [
    `const ${dialect.gridType}& grid`,
    ...inputs.map((input) => `const ${dialect.parameterType}& ${name(input)}`),
    ...outputs.map((output) => `${dialect.parameterType}& ${name(output)}`),
  ];
  const expect = (tensor: DistributedTensor): string =>
    call(
      'ew::expect',
      'grid',
      name(tensor),
      stringLiteral(tensor.name),
      braces(tensor.shape),
      dialect.distribution(tensor),
    );
  return [
    '// Collective over the grid. The caller allocates the outputs, which are overwritten.',
    `EGGWRIGHT_RUNS_ONCE void ${callee}(`,
    `${parameters.map((parameter) => `    ${parameter}`).join(',\n')}) {`,
    ...indent([
      call('ew::expect', 'grid', braces(grid)),
      ...[...inputs, ...outputs].map(expect),
      ...dialect.guards(program),
      ...printSteps(program, dialect, name),
    ]),
    '}',
  ];
}

function printSteps(
  { outputs, steps }: DistributedProgram,
  dialect: Dialect,
  name: Namer,
): string[] {
  const declared = new Set(outputs);
  const live = new Set(outputs);
  const storageFor = (tensor: DistributedTensor): string => {
    live.add(tensor);
    if (declared.has(tensor)) return dialect.reallocate(tensor, name);
    declared.add(tensor);
    const layout = [braces(tensor.shape), dialect.distribution(tensor)];
    if (!hasNaturalOrder(tensor)) layout.push(braces(tensor.order));
    // Braces, because a name before a parenthesis could be a macro's.
    return `${dialect.temporaryType} ${name(tensor)}${braces(['grid', ...layout])};`;
  };

  return steps.flatMap((step) => {
    const target = writtenTensor(step);
    const allocates = (isMove(step) || step.op === 'allocate') && !live.has(target);
    const storage = allocates ? [storageFor(target)] : [];
    for (const tensor of step.frees) live.delete(tensor);
    return [
      '',
      comment(`${step.equation}  (cost ${costText(step.cost)})`),
      ...storage,
      ...dialect.statements(step, name),
      ...step.frees.map((tensor) => dialect.free(tensor, name)),
    ];
  });
}

function printDriver(
  { grid, inputs, outputs }: DistributedProgram,
  dialect: Dialect,
  callee: string,
): string[] {
  const table = (tensors: readonly DistributedTensor[]): string[] => [
    '{',
    ...indent(
      tensors.map(({ name, shape, distribution }) => {
        const names = [name, `${fileStem(name)}.npy`].map(stringLiteral);
        return `${braces([...names, braces(shape), braces(distribution.map(braces))])},`;
      }),
    ),
    '},',
  ];
  const tensors = [...inputs, ...outputs].map((_, position) => `*tensors[${position}]`);
  const unused = tensors.length === 0 ? '' : ' tensors';
  return [
    'EGGWRIGHT_RUNS_ONCE int main(int argc, char** argv) {',
    ...indent([
      'const eggwright::Signature signature{',
      ...indent([`${braces(grid)},`, ...table(inputs), ...table(outputs)]),
      '};',
      `const auto plan = [](const auto& grid, const auto*${unused}) {`,
      ...indent([call(`plans::${callee}`, 'grid', ...tensors)]),
      '};',
      `return eggwright::drive<eggwright::${dialect.runtime}>(argc, argv, signature, plan);`,
    ]),
    '}',
  ];
}
