// From sweeps to stages: the calls of kernels, and the copies, that do what the function does.
// Spare arrays are numbered after those of the call.
import {
  after,
  arraysIn,
  findRuns,
  hazards,
  isOverwritten,
  keptBorder,
  MOST_JOINED,
  type State,
  storeOf,
} from './fuse.js';
import { type Bound, buildPipeline, type Vocabulary } from './pipelines.js';
import type { Sweep } from './semantics.js';

export type Stage = Bound | { readonly kind: 'copy'; readonly from: number; readonly to: number };

export interface Phase {
  readonly stages: readonly Stage[];
  readonly repeat: number;
}

/** With fewer periods, there is nothing to block in time once the last is set apart. */
const FEWEST_PERIODS = 3;

export const phasesFor = (vocabulary: Vocabulary, sweeps: readonly Sweep[]): Phase[] =>
  findRuns(sweeps).map(({ sweeps: period, repeat }) => {
    const stages = repeat >= FEWEST_PERIODS && timeSteps(vocabulary, period, repeat);
    return stages ? { stages, repeat: 1 } : { stages: inTurn(vocabulary, period), repeat };
  });

const isNarrow = ({ storages, terms }: Vocabulary, array: number): boolean =>
  storages[array].type !== terms.precision;

/**
 * @param moved Arrays whose values are in their spares until a sweep overwrites them, each with the
 * depth of the border that is still right in the array itself.
 */
function inTurn(
  vocabulary: Vocabulary,
  sweeps: readonly Sweep[],
  moved = new Map<number, number>(),
): Stage[] {
  const { terms, storages } = vocabulary;
  const spare = (array: number): number => storages.length + array;
  const stages: Stage[] = [];
  for (let next = 0; next < sweeps.length;) {
    const { shape } = sweeps[next].region;
    const last = Math.min(next + MOST_JOINED, sweeps.length);
    let state = after(terms, new Map(), sweeps[next++]);
    for (; next < last && sweeps[next].region.shape.join() === shape.join(); next++) {
      const joined = after(terms, state, sweeps[next]);
      // A value that goes through a narrow array is rounded for nothing, but in registers it is not.
      const read = [...arraysIn([...sweeps[next].writes.values()])];
      const roundsMore = read.some((array) => state.has(array) && isNarrow(vocabulary, array));
      if (roundsMore || hazards(joined).size > 0) break;
      state = joined;
    }
    for (const array of hazards(state))
      if (!moved.has(array)) {
        stages.push({ kind: 'copy', from: array, to: spare(array) });
        moved.set(array, Infinity);
      }
    const stores = [...state].map(([array, term]) => ({
      array,
      target: array,
      ...storeOf(array, term, moved.get(array)),
    }));
    const sourceOf = (array: number): number => (moved.has(array) ? spare(array) : array);
    stages.push(buildPipeline(vocabulary, shape, stores, sourceOf));
    for (const array of state.keys()) moved.delete(array);
  }
  return stages;
}

/**
 * All periods but the last are one pipeline with `steps`, which ends in spares. The last starts
 * from those and writes the grids themselves, so each ends as after the plain call.
 */
function timeSteps(
  vocabulary: Vocabulary,
  period: readonly Sweep[],
  repeat: number,
): Stage[] | undefined {
  const { terms, storages } = vocabulary;
  const spare = (array: number): number => storages.length + array;
  const { shape } = period[0].region;
  if (period.some(({ region }) => region.shape.join() !== shape.join())) return undefined;
  const state = period.reduce<State>((before, sweep) => after(terms, before, sweep), new Map());
  if ([...state.keys()].some((array) => isNarrow(vocabulary, array))) return undefined;
  const read = arraysIn([...state.values()]);
  const carried = [...state].filter(([array]) => read.has(array) && !isOverwritten(array, period));
  // Then every period does what the first did.
  if (carried.length === 0) return inTurn(vocabulary, period);

  const stores = carried.map(([array, value]) => ({
    array,
    target: spare(array),
    depth: 0,
    value,
  }));
  const stages: Stage[] = [buildPipeline(vocabulary, shape, stores, (array) => array, repeat - 1)];
  const moved = new Map<number, number>();
  for (const [array] of carried) {
    const depth = keptBorder(array, period);
    if (depth !== undefined) moved.set(array, depth);
    else stages.push({ kind: 'copy', from: spare(array), to: array });
  }
  return [...stages, ...inTurn(vocabulary, period, moved)];
}
