// The kernels of a vertex program, for a graph that lies in parts on several processes.
import type { GraphBackend, LoadedOperators } from '../../emit/graphs/parts.js';
import type { PartProgram } from '../../emit/graphs/program.js';
import type { Target } from '../../emit/targets/target.js';
import { InputError } from '../../src/errors.js';
import type { Form } from '../specializer.js';

export function graphsOf({ name, graphs: backend }: Target): GraphBackend {
  if (!backend) throw new InputError(`the ${name} target holds no graph in parts`);
  return backend;
}

async function checked(program: PartProgram): Promise<PartProgram> {
  (await import('../../emit/loops/validate.js')).validateLoops(program.loops);
  return program;
}

export const graphParts: Form<PartProgram, LoadedOperators> = {
  takes: (target) => !!target.graphs,
  print: async (program, target, name = 'graph') =>
    graphsOf(target).print(await checked(program), name),
  load: async (lower, target, loading) =>
    graphsOf(target).load(await checked(await lower()), loading),
};
