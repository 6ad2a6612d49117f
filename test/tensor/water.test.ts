// One CCSD iteration on water, against NumPy's intermediates and PySCF's amplitudes and energy.
import { describe, expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, type TensorPlan } from 'eggwright/tensor';
import { hasMpi, hasRote } from '../toolchains.js';
import { expectClose } from './agreement.js';
import { example, expected, shapes, step, water } from './ccsd.js';

async function run(plan: TensorPlan, target: DistributedTarget) {
  const program = await plan.compile(target);
  try {
    return await program.run(water);
  } finally {
    await program.dispose();
  }
}

describe.each(['1', '2x2', '2x3', '2x2x2x2'])('on the grid %s', (grid) => {
  let planned: Promise<TensorPlan> | undefined;
  const plan = () =>
    (planned ??= optimizeTensors(example('ccsd'), {
      grid: grid.split('x').map(Number),
      shapes,
      cost: 'dxter',
      algebra: false,
      // So that the speed of the machine cannot change the plan.
      timeLimit: 600,
    }));
  const iterates = async (target: DistributedTarget) => {
    const E = { shape: [], data: Float64Array.of(expected.energy_after_iteration[1]) };
    expectClose(
      await run(await plan(), target),
      { t_next: step.t_next, T_next: step.T_next, E },
      1e-10,
    );
  };

  test('js', () => iterates('js'));
  test.skipIf(!hasMpi)('mpi', () => iterates('mpi'));
  test.skipIf(!hasRote)('rote', () => iterates('rote'));

  // Update these only with ROTE_DIR set, so that the test above vouches for them.
  test('the ROTE source is the one that passed on the real library', async () => {
    const [source] = await (await plan()).emit('rote', { name: 'ccsd' });
    await expect(source.text).toMatchFileSnapshot(`__snapshots__/ccsd-${grid}.cpp`);
  });
});

test('every term, as an output that later terms also use', async () => {
  const names = ['tau', 'W', 'X', 'U', 'Q', 'P', 'H', 'F', 'G', 'z', 'Z'];
  const text = example('ccsd').replace(/^output .*/m, `output ${names.join(', ')}`);
  const plan = await optimizeTensors(text, { grid: [3, 2], shapes, candidates: 1 });
  expectClose(
    await run(plan, 'js'),
    Object.fromEntries(names.map((name) => [name, step[name]])),
    1e-10,
  );
});
