// A loop program with several entries, or with arrays of any length. Nothing checks its calls: the
// domain answers for every type, length and stored index.
import type { LoadedLoops } from '../../emit/loops/load.js';
import type { LoopProgram } from '../../emit/loops/program.js';
import type { KernelParameter } from '../../emit/kernel.js';
import type { LoopTarget } from '../../emit/targets/index.js';
import type { LoopBackend, Roles, Target } from '../../emit/targets/target.js';
import { InputError } from '../../src/errors.js';
import { Recent, stored, toText } from '../cache.js';
import type { Form, Loading } from '../specializer.js';
import { isLack } from '../targets.js';

export interface Loops {
  readonly program: LoopProgram;
  readonly roles?: Roles;
  /** Those of a kernel, which come back with the loaded code. */
  readonly parameters?: readonly KernelParameter[];
}

export interface CompiledLoops extends LoadedLoops, Pick<Loops, 'parameters'> {
  readonly target: LoopTarget;
  /** The names of the arrays of each entry. */
  readonly arrays: readonly (readonly string[])[];
}

export function loopsOf({ name, loops: backend }: Target): LoopBackend {
  if (!backend) throw new InputError(`the ${name} target takes no loop programs`);
  return backend;
}

/** With the failures that have led to a fall-back, since finding one out can take a compile. */
const loaded = new Recent<CompiledLoops | Error>(256);

async function load(
  lower: () => Promise<Loops>,
  target: Target,
  { signal, key, mayFallBack }: Loading,
): Promise<CompiledLoops> {
  const backend = loopsOf(target);
  async function prepare(): Promise<
    Pick<CompiledLoops, 'arrays' | 'parameters'> & { source: unknown }
  > {
    const { program, roles, parameters } = await lower();
    (await import('../../emit/loops/validate.js')).validateLoops(program);
    const arrays = program.entries.map((entry) => entry.parameters.map(({ name }) => name));
    return { parameters, arrays, source: await backend.prepare(program, roles) };
  }
  const text = key === undefined ? undefined : toText(['code', key, target.name]);
  const here = text && text + (backend.setting?.() ?? '');
  const known = here && loaded.get(here);
  if (known && !(known instanceof Error)) return known;
  if (known && mayFallBack) throw known;
  try {
    const { source, ...facts } = await (text ? stored(text, prepare) : prepare());
    const code = {
      ...(await backend.load(source, signal)),
      ...facts,
      target: target.name as LoopTarget,
    };
    if (here) loaded.set(here, code);
    return code;
  } catch (error) {
    if (here && mayFallBack && isLack(error)) loaded.set(here, error);
    throw error;
  }
}

export const loops: Form<Loops, CompiledLoops> = {
  takes: (target) => !!target.loops,
  print: ({ program, roles }, target, name = program.entries[0].name) =>
    loopsOf(target).print(program, name, {
      roles,
      footer: (entries) =>
        `// Generators, to be run to their end.\nexport { ${entries.join(', ')} };\n`,
    }),
  load,
};

export const cpuLoops: typeof loops = {
  ...loops,
  takes: (target) => loops.takes(target) && target.traits.device === 'cpu',
};
