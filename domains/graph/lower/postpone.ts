// Lets only the active vertices of low priority send, as delta-stepping does. The others wait in a
// pile. When the frontier runs dry, the threshold moves to one window above the least that waits.
import {
  binary,
  branch,
  compare,
  declare,
  literal,
  loadIndex,
  minus,
  storeIndex,
  variable,
} from '../../../emit/loops/build.js';
import type { Statement, Variable } from '../../../emit/loops/program.js';
import { degree, type Operators, out, size, WORKSPACE } from './frame.js';
import { add, each, named, set } from './procedures.js';

const { list, pile, waiting } = WORKSPACE;

/** A vertex is in the pile at most once. One that has sent since it was put there is `STALE`. */
export const [ABSENT, WAITS, STALE] = [0, 1, 2];

export const piled = variable('piled');
export const [threshold, window] = [variable('threshold', 'f64'), variable('window', 'f64')];

/** Runs on a frontier that is a list. It changes `size`, counts `frontierEdges` anew, and spends `budget`. */
export function postpone(
  operators: Operators,
  frontierEdges: Variable,
  budget: Variable,
): Statement[] {
  const stateIs = (vertex: Variable, state: number): ReturnType<typeof compare>[] => [
    compare(loadIndex(waiting, vertex), '==', state),
  ];
  const admit = (vertex: Variable): Statement[] => [
    storeIndex(list, size, vertex),
    add(size, 1),
    add(frontierEdges, degree(out, vertex)),
  ];
  const stack = (vertex: Variable): Statement[] => [storeIndex(pile, piled, vertex), add(piled, 1)];
  // A NaN is not above the threshold, so it cannot wait for ever.
  const divide = (vertex: Variable, later: Statement[], now: Statement[]): Statement[] =>
    operators.priority(vertex, (priority) =>
      branch([compare(threshold, '<', priority)], later, now),
    );
  const refill = (
    from: typeof list,
    count: Variable,
    body: (vertex: Variable) => Statement[],
  ): Statement[] =>
    named('before', count, (before) => [
      set(count, 0),
      ...each('at', 0, before, (at) => named('vertex', loadIndex(from, at), body)),
    ]);
  const lowest = variable('lowest', 'f64');
  return [
    set(frontierEdges, 0),
    ...refill(list, size, (vertex) =>
      divide(
        vertex,
        [...branch(stateIs(vertex, ABSENT), stack(vertex)), storeIndex(waiting, vertex, WAITS)],
        [...branch(stateIs(vertex, WAITS), [storeIndex(waiting, vertex, STALE)]), ...admit(vertex)],
      ),
    ),
    ...branch(
      [compare(size, '==', 0)],
      [
        set(budget, minus(budget, piled)),
        declare(lowest, literal('f64', Infinity)),
        ...each('at', 0, piled, (at) =>
          named('vertex', loadIndex(pile, at), (vertex) =>
            branch(
              stateIs(vertex, WAITS),
              operators.priority(vertex, (priority) =>
                branch([compare(priority, '<', lowest)], [set(lowest, priority)]),
              ),
            ),
          ),
        ),
        set(threshold, binary('+', lowest, window)),
        ...refill(pile, piled, (vertex) => {
          const leave = storeIndex(waiting, vertex, ABSENT);
          return branch(
            stateIs(vertex, WAITS),
            divide(vertex, stack(vertex), [leave, ...admit(vertex)]),
            [leave],
          );
        }),
      ],
    ),
  ];
}
