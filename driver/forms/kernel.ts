// A loop program with one entry and fixed shapes, whose calls are checked.
import { checkParameters } from '../../emit/arrays/checks.js';
import type { CompiledKernel, Kernel } from '../../emit/kernel.js';
import { CHECK, printChecked, printType, printZeros } from '../../emit/loops/exports.js';
import { comment } from '../../emit/text.js';
import { InputError } from '../../src/errors.js';
import type { Form } from '../specializer.js';
import { callable } from './callable.js';
import { type Loops, loops, loopsOf } from './loops.js';

/** The form of a `Kernel`. It runs on every target that takes loops, and is tuned on made-up arrays. */
export const kernels: Form<Kernel, CompiledKernel> = {
  takes: loops.takes,
  async print(kernel, target, name) {
    const { program, parameters } = checked(kernel);
    (await import('../../emit/loops/validate.js')).validateLoops(program);
    const [entry] = program.entries;
    const title = name || entry.name;
    const named = { ...program, entries: [{ ...entry, name: title }] };
    return loopsOf(target).print(named, title, {
      footer: ([main]) => printExports(parameters, main),
      types: printTypes(parameters),
      roles: [parameters.map(({ role }) => role)],
    });
  },
  async load(lower, target, loading) {
    const withRoles = async (): Promise<Loops> => {
      const kernel = checked(await lower());
      return { ...kernel, roles: [kernel.parameters.map(({ role }) => role)] };
    };
    const loaded = await loops.load(withRoles, target, loading);
    return callable(loaded.parameters ?? [], loaded.target, loaded);
  },
  referee: async (signal) => (await import('./referee.js')).kernelReferee({ signal }),
};

/** The checks of a call protect the code only if they describe it. */
function checked({ program, parameters: given }: Kernel): Kernel {
  const parameters = checkParameters(given);
  const arrays = program.entries[0]?.parameters;
  const agrees = ({ type, role }: Kernel['parameters'][number], n: number): boolean =>
    arrays[n].type === type && !(role === 'input' && arrays[n].writable);
  if (arrays?.length !== parameters.length || !parameters.every(agrees))
    throw new InputError('the parameters of the kernel differ from those of its entry');
  return { program, parameters };
}

/** Makes a module that needs nothing else. Like a compiled kernel, it owns the workspaces. */
function printExports(parameters: Kernel['parameters'], entry: string): string {
  const visible = parameters.filter(({ role }) => role !== 'workspace');
  const arrays = parameters.map((it) =>
    it.role === 'workspace' ? printZeros(it) : printChecked(`$arrays[${visible.indexOf(it)}]`, it),
  );
  return [
    ...CHECK,
    '// Takes a list of arrays, each { shape, data }. One that is written must overlap no other.',
    'export function run($arrays) {',
    `  const $work = ${entry}(`,
    ...arrays.map((array) => `    ${array},`),
    '  );',
    '  while (!$work.next().done);',
    '}',
    '',
  ].join('\n');
}

function printTypes(parameters: Kernel['parameters']): string {
  const visible = parameters.filter(({ role }) => role !== 'workspace');
  return [
    'export function run(arrays: readonly [',
    ...visible.map((it) => `  ${printType(it)}, ${comment(`${it.role}: ${it.name}`)}`),
    ']): void;',
    '',
  ].join('\n');
}
