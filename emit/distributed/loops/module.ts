// What makes a lowered program a JavaScript module that needs nothing else.
import { breachOf } from '../../arrays/symmetry.js';
import { CHECK, printChecked, printType, printZeros } from '../../loops/exports.js';
import type { ElementType } from '../../loops/program.js';
import { jsLiteral } from '../../text.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import type { Lowered } from './lower.js';

const checkSymmetry = (): string[] => [
  `const $breachOf = ${String(breachOf)};`,
  '',
  'function $checkSymmetry(name, array, symmetries) {',
  '  const breach = $breachOf(name, array, symmetries);',
  '  if (breach) throw new Error(breach);',
  '}',
  '',
];

export function printLoopExports(
  { inputs, outputs, constants = [], symmetries }: DistributedProgram,
  { workspaceLength }: Lowered,
  type: ElementType,
  entries: readonly string[],
): string {
  const array = type === 'f32' ? 'Float32Array' : 'Float64Array';
  const key = ({ name }: DistributedTensor): string => jsLiteral(name);
  const data = (owner: string) => (tensor: DistributedTensor) => `${owner}[${key(tensor)}].data`;
  const finish = (entry: string, arrays: readonly string[]): string =>
    `  for (const _ of ${entry}(${[...arrays, '$workspace'].join(', ')}));`;
  const fixed = inputs.filter((input) => constants.includes(input));
  const checks = inputs.flatMap((input, n) =>
    symmetries?.[n].length
      ? `  $checkSymmetry(${key(input)}, $inputs[${key(input)}], ${JSON.stringify(symmetries[n])});`
      : [],
  );
  return [
    ...CHECK,
    ...(checks.length > 0 ? checkSymmetry() : []),
    `// Takes and gives an object of arrays, each { shape, data: ${array} }.`,
    'export async function run($inputs) {',
    ...inputs.map((input) => `  ${printChecked(`$inputs[${key(input)}]`, { ...input, type })};`),
    ...checks,
    `  const $workspace = ${printZeros({ type, shape: [workspaceLength] })};`,
    '  const $outputs = {',
    ...outputs.map(
      (it) =>
        `    [${key(it)}]: { shape: [${it.shape.join(', ')}], data: ${printZeros({ ...it, type })} },`,
    ),
    '  };',
    ...entries.slice(1).map((entry) => finish(entry, fixed.map(data('$inputs')))),
    finish(entries[0], [...inputs.map(data('$inputs')), ...outputs.map(data('$outputs'))]),
    '  return $outputs;',
    '}',
    '',
  ].join('\n');
}

export function printLoopTypes({ inputs, outputs }: DistributedProgram, type: ElementType): string {
  const fields = (tensors: readonly DistributedTensor[]): string[] =>
    tensors.map(({ name, shape }) => `  ${jsLiteral(name)}: ${printType({ type, shape })};`);
  return [
    ...['export interface Inputs {', ...fields(inputs), '}', ''],
    ...['export interface Outputs {', ...fields(outputs), '}', ''],
    'export function run(inputs: Inputs): Promise<Outputs>;',
    '',
  ].join('\n');
}
