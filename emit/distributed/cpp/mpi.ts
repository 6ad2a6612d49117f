// The `mpi` target: calls to the collectives of eggwright_mpi.hpp.
import { braces } from '../../text.js';
import { boundaryElements, messageElements, peakElements } from '../demands.js';
import { groupModes, isCollective } from '../layout.js';
import type { DistributedProgram } from '../program.js';
import type { Dialect } from './dialect.js';
import { call, update } from './local-steps.js';

/** Room for gaps between temporaries, which spares moving them. It is paid for only if touched. */
const SPARE_SHARE = 0.5;

function storageElements(program: DistributedProgram): number {
  const boundary = boundaryElements(program);
  const needed = peakElements(program) - boundary;
  const allowed = (program.memoryLimit ?? Infinity) - boundary;
  return Math.floor(Math.max(needed, Math.min(allowed, needed * (1 + SPARE_SHARE))));
}

export const mpi: Dialect = {
  library: 'MPI and a BLAS',
  buildFlags: '-lopenblas',
  header: 'eggwright_mpi.hpp',
  gridType: 'ew::Grid',
  parameterType: 'ew::Tensor',
  temporaryType: 'ew::Tensor',
  temporaryContext: ['storage', 'grid'],
  runtime: 'MpiRuntime',
  members: (program) => [`ew::Storage storage{${storageElements(program)}};`],
  distribution: ({ distribution }) => braces(distribution.map(braces)),
  guards: () => [],
  reallocate: (tensor, name) => `${name(tensor)}.allocate();`,
  free: (tensor, name) => `${name(tensor)}.release();`,
  transfer(step, name, grid) {
    const [source, target] = [step.source, step.target].map(name);
    if (!isCollective(step)) return call('ew::copyLocal', target, source);
    return call(
      `ew::${step.op}`,
      target,
      ...('accumulate' in step ? [update(step.accumulate)] : []),
      source,
      ...(step.op === 'permutation' ? [] : [braces(groupModes(step))]),
      `ew::Buffer(storage, ${messageElements(grid, step)})`,
    );
  },
};
