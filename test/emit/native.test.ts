import { afterEach, describe, expect, it, vi } from 'vitest';
import { compileDistributed } from '../../emit/distributed/index.js';
import { hasMpi, hasRote } from '../toolchains.js';
import { withAwkwardNames } from './examples.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs, randomProgram } from './random-programs.js';

/** RANDOM_ROUNDS=20 makes this a long run on many grids. A round is eight pieces. */
const rounds = Number(process.env.RANDOM_ROUNDS ?? 0);
const GRIDS =
  rounds > 0
    ? [[1], [3], [2, 2], [2, 3], [2, 1, 3], [2, 3, 2], [4, 2, 2], [2, 2, 2, 2]]
    : [[2, 3, 2]];

afterEach(() => vi.unstubAllEnvs());

for (const [target, installed] of [
  ['mpi', hasMpi],
  ['rote', hasRote],
] as const) {
  describe.skipIf(!installed)(`the ${target} target`, () => {
    it.each(GRIDS.map((grid, seed) => ({ grid, seed })))(
      'compiles without warnings, and agrees with plain loops twice, on $grid',
      async ({ grid, seed }) => {
        vi.stubEnv('CXXFLAGS', '-Wall -Wextra -Werror');
        const program = withAwkwardNames(randomProgram(grid, seed, rounds || 8));
        const compiled = await compileDistributed(program, target);
        try {
          expect(compiled.target).toBe(target);
          for (const inputs of [randomInputs(program, 1), randomInputs(program, 2)])
            expectPlainLoops(program, inputs, await compiled.run(inputs));
        } finally {
          await compiled.dispose();
        }
      },
    );
  });
}
