// Joins sweeps, so that the search sees several loops, or many time steps, as one pipeline.
import type { Sweep } from './semantics.js';
import { below, type Term, type Terms } from './terms.js';

/** The longest run of sweeps that counts as one time step, or is joined otherwise. */
export const MOST_JOINED = 16;

/** By array, what it holds at every point after some sweeps. A `load` is from before them all. */
export type State = ReadonlyMap<number, Term>;

export interface Run {
  readonly sweeps: readonly Sweep[];
  readonly repeat: number;
}

/**
 * Finds the time steps. Sweeps are equal only on the same arrays, so a period ends when swapped
 * grids are back in their places.
 */
export function findRuns(sweeps: readonly Sweep[]): Run[] {
  const keys = sweeps.map(({ region: { shape, depth, part }, writes }) =>
    [shape, depth, part, ...[...writes].map(([array, { id }]) => `${array}=${id}`)].join(' '),
  );
  const runs: Run[] = [];
  let loose: Sweep[] = [];
  for (let start = 0; start < keys.length;) {
    let [period, repeat] = [1, 1];
    for (let length = 1; length <= MOST_JOINED; length++) {
      let end = start + length;
      while (end < keys.length && keys[end] === keys[end - length]) end++;
      const times = Math.floor((end - start) / length);
      if (times > 1 && times * length > period * repeat) [period, repeat] = [length, times];
    }
    if (repeat === 1) loose.push(sweeps[start]);
    else {
      runs.push(
        { sweeps: loose, repeat: 1 },
        { sweeps: sweeps.slice(start, start + period), repeat },
      );
      loose = [];
    }
    start += period * repeat;
  }
  return [...runs, { sweeps: loose, repeat: 1 }].filter((run) => run.sweeps.length > 0);
}

export function after(terms: Terms, state: State, { region, writes }: Sweep): State {
  const { depth, part } = region;
  const held = (array: number): Term => state.get(array) ?? terms.make({ op: 'load', array });
  /** A term as it is seen from the region, at most `reach` steps away. */
  const seen = (term: Term, reach: number, from = part): Term => {
    if (term.head.op !== 'within') return term;
    const [inside, outside] = term.operands;
    if (from === 'interior')
      return depth - reach >= term.head.depth ? seen(inside, reach, from) : term;
    return depth + reach <= term.head.depth ? seen(outside, reach, from) : term;
  };
  const values = terms.rewrite([...writes.values()], ({ head, operands: [source] }) => {
    if (head.op === 'load') return seen(held(head.array), 0);
    if (head.op !== 'shift' || source.head.op !== 'load') return undefined;
    return terms.make(head, seen(held(source.head.array), Math.max(...head.offset.map(Math.abs))));
  });
  const next = new Map(state);
  [...writes.keys()].forEach((array, at) => {
    const kept = seen(held(array), 0, part === 'interior' ? 'border' : 'interior');
    const sides = part === 'interior' ? [values[at], kept] : [kept, values[at]];
    next.set(array, terms.make({ op: 'within', depth }, ...sides));
  });
  return next;
}

export function arraysIn(roots: readonly Term[]): Set<number> {
  return new Set(below(roots).flatMap(({ head }) => (head.op === 'load' ? [head.array] : [])));
}

/** What one kernel stores to an array: a term, at the points `depth` or more steps from every face. */
export function storeOf(
  array: number,
  term: Term,
  deepest = Infinity,
): { depth: number; value: Term } {
  const [inside, outside] = term.operands;
  const keepsBorder =
    term.head.op === 'within' && outside.head.op === 'load' && outside.head.array === array;
  return keepsBorder && term.head.depth <= deepest
    ? { depth: term.head.depth, value: inside }
    : { depth: 0, value: term };
}

/** The arrays whose old values are needed at other points, or for other arrays, than their own. */
export function hazards(state: State): Set<number> {
  const found = new Set<number>();
  for (const [array, term] of state) {
    const terms = below([term]);
    const shifted = arraysIn(terms.filter(({ head }) => head.op === 'shift'));
    for (const read of arraysIn([term]))
      if (state.has(read) && (read !== array || shifted.has(read))) found.add(read);
  }
  return found;
}

/**
 * Whether a period overwrites an array's interior before it reads the array, and leaves the border
 * alone. Such an array carries nothing from one period to the next.
 */
export function isOverwritten(array: number, sweeps: readonly Sweep[]): boolean {
  const first = sweeps.findIndex(({ writes }) => writes.has(array));
  const isRead = sweeps
    .slice(0, first + 1)
    .some(({ writes }) => arraysIn([...writes.values()]).has(array));
  return !isRead && keptBorder(array, sweeps) !== undefined;
}

/** The depth of the interior that an array is first written in, unless a sweep writes outside it. */
export function keptBorder(array: number, sweeps: readonly Sweep[]): number | undefined {
  const regions = sweeps.filter(({ writes }) => writes.has(array)).map(({ region }) => region);
  const [{ depth }] = regions;
  const isInside = regions.every((other) => other.part === 'interior' && other.depth >= depth);
  return depth === 0 || isInside ? depth : undefined;
}
