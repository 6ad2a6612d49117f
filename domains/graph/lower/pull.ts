// Steps in which each vertex that listens looks for the frontier among the edges into it.
import {
  assign,
  bitAnd,
  bitOr,
  branch,
  breakLoop,
  compare,
  convert,
  declare,
  element,
  least,
  literal,
  minus,
  loadIndex,
  plus,
  select,
  shiftLeft,
  shiftRight,
  storeIndex,
  variable,
} from '../../../emit/loops/build.js';
import type { Expression, Procedure, Statement, Variable } from '../../../emit/loops/program.js';
import {
  bitOf,
  current,
  degree,
  found,
  inRange,
  into,
  next,
  type Operators,
  prefetch,
  size,
  tallied,
  vertices,
  WORKSPACE,
} from './frame.js';
import { add, each, freeIn, kernel, named, set } from './procedures.js';

const { list, bits, staged, inbox } = WORKSPACE;

/** Most rows are left after an edge or two, so their first lines are the cost of a step. */
const AHEAD = 16;

const wordsBelow = (vertex: Expression): Expression => shiftRight(plus(vertex, 31), 5);

const clearBits = (bitmap: Variable, low: Expression | undefined, high: Expression): Statement[] =>
  each('word', low ? wordsBelow(low) : 0, wordsBelow(high), (word) => [
    storeIndex(bits, plus(bitmap, word), 0),
  ]);

function setBit(bitmap: Variable, vertex: Variable): Statement {
  const word = plus(bitmap, shiftRight(vertex, 5));
  return storeIndex(bits, word, bitOr(loadIndex(bits, word), shiftLeft(1, bitAnd(vertex, 31))));
}

const lastEdge = variable('last_edge');

/** A sweep will read the state of every source. A wrong guess at the end of a row cannot undo this. */
const fetchAhead = ({ sentFields }: Operators, edge: Variable): Statement[] =>
  sentFields.map((field) =>
    prefetch(field, loadIndex(into.neighbors, least(plus(edge, 2 * AHEAD), lastEdge))),
  );

/** Runs `deliver` with the combined message of a vertex, if it has one. */
function gather(
  operators: Operators,
  target: Variable,
  testsBits: boolean,
  deliver: (message: Variable) => Statement[],
): Statement[] {
  const { messageType, traits } = operators.reading;
  const { otherwise } = operators;
  const message = variable('message', messageType);
  const delivery = deliver(message);
  const isRead = freeIn(delivery).includes(message);
  const inFrontier = (vertex: Variable, body: Statement[]): Statement[] =>
    branch(testsBits ? [compare(bitOf(vertex), '!=', 0)] : [], body);
  const overEdges = (
    first: Expression,
    last: Variable,
    take: (sent: Variable, edge: Variable) => Statement[],
  ): Statement[] =>
    each('edge', first, last, (edge) => {
      const source = variable('source');
      const body = inFrontier(
        source,
        operators.send(source, target, element(into.weights, edge), (sent) => take(sent, edge)),
      );
      if (!freeIn(body).includes(source)) return body;
      const ahead = testsBits ? [] : fetchAhead(operators, edge);
      return [...ahead, declare(source, loadIndex(into.neighbors, edge)), ...body];
    });
  const keep = (value: Expression): Statement[] => (isRead ? [set(message, value)] : []);
  // The first message has a loop of its own, so `combine` needs no identity and the rest no test.
  return named('last', loadIndex(into.starts, plus(target, 1)), (last) =>
    named('rest', -1, (rest) => [
      ...(isRead ? [declare(message, literal(messageType, 0))] : []),
      ...overEdges(loadIndex(into.starts, target), last, (sent, edge) => [
        ...keep(sent),
        set(rest, plus(edge, 1)),
        breakLoop,
      ]),
      ...(otherwise
        ? branch([compare(rest, '<', 0)], inFrontier(target, [...keep(otherwise), set(rest, last)]))
        : []),
      ...branch(
        [compare(0, '<=', rest)],
        [
          ...(traits.takesAny || !isRead
            ? []
            : overEdges(rest, last, (sent) =>
                operators.combine(message, sent, (value) => set(message, value)),
              )),
          ...delivery,
        ],
      ),
    ]),
  );
}

/** A fused pull leaves the next frontier as a bitmap, and any other fills the inbox. */
export function pullKernel(operators: Operators, isFused: boolean, testsBits: boolean): Procedure {
  const body = inRange((low, high) => {
    const end = variable('end');
    // Which vertices listen is too irregular to branch on.
    const findListeners = each('vertex', low, high, (vertex) =>
      operators.listening(vertex, (listens) => [
        storeIndex(staged, end, vertex),
        add(
          end,
          operators.otherwise
            ? listens
            : bitAnd(listens, select([compare(0, '<', degree(into, vertex))], 1, 0)),
        ),
      ]),
    );
    const deliver = (target: Variable, message: Variable): Statement[] =>
      isFused
        ? operators.receive(target, message, [setBit(next, target)])
        : [
            assign(element(inbox, target), '=', convert('f64', message)),
            storeIndex(staged, plus(low, found), target),
            add(found, 1),
          ];
    const visitListeners = each('at', low, end, (at) => [
      // Rows that are read to their ends form a stream, which the processor follows by itself.
      ...(operators.reading.traits.takesAny
        ? branch(
            [compare(plus(at, AHEAD), '<', end)],
            [prefetch(into.neighbors, loadIndex(into.starts, loadIndex(staged, plus(at, AHEAD))))],
          )
        : []),
      ...named('target', loadIndex(staged, at), (target) =>
        gather(operators, target, testsBits, (message) => deliver(target, message)),
      ),
    ]);
    return tallied(low, [
      declare(end, low),
      ...findListeners,
      ...(isFused ? clearBits(next, low, high) : []),
      ...(freeIn(visitListeners).includes(lastEdge)
        ? [declare(lastEdge, minus(loadIndex(into.starts, vertices), 1))]
        : []),
      ...visitListeners,
    ]);
  });
  return kernel(
    `${testsBits ? 'pull' : 'sweep'}${isFused ? '_receive' : ''}`,
    `Each listener of a range ${isFused ? 'receives' : 'collects'} from ${testsBits ? 'the frontier' : 'all its neighbours'}.`,
    body,
  );
}

export const setBitsKernel = (): Procedure =>
  kernel('set_bits', 'The frontier, from a list to a bitmap.', [
    ...clearBits(current, undefined, vertices),
    ...each('at', 0, size, (at) =>
      named('vertex', loadIndex(list, at), (vertex) => [setBit(current, vertex)]),
    ),
  ]);

export const listBitsKernel = (): Procedure =>
  kernel(
    'list_bits',
    'The frontier, from a bitmap to a list.',
    named('end', 0, (end) =>
      each('at', 0, wordsBelow(vertices), (at) =>
        named('word', loadIndex(bits, plus(current, at)), (word) =>
          branch(
            [compare(word, '!=', 0)],
            each('bit', 0, 32, (bit) => [
              storeIndex(list, end, plus(shiftLeft(at, 5), bit)),
              add(end, bitAnd(shiftRight(word, bit), 1)),
            ]),
          ),
        ),
      ),
    ),
  );
