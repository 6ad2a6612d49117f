// The loops that a plan for one process is offered with no memory limit: those that keep its large
// intermediates in a cache.
import { product, sizeOf } from '../../../emit/distributed/layout.js';
import type { Blocking } from '../algebra/blocks/cones.js';
import type { Times } from '../../../emit/profile/profile.js';
import type { Toll } from '../cost.js';
import { type Equations, operandsIn } from '../equations.js';

/** In elements. The first lies in a second-level cache, and the second gives the BLAS larger products. */
const BLOCKS = [2 ** 16, 2 ** 18];
const CACHED = 2 ** 19;

/** Nothing, if every intermediate fits a cache, or is small beside what a call must stream anyway. */
export function cacheBlocking(
  { inputs, equations, outputs }: Equations,
  lanes: number,
): Blocking | undefined {
  const given = equations.filter(({ name }) => outputs.includes(name));
  const streamed = [
    ...inputs.map(({ shape }) => product(shape)),
    ...given.map(({ sum, extents }) => sizeOf(extents, sum.indices)),
  ];
  const heavy = streamed.reduce((most, size) => Math.max(most, size / 2), CACHED);
  const hasHeavy = equations.some(({ name, sum, extents }) =>
    [...operandsIn(sum)].some(
      (it) =>
        it.kind !== 'reference' &&
        !(it === sum && outputs.includes(name)) &&
        sizeOf(extents, it.indices) > heavy,
    ),
  );
  return hasHeavy
    ? { heavy, sizes: BLOCKS, lanes, counts: [], origins: new Set(), unit: 1 }
    : undefined;
}

/** The first call waits this many times `memory` for each element of storage that it touches. */
const FIRST_TOUCH = 4;

/** Where blocks cost about the same, the plan that holds no heavy temporary is the better one. */
export const tollOn =
  ({ heavy, lanes }: Blocking, { memory }: Times): Toll =>
  (size) =>
    size > heavy ? (FIRST_TOUCH * memory * size) / lanes : 0;
