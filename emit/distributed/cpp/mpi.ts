// The `mpi` target: calls to the collectives of eggwright_mpi.hpp.
import { match, P } from 'ts-pattern';
import { groupModes } from '../layout.js';
import type { Dialect } from './dialect.js';
import { call, printContraction, printElementwise, update } from './local-steps.js';
import { braces } from './text.js';

export const mpi: Dialect = {
  library: 'MPI and a BLAS',
  buildFlags: '-lopenblas',
  headers: ['eggwright_mpi.hpp', 'eggwright_tensor.hpp'],
  gridType: 'ew::Grid',
  parameterType: 'ew::Tensor',
  temporaryType: 'ew::Tensor',
  runtime: 'MpiRuntime',
  distribution: ({ distribution }) => braces(distribution.map(braces)),
  guards: () => [],
  reallocate: (tensor, name) => `${name(tensor)}.allocate();`,
  free: (tensor, name) => `${name(tensor)}.release();`,
  statements: (operation, name) =>
    match(operation)
      .with({ op: P.union('allGather', 'allToAll') }, (move) => [
        call(`ew::${move.op}`, name(move.target), name(move.source), braces(groupModes(move))),
      ])
      .with({ op: 'permutation' }, ({ source, target }) => [
        call('ew::permutation', name(target), name(source)),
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
        ),
      ])
      .with({ op: 'contract' }, (contraction) => [printContraction(contraction, name)])
      .with({ op: 'elementwise' }, (elementwise) => [printElementwise(elementwise, name)])
      .with({ op: 'allocate' }, () => [])
      .exhaustive(),
};
