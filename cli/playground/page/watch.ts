// The cheapest term so far, told while a search goes on. A large e-graph takes long to hand in
// its result, and Stop must not wait for that.
import { type EGraph, formatTerm, type Term } from '../../../src/index.js';

/** Looks again once the e-graph has doubled, or the search has had this many times a look's time. */
const PATIENCE = 8;

/** @returns For the option `until`. It never ends the search. */
export function watch<Data>(
  egraph: EGraph<Data>,
  term: Term,
  tell: (best: string) => void,
): () => false {
  let [least, dueNodes, dueTime] = [Infinity, 0, 0];
  return () => {
    const [{ nodes }, start] = [egraph.size, performance.now()];
    if (nodes < dueNodes && start < dueTime) return false;
    [dueNodes, dueTime] = [2 * nodes, Infinity];
    void egraph
      .glimpse(term)
      .then(({ implementation, cost }) => {
        if (cost < least) tell(formatTerm(implementation));
        least = Math.min(least, cost);
      })
      .catch(() => undefined) // The search itself says what is wrong, if anything is.
      .finally(() => (dueTime = start + (1 + PATIENCE) * (performance.now() - start)));
    return false;
  };
}
