// A kernel as source files for a user's own build.
import type { SourceFile } from '../distributed/compiled.js';
import { fileStem, jsLiteral } from '../text.js';
import { printJavaScript } from '../loops/js.js';
import { checkTarget, printLoops } from '../loops/targets.js';
import { ARRAY_TYPES, lengthOf } from './checks.js';
import type { Kernel, LoopTarget } from './kernel.js';

/**
 * The source, and then the headers that must lie beside it.
 * @param options.name Names the main file and the function.
 */
export async function emitKernel(
  kernel: Kernel,
  target: LoopTarget,
  { name }: { readonly name?: string } = {},
): Promise<SourceFile[]> {
  checkTarget(target);
  const [entry] = kernel.program.entries;
  const title = name || entry.name;
  const program = { ...kernel.program, entries: [{ ...entry, name: title }] };
  if (target !== 'js') return (await printLoops(program, target, title)).files;
  return [{ name: `${fileStem(title)}.mjs`, text: printModule({ ...kernel, program }) }];
}

/** A module that needs nothing else. Like a compiled kernel, it owns the workspaces. */
function printModule({ program, parameters }: Kernel): string {
  const { text, entries } = printJavaScript(program);
  const visible = parameters.filter(({ role }) => role !== 'workspace');
  const arrays = parameters.map((parameter) => {
    const { name, type, shape, role } = parameter;
    const [array, length] = [`globalThis.${ARRAY_TYPES[type].name}`, lengthOf(shape)];
    if (role === 'workspace') return `    new ${array}(${length}),`;
    const facts = [jsLiteral(name), array, `"${shape.join()}"`, length];
    return `    $check($arrays[${visible.indexOf(parameter)}], ${facts.join(', ')}),`;
  });
  return [
    text,
    '// Takes a list of arrays, each { shape, data }. One that is written must overlap no other.',
    'export function run($arrays) {',
    '  const $check = (array, name, type, shape, length) => {',
    '    const isBytes = type.BYTES_PER_ELEMENT === 1 && array?.data instanceof globalThis.Uint8ClampedArray;',
    '    const hasType = isBytes || array?.data instanceof type;',
    '    if (hasType && array.data.length === length && `${array.shape}` === shape) return array.data;',
    '    throw new TypeError(`the array ${name} must be { shape: [${shape}], data: ${type.name} }`);',
    '  };',
    `  const $work = ${entries[0]}(`,
    ...arrays,
    '  );',
    '  while (!$work.next().done);',
    '}',
    '',
  ].join('\n');
}
