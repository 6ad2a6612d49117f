// The `mpi` target: calls to the collectives of eggwright_mpi.hpp.
import { match, P } from 'ts-pattern';
import { boundaryElements, messageElements, peakElements } from '../demands.js';
import { groupModes } from '../layout.js';
import type { DistributedProgram, Grid, Operation } from '../program.js';
import type { Dialect } from './dialect.js';
import { call, printContraction, printElementwise, update } from './local-steps.js';
import { braces } from '../../text.js';

/** Room for gaps between temporaries, which spares moving them. It is paid for only if touched. */
const SPARE_SHARE = 0.5;

function storageElements(program: DistributedProgram): number {
  const boundary = boundaryElements(program);
  const needed = peakElements(program) - boundary;
  const allowed = (program.memoryLimit ?? Infinity) - boundary;
  return Math.floor(Math.max(needed, Math.min(allowed, needed * (1 + SPARE_SHARE))));
}

const buffer = (grid: Grid, collective: Operation): string =>
  `ew::Buffer(storage, ${messageElements(grid, collective)})`;

export const mpi: Dialect = {
  library: 'MPI and a BLAS',
  buildFlags: '-lopenblas',
  headers: ['eggwright_mpi.hpp', 'eggwright_tensor.hpp', 'eggwright_storage.hpp'],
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
  statements: (operation, name, grid) =>
    match(operation)
      .with({ op: P.union('allGather', 'allToAll') }, (move) => [
        call(
          `ew::${move.op}`,
          name(move.target),
          name(move.source),
          braces(groupModes(move)),
          buffer(grid, move),
        ),
      ])
      .with({ op: 'permutation' }, (move) => [
        call('ew::permutation', name(move.target), name(move.source), buffer(grid, move)),
      ])
      .with({ op: P.union('localRedistribute', 'transpose') }, ({ source, target }) => [
        call('ew::copyLocal', name(target), name(source)),
      ])
      .with({ op: P.union('reduceScatter', 'allReduce') }, (sum) => [
        call(
          `ew::${sum.op}`,
          name(sum.target),
          update(sum.accumulate),
          name(sum.source),
          braces(groupModes(sum)),
          buffer(grid, sum),
        ),
      ])
      .with({ op: 'contract' }, (contraction) => [printContraction(contraction, name, grid)])
      .with({ op: 'elementwise' }, (elementwise) => [printElementwise(elementwise, name)])
      .with({ op: 'allocate' }, () => [])
      .exhaustive(),
};
