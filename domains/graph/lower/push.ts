// Steps that walk the edges out of a list of vertices. They cost only their frontier.
import {
  assign,
  atomic,
  branch,
  breakLoop,
  compare,
  convert,
  declare,
  element,
  index,
  least,
  loadIndex,
  minus,
  plus,
  quotient,
  storeIndex,
  times,
  variable,
  whileLoop,
} from '../../../emit/loops/build.js';
import type { Expression, Procedure, Statement, Variable } from '../../../emit/loops/program.js';
import {
  found,
  inRange,
  type Operators,
  out,
  prefetch,
  size,
  tallied,
  tallyAt,
  WORKSPACE,
} from './frame.js';
import { add, array, each, kernel, named, part, parts, set } from './procedures.js';

const { list, staged, inbox, marks, tallies } = WORKSPACE;

/** How many vertices ahead the edges are fetched. Where they start is fetched twice as early. */
const AHEAD = 8;

const overFrontier = (
  start: Expression,
  end: Expression,
  body: (source: Variable, first: Variable, last: Variable) => Statement[],
): Statement[] =>
  each('at', start, end, (at) => [
    ...branch(
      [compare(plus(at, 2 * AHEAD), '<', end)],
      [
        prefetch(out.starts, loadIndex(list, plus(at, 2 * AHEAD))),
        prefetch(out.neighbors, loadIndex(out.starts, loadIndex(list, plus(at, AHEAD)))),
      ],
    ),
    ...named('source', loadIndex(list, at), (source) =>
      named('first', loadIndex(out.starts, source), (first) =>
        named('last', loadIndex(out.starts, plus(source, 1)), (last) => body(source, first, last)),
      ),
    ),
  ]);

/** Moves `first` on to the first neighbour from `low` on. */
const skipBelow = (low: Variable, first: Variable, last: Variable): Statement[] =>
  branch(
    [compare(0, '<', low)],
    named('above', last, (above) => [
      whileLoop(
        [compare(first, '<', above)],
        named('middle', quotient(plus(first, above), 2), (middle) =>
          branch(
            [compare(loadIndex(out.neighbors, middle), '<', low)],
            [set(first, plus(middle, 1))],
            [set(above, middle)],
          ),
        ),
      ),
    ]),
  );

/** Each part delivers only to its own range, so no two write to one vertex. */
export function pushKernel(operators: Operators, isFused: boolean): Procedure {
  const { messageType, traits } = operators.reading;
  const { otherwise } = operators;
  const body = inRange((low, high) => {
    const deliver = (target: Variable, message: Expression, combines: boolean): Statement[] => {
      const stage = storeIndex(staged, plus(low, found), target);
      if (isFused) return operators.receive(target, message, [stage]);
      const post = (value: Expression): Statement =>
        assign(element(inbox, target), '=', convert('f64', value));
      return branch(
        [compare(loadIndex(marks, target), '==', 0)],
        [storeIndex(marks, target, 1), post(message), stage, add(found, 1)],
        combines
          ? operators.combine(convert(messageType, element(inbox, target)), message, post)
          : [],
      );
    };
    const alongEdges = overFrontier(index(0), size, (source, first, last) => [
      ...skipBelow(low, first, last),
      ...each('edge', first, last, (edge) =>
        named('target', loadIndex(out.neighbors, edge), (target) => [
          ...branch([compare(high, '<=', target)], [breakLoop]),
          ...operators.ifListens(
            target,
            operators.send(source, target, element(out.weights, edge), (sent) =>
              deliver(target, sent, !traits.takesAny),
            ),
          ),
        ]),
      ),
    ]);
    const toThemselves = otherwise
      ? each('at', 0, size, (at) =>
          named('vertex', loadIndex(list, at), (vertex) =>
            branch(
              [compare(low, '<=', vertex), compare(vertex, '<', high)],
              operators.ifListens(vertex, deliver(vertex, otherwise, false)),
            ),
          ),
        )
      : [];
    return tallied(low, [...alongEdges, ...toThemselves]);
  });
  return isFused
    ? kernel(
        'push_receive',
        'Each vertex of a range receives the first message that reaches it.',
        body,
      )
    : kernel('push', 'Combines the messages from the frontier to a range of vertices.', body);
}

/** Claimed vertices join the shared list so many at a time. */
const BATCH = 256;

/** Each part takes a share of the frontier. The first tally counts the vertices in `staged`. */
export function claimKernel(operators: Operators): Procedure {
  const batch = array('batch', 'i32');
  const flush = (): Statement[] => {
    const place = variable('place');
    return [
      atomic('add', element(tallies, tallyAt(0, 'found')), found, { old: place }),
      ...each('at', 0, found, (at) => [
        assign(element(staged, plus(place, at)), '=', element(batch, at)),
      ]),
    ];
  };
  const claim = (target: Variable, message: Variable): Statement[] => {
    const before = variable('before');
    return branch(
      [compare(loadIndex(marks, target), '==', 0)],
      [
        atomic('swap-if', element(marks, target), 1, { expected: 0, old: before }),
        ...branch(
          [compare(before, '==', 0)],
          [
            assign(element(inbox, target), '=', convert('f64', message)),
            storeIndex(batch, found, target),
            add(found, 1),
            ...branch([compare(found, '==', BATCH)], [...flush(), set(found, 0)]),
          ],
        ),
      ],
    );
  };
  return kernel('claim', 'The first message to claim a vertex goes to its inbox.', [
    { kind: 'scratch', array: batch, length: BATCH },
    declare(found, index(0)),
    ...named('end', quotient(times(size, plus(part, 1)), parts), (end) =>
      overFrontier(quotient(times(size, part), parts), end, (source, first, last) =>
        each('edge', first, last, (edge) =>
          named('target', loadIndex(out.neighbors, edge), (target) =>
            operators.ifListens(
              target,
              operators.send(source, target, element(out.weights, edge), (sent) =>
                claim(target, sent),
              ),
            ),
          ),
        ),
      ),
    ),
    ...flush(),
  ]);
}

/** Deals the one list that the claims have made out to the parts. */
export const shareClaims = (): Statement[] =>
  named('claimed', loadIndex(tallies, tallyAt(0, 'found')), (claimed) =>
    named('share', plus(quotient(claimed, parts), 1), (share) =>
      each('other', 0, parts, (other) =>
        named('start', least(times(other, share), claimed), (start) => [
          storeIndex(tallies, tallyAt(other, 'start'), start),
          storeIndex(tallies, tallyAt(other, 'found'), least(share, minus(claimed, start))),
        ]),
      ),
    ),
  );

/** It keeps the active vertices of the part's list, in place. */
export const receiveKernel = (operators: Operators): Procedure =>
  kernel(
    'receive',
    'Hands each message in the inbox to its vertex.',
    named('start', loadIndex(tallies, tallyAt(part, 'start')), (start) =>
      named('end', plus(start, loadIndex(tallies, tallyAt(part, 'found'))), (end) =>
        tallied(
          start,
          each('at', start, end, (at) =>
            named('vertex', loadIndex(staged, at), (vertex) => [
              storeIndex(marks, vertex, 0),
              ...operators.receive(
                vertex,
                convert(operators.reading.messageType, element(inbox, vertex)),
                [storeIndex(staged, plus(start, found), vertex)],
              ),
            ]),
          ),
        ),
      ),
    ),
  );
