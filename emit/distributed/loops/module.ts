// What makes a lowered program a JavaScript module that needs nothing else.
import type { ElementType } from '../../loops/program.js';
import { product } from '../layout.js';
import { jsLiteral } from '../../text.js';
import type { DistributedProgram, DistributedTensor } from '../program.js';
import type { Lowered } from './lower.js';

export function printLoopExports(
  { inputs, outputs, constants = [] }: DistributedProgram,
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
  return [
    `// Takes and gives an object of arrays, each { shape, data: ${array} }.`,
    'export async function run($inputs) {',
    '  const $check = (name, shape, length) => {',
    '    const array = $inputs[name];',
    '    const strides = array?.stride ?? array?.strides;',
    '    if (strides && array.shape.reduceRight((step, side, n) => (side > 1 && strides[n] !== step ? NaN : step * side), 1) !== length)',
    '      throw new TypeError(`the array ${name} is a view that is not in C order`);',
    `    if (array?.data instanceof ${array} && array.data.length === length && \`\${array.shape}\` === shape) return;`,
    `    throw new TypeError(\`the array \${name} must be { shape: [\${shape}], data: ${array} }\`);`,
    '  };',
    ...inputs.map(
      (input) => `  $check(${key(input)}, "${input.shape.join()}", ${product(input.shape)});`,
    ),
    `  const $workspace = new ${array}(${workspaceLength});`,
    '  const $outputs = {',
    ...outputs.map(
      (output) =>
        `    [${key(output)}]: { shape: [${output.shape.join(', ')}], data: new ${array}(${product(output.shape)}) },`,
    ),
    '  };',
    ...entries.slice(1).map((entry) => finish(entry, fixed.map(data('$inputs')))),
    finish(entries[0], [...inputs.map(data('$inputs')), ...outputs.map(data('$outputs'))]),
    '  return $outputs;',
    '}',
    '',
  ].join('\n');
}
