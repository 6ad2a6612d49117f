// What a pass writes at a point. All loads come before the first store, which may overwrite what an
// output held, so stores are gathered and then made.
import { comparisonsOf } from '../../../emit/loops/builder/values.js';
import { type Cell, code, type Condition, type Value } from '../../../emit/loops/index.js';
import { addressOf, isInBox, type Point } from './points.js';
import type { Store } from './rounds.js';
import type { Translator } from './translate.js';

export type Write = readonly [cell: Cell, value: Value, when?: Condition];

export function resultsAt(translator: Translator, stores: readonly Store[], point: Point): Write[] {
  const { shape } = translator.memory.pipeline;
  return stores.flatMap(({ node, array, box }): Write[] => {
    const when = !box || isInBox(point, shape, box);
    if (!comparisonsOf(when)) return [];
    return [[array.at(addressOf(point, shape)), translator.value(node, point), when]];
  });
}

export function commit(writes: readonly Write[]): void {
  for (const [cell, value, when = true] of writes) code.if(when, () => cell.set(value));
}
