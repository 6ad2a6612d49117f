// One CCSD iteration on water, against NumPy's intermediates and PySCF's amplitudes and energy.
import { describe, expect, test } from 'vitest';
import type { DistributedTarget } from 'eggwright/emit';
import { optimizeTensors, paretoTensors, type TensorPlan } from 'eggwright/tensor';
import { hasMpi, hasOpenmp, hasRote } from '../toolchains.js';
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

const fronts = new Map<string, Promise<TensorPlan[]>>();
function frontOf(grid: number[]) {
  const options = { grid, shapes, extractor: 'greedy', timeLimit: 600 } as const;
  const front = fronts.get(String(grid)) ?? paretoTensors(example('ccsd'), options);
  fronts.set(String(grid), front);
  return front;
}

const E = { shape: [], data: Float64Array.of(expected.energy_after_iteration[1]) };
const next = { t_next: step.t_next, T_next: step.T_next, E };

describe.each(['1', '2x2', '2x3', '2x2x2x2'])('on the grid %s', (grid) => {
  let planned: Promise<TensorPlan> | undefined;
  const plan = () =>
    (planned ??= optimizeTensors(example('ccsd').replace(/^constant .*/m, ''), {
      grid: grid.split('x').map(Number),
      shapes,
      cost: 'dxter',
      algebra: false,
      // So that the speed of the machine cannot change the plan.
      timeLimit: 600,
    }));
  const iterates = async (target: DistributedTarget) =>
    expectClose(await run(await plan(), target), next, 1e-10);

  test('js', () => iterates('js'));
  test.skipIf(!hasMpi)('mpi', () => iterates('mpi'));
  test.skipIf(!hasRote)('rote', () => iterates('rote'));

  // Update these only with ROTE_DIR set, so that the test above vouches for them.
  test('the ROTE source is the one that passed on the real library', async () => {
    const [source] = await (await plan()).emit('rote', { name: 'ccsd' });
    await expect(source.text).toMatchFileSnapshot(`__snapshots__/ccsd-${grid}.cpp`);
  });
});

describe.each<[DistributedTarget, number[], boolean]>([
  ['js', [2], true],
  ['openmp', [1], hasOpenmp],
  ['mpi', [2], hasMpi],
  ['rote', [2], hasRote],
])('with algebra and constants on %s', (target, grid, isInstalled) => {
  test.skipIf(!isInstalled).each(['cheapest', 'leanest'])('the %s plan', async (which) => {
    const front = await frontOf(grid);
    const plan = front.at(which === 'cheapest' ? 0 : -1)!;
    expect(front.at(-1)!.peakMemory).toBeLessThan(0.8 * front[0].peakMemory);
    const program = await plan.compile(target);
    try {
      const first = await program.run({ ...water, t: step.t_next });
      expect(first.E.data[0]).not.toBeCloseTo(E.data[0], 8);
      expectClose(await program.run({ t: water.t, T: water.T }), next, 1e-10);
      if (target === 'rote') return;
      expect(program.peakMemory).toBeLessThanOrEqual(plan.peakMemory);
      expect(program.peakMemory! / plan.peakMemory).toBeGreaterThan(0.9);
    } finally {
      await program.dispose();
    }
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
