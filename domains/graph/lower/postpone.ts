// Lets only the active vertices of low priority send, as delta-stepping does. The others wait in a
// pile. When the frontier runs dry, the threshold moves to one window above the least of a sample of
// the pile. That takes a look at the whole pile, so the sample shrinks, and more vertices go at once,
// until the looks cost no more than the edges.
import { type ArrayView, code, type Place, type Value } from '../../../emit/loops/index.js';
import { MOST_ENTRIES, MOST_VERTICES } from '../program.js';
import { CONTROL, degree, eachVertex, out, WORKSPACE } from './frame.js';
import type { Operators } from './operators.js';

const { list, pile, waiting } = WORKSPACE;
const { size, piled, frontierEdges, budget, threshold, window, samples, spent } = CONTROL;

/** A vertex is in the pile at most once. One that has sent since it was put there is `STALE`. */
export const [ABSENT, WAITS, STALE] = [0, 1, 2];

/** A smaller pile is always looked at in full. */
const FEWEST_SAMPLES = 8;

function admit(vertex: Value): void {
  list.at(size).set(vertex);
  size.add(1);
  frontierEdges.add(degree(out, vertex));
}

function stack(vertex: Value): void {
  pile.at(piled).set(vertex);
  piled.add(1);
}

/** Empties a list, and visits what it held. */
function refill(from: ArrayView, count: Place, body: (vertex: Value) => void): void {
  const before = code.let('before', count);
  count.set(0);
  eachVertex(from, before, body);
}

/** Runs on a frontier that is a list. It changes `size`, counts `frontierEdges` anew, and spends `budget`. */
export function postpone(operators: Operators): void {
  // A NaN is not above the threshold, so it cannot wait for ever.
  const divide = (vertex: Value, later: () => void, now: () => void): void =>
    code.if(operators.priority(vertex).gt(threshold), later, now);
  frontierEdges.set(0);
  refill(list, size, (vertex) => {
    const state = waiting.at(vertex);
    const wait = (): void => {
      code.if(state.eq(ABSENT), () => stack(vertex));
      state.set(WAITS);
    };
    divide(vertex, wait, () => {
      code.if(state.eq(WAITS), () => state.set(STALE));
      admit(vertex);
    });
  });
  spent.set(spent.plus(frontierEdges).plus(size).min(MOST_ENTRIES));
  code.while([size.eq(0), piled.gt(0)], () => {
    budget.set(budget.minus(piled));
    const fitted = code.select(spent.lt(piled), samples.min(piled).over(2), samples.times(2));
    samples.set(fitted.min(MOST_VERTICES).max(FEWEST_SAMPLES));
    const [lowest, count] = [
      code.let('lowest', Infinity, 'f64'),
      code.let('count', samples.min(piled)),
    ];
    const isSampled = code.let('is_sampled', 0);
    const gap = code.let('gap', piled.over(count));
    code.for('at', count, (at) => {
      const vertex = code.let('vertex', pile.at(at.times(gap)));
      code.if(waiting.at(vertex).eq(WAITS), () => {
        const priority = operators.priority(vertex);
        code.if(priority.lt(lowest), () => lowest.set(priority));
        isSampled.set(1);
      });
    });
    // If all of the sample are stale, this look only clears the pile of those.
    code.if(isSampled.eq(1), () => threshold.set(lowest.plus(window)));
    refill(pile, piled, (vertex) => {
      const leave = (): void => waiting.at(vertex).set(ABSENT);
      const send = (): void => {
        leave();
        admit(vertex);
      };
      code.if(waiting.at(vertex).eq(WAITS), () => divide(vertex, () => stack(vertex), send), leave);
    });
    spent.set(frontierEdges.plus(size));
  });
}
