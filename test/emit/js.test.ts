import { describe, it } from 'vitest';
import { compileDistributed } from '../../emit/distributed/index.js';
import { expectPlainLoops } from './plain-loops.js';
import { randomInputs, randomProgram } from './random-programs.js';

const GRIDS = [[1], [3], [2, 2], [2, 3], [2, 1, 3], [2, 3, 2], [4, 2, 2], [2, 2, 2, 2]];

describe('the js target', () => {
  it.each(GRIDS.map((grid) => ({ grid })))('agrees with plain loops on $grid', async ({ grid }) => {
    for (let seed = 0; seed < 30; seed++) {
      const program = randomProgram(grid, seed, 1);
      const inputs = randomInputs(program, seed);
      const compiled = await compileDistributed(program, 'js');
      expectPlainLoops(program, inputs, await compiled.run(inputs));
    }
  });
});
