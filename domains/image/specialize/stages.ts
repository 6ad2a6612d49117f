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
import { type Bound, buildPipeline, type Store, type Vocabulary } from './pipelines.js';
import type { Sweep } from './semantics.js';

export type Stage =
  | ({ readonly kind: 'kernel' } & Bound)
  | { readonly kind: 'copy'; readonly from: number; readonly to: number };

export interface Phase {
  readonly stages: readonly Stage[];
  readonly repeat: number;
}

/** With fewer periods, there is nothing to block in time once the last is set apart. */
const FEWEST_PERIODS = 3;

export class Staging {
  constructor(
    private readonly vocabulary: Vocabulary,
    /** Sees each pipeline as it is made, and may refuse. */
    private readonly watch: (bound: Bound) => void,
  ) {}

  phases(sweeps: readonly Sweep[]): Phase[] {
    return findRuns(sweeps).map(({ sweeps: period, repeat }) => {
      const stages = repeat >= FEWEST_PERIODS && this.timeSteps(period, repeat);
      return stages ? { stages, repeat: 1 } : { stages: this.inTurn(period), repeat };
    });
  }

  private spare(array: number): number {
    return this.vocabulary.storages.length + array;
  }

  private kernel(
    shape: readonly number[],
    stores: readonly Store[],
    sourceOf: (array: number) => number,
    steps?: number,
  ): Stage {
    const bound = buildPipeline(this.vocabulary, shape, stores, sourceOf, steps);
    this.watch(bound);
    return { kind: 'kernel', ...bound };
  }

  /**
   * @param moved Arrays whose values are in their spares until a sweep overwrites them, each with the
   * depth of the border that is still right in the array itself.
   */
  private inTurn(sweeps: readonly Sweep[], moved = new Map<number, number>()): Stage[] {
    const { terms } = this.vocabulary;
    const stages: Stage[] = [];
    for (let next = 0; next < sweeps.length;) {
      const { shape } = sweeps[next].region;
      const last = Math.min(next + MOST_JOINED, sweeps.length);
      let state = after(terms, new Map(), sweeps[next++]);
      for (; next < last && sweeps[next].region.shape.join() === shape.join(); next++) {
        const joined = after(terms, state, sweeps[next]);
        if (hazards(joined).size > 0 || this.roundsMore(state, sweeps[next])) break;
        state = joined;
      }
      for (const array of hazards(state))
        if (!moved.has(array)) {
          stages.push({ kind: 'copy', from: array, to: this.spare(array) });
          moved.set(array, Infinity);
        }
      const stores = [...state].map(([array, term]) => ({
        array,
        target: array,
        ...storeOf(array, term, moved.get(array)),
      }));
      stages.push(
        this.kernel(shape, stores, (array) => (moved.has(array) ? this.spare(array) : array)),
      );
      for (const array of state.keys()) moved.delete(array);
    }
    return stages;
  }

  private isNarrow(array: number): boolean {
    return this.vocabulary.storages[array].type !== this.vocabulary.terms.precision;
  }

  /** A value that goes through a narrow array is rounded for nothing, but in registers it is not. */
  private roundsMore(state: State, { writes }: Sweep): boolean {
    return [...arraysIn([...writes.values()])].some((it) => state.has(it) && this.isNarrow(it));
  }

  /**
   * All periods but the last are one pipeline with `steps`, which ends in spares. The last starts
   * from those and writes the grids themselves, so each ends as after the plain call.
   */
  private timeSteps(period: readonly Sweep[], repeat: number): Stage[] | undefined {
    const { terms } = this.vocabulary;
    const { shape } = period[0].region;
    if (period.some(({ region }) => region.shape.join() !== shape.join())) return undefined;
    const state = period.reduce<State>((before, sweep) => after(terms, before, sweep), new Map());
    if ([...state.keys()].some((array) => this.isNarrow(array))) return undefined;
    const read = arraysIn([...state.values()]);
    const carried = [...state].filter(
      ([array]) => read.has(array) && !isOverwritten(array, period),
    );
    // Then every period does what the first did.
    if (carried.length === 0) return this.inTurn(period);

    const stores = carried.map(([array, value]) => ({
      array,
      target: this.spare(array),
      depth: 0,
      value,
    }));
    const stages = [this.kernel(shape, stores, (array) => array, repeat - 1)];
    const moved = new Map<number, number>();
    for (const [array] of carried) {
      const depth = keptBorder(array, period);
      if (depth !== undefined) moved.set(array, depth);
      else stages.push({ kind: 'copy', from: this.spare(array), to: array });
    }
    return [...stages, ...this.inTurn(period, moved)];
  }
}
