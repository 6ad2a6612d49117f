import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { peakElements } from '../../emit/distributed/demands.js';
import { compileDistributed } from '../forms.js';
import type { DistributedProgram } from '../../emit/distributed/program.js';
import { hasMpi, hasRote } from '../toolchains.js';
import { expectConstantsKept } from './calls.js';
import { longMessages, withAwkwardNames } from './examples.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomContractions, randomInputs, randomProgram } from './random-programs.js';

/** RANDOM_ROUNDS=20 makes this a long run on many grids. A round is nine pieces. */
const rounds = Number(process.env.RANDOM_ROUNDS ?? 0);
const GRIDS =
  rounds > 0
    ? [[1], [3], [2, 2], [2, 3], [2, 1, 3], [2, 3, 2], [4, 2, 2], [2, 2, 2, 2]]
    : [[2, 3, 2]];

afterEach(() => vi.unstubAllEnvs());

/** A limit with nothing to spare makes the `mpi` runtime move its temporaries together. */
async function compile(program: DistributedProgram, target: 'mpi' | 'rote') {
  vi.stubEnv('CXXFLAGS', '-Wall -Wextra -Werror');
  const compiled = await compileDistributed(
    { ...program, memoryLimit: peakElements(program) },
    target,
  );
  onTestFinished(() => compiled.dispose());
  expect(compiled.target).toBe(target);
  return compiled;
}

for (const [target, installed] of [
  ['mpi', hasMpi],
  ['rote', hasRote],
] as const) {
  describe.skipIf(!installed)(`the ${target} target`, () => {
    it.each(GRIDS.map((grid, seed) => ({ grid, seed })))(
      'compiles without warnings, and agrees with plain loops call after call, on $grid',
      async ({ grid, seed }) => {
        // Every other grid has extents of 0.
        const extents = seed % 2 === 0 ? undefined : [0, 1, 2, 3, 5, 8, 13, 21, 40];
        const program = withAwkwardNames(randomProgram(grid, seed, rounds || 7, extents));
        const compiled = await compile(program, target);
        await expectConstantsKept(program, compiled);
        expect(compiled.peakMemory).toBe(target === 'mpi' ? peakElements(program) : undefined);
      },
    );
  });
}

describe.skipIf(!hasMpi)('the mpi target', () => {
  it('sends long messages in rounds, and multiplies strided matrices on uneven blocks', async () => {
    // One program, since a compile takes longer than either part.
    const [first, second] = [longMessages(), randomContractions([2, 2], 1, 30)];
    const program = {
      ...second,
      inputs: [...first.inputs, ...second.inputs],
      outputs: [...first.outputs, ...second.outputs],
      steps: [...second.steps, ...first.steps],
    };
    const [compiled, inputs] = [await compile(program, 'mpi'), randomInputs(program)];
    expectPlainLoops(program, inputs, await compiled.run(inputs));
    expect(compiled.peakMemory).toBe(peakElements(program));
  });
});
