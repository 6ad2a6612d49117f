// A census from the program alone: the work of each body is worked out from its loops.
import type { Census } from '../../../emit/tasks/census.js';
import { Tally } from '../../../emit/tasks/js/census.js';
import type { Layout } from '../../../emit/tasks/layout.js';
import type { TaskGraph } from '../graph.js';
import { Rehearsal } from './rehearsal.js';

const SAMPLES = 20_000;
const MOST_WALKS = 4096;

export function estimateCensus({ program, typical }: TaskGraph, layout: Layout): Census {
  const rehearsal = new Rehearsal({ program, layout, typical, samples: SAMPLES }, MOST_WALKS);
  const tally = new Tally(rehearsal);
  for (const { walk, regions } of rehearsal.parts()) {
    tally.begin();
    tally.flops[0] = Math.round(walk.flops);
    // A view in a loop is many blocks, and the walk has counted them together.
    const counters = new Map(regions.map(([view, region]) => [view, tally.watch(region)]));
    for (const [{ elements }, counts] of counters) {
      const { loads = 0, stores = 0 } = walk.accesses.get(elements) ?? {};
      counts.set([Math.round(loads), Math.round(stores)]);
    }
    tally.settle(walk.guesses > 0);
  }
  return tally.census();
}
