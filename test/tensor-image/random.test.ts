import { expect, test } from 'vitest';
import { searchMixed } from '../../domains/tensor-image/search.js';
import { optimizeTensors, parseTensors, type TensorPlan } from '../../domains/tensor/index.js';
import { planBy } from '../../domains/tensor/optimize.js';
import { tensorPlan } from '../../domains/tensor/specializer.js';
import { Random } from '../random.js';
import { type Mixed, randomMixed } from './random.js';
import { distance, shapesOf } from './reference.js';

const SEEDS = Number(process.env.MIXED_SEEDS ?? 20);

async function check(plan: TensorPlan, { text, inputs, expected }: Mixed): Promise<void> {
  const program = await plan.compile('js');
  // The second call has no set-up.
  for (const found of [await program.run(inputs), await program.run(inputs)]) {
    expect(Object.keys(found)).toEqual(Object.keys(expected));
    for (const name in expected)
      expect(distance(found[name], expected[name]), `${name} of\n${text}`).toBeLessThan(1e-10);
  }
}

for (let seed = 0; seed < SEEDS; seed++) {
  test(`mixed specification ${seed} equals its plain evaluation`, async () => {
    const mixed = randomMixed(seed);
    const options = { shapes: shapesOf(mixed.inputs), target: 'js' } as const;
    await check(await optimizeTensors(mixed.text, options), mixed);
    await check(await optimizeTensors(mixed.text, { ...options, timeLimit: 0 }), mixed);

    // Images that are priced as far cheaper or dearer than they are lead to the other stages.
    const scale = new Random(seed).pick([1e-6, 1e6]);
    await planBy(async (request) => {
      const { scalar, operation, memory } = request.machine;
      const machine = {
        ...request.machine,
        scalar: scale * scalar,
        operation: scale * operation,
        memory: scale * memory,
      };
      const choices = await searchMixed(parseTensors(mixed.text), options, {
        ...request,
        machine,
        count: 2,
      });
      for (const choice of choices) await check(tensorPlan(choice), mixed);
      return choices;
    }, options);
  });
}
