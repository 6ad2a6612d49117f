import type { TensorOptions } from 'eggwright/tensor';
import type { CostModel } from '../../domains/tensor/cost.js';
import { leanest } from '../../domains/tensor/memory/reorder.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import { choiceOf } from '../../domains/tensor/plan.js';
import { tensorPlan } from '../../domains/tensor/specializer.js';
import { type Found, search } from '../../domains/tensor/search.js';
import { Deadline } from '../../src/extract/deadline.js';
import { Random } from './random.js';

/** Latency rules the cheapest plans for tiny arrays. Arbitrary prices bring out all the others. */
export async function underArbitraryPrices(
  text: string,
  options: TensorOptions,
  seed: number,
  blocks = true,
) {
  const price = (what: string) => {
    const hash = [...what].reduce(
      (sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 2654435761),
      seed,
    );
    return 10 ** (3 * ((hash >>> 8) / 2 ** 24));
  };
  const random = new Random(seed);
  // Loops within loops have more steps, so they win only where all else is dear.
  const outer = seed % 4 === 1 ? 1e5 : 1;
  const model: CostModel = {
    transfer: (op, processes) => ({
      fixed: price(op + processes),
      perElement: price(op) / 10,
      perSource: price(`from ${op}`) / 100,
    }),
    kernel:
      ({ id, loop }, inPlace) =>
      () =>
        price(`kernel ${id} ${inPlace}`) * (loop?.parent ? 0.1 : (loop ? 0.1 : 100) * outer),
    allocation: price('allocation') / 10,
    ...(random.chance(0.5) && {
      products: (products) => 10 * price(JSON.stringify(products)),
      reordering: (_, stored, read) => (String(stored) === String(read) ? 0 : price(`${stored}`)),
    }),
  };
  const extractor = random.pick(['tree', 'greedy'] as const);
  const { task, settings } = readOptions(
    text,
    { extractor, candidates: 2, ...options },
    await requestFor(options),
  );
  const origins = new Set(
    Array.from({ length: 40 }, (_, origin) => origin).filter(() => random.chance(0.3)),
  );
  const [unit, heavy] = [random.pick([1, 2]), seed % 2 ? 4 : Infinity];
  const cached = seed % 4 === 3 && task.grid.every((side) => side === 1);
  const own = { origins, counts: [2, 3], sizes: [], lanes: 1, heavy, unit };
  const blocking = !blocks
    ? undefined
    : { ...own, ...(cached && { counts: [], sizes: [1, 48], lanes: 2 }) };
  const [found] = (await search(
    { ...task, model, blocking },
    settings,
    new Deadline(Infinity),
  )) as Found[];
  const program = random.chance(0.5) ? leanest(found.program, () => true) : found.program;
  return tensorPlan(choiceOf(program, found));
}
