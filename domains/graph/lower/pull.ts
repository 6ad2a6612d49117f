// Steps in which each vertex that listens looks for the frontier among the edges into it.
import { type Cell, code, type LoopKernel, type Value } from '../../../emit/loops/index.js';
import { CONTROL, degree, eachVertex, into, WORKSPACE } from './frame.js';
import type { Operators } from './operators.js';
import { found, ownRange, part, tallied } from './parts.js';

const { list, bits, staged, inbox } = WORKSPACE;
const { vertices, size, current, next } = CONTROL;

/** Most rows are left after an edge or two, so their first lines are the cost of a step. */
const AHEAD = 16;
/** Whole rows form a stream, which a processor follows badly among scattered loads. In edges: */
const [STREAM_AHEAD, STATE_AHEAD, GROUP] = [512, 32, 4];

const wordsBelow = (vertex: Value): Value => vertex.plus(31).operate('>>', 5);
const wordOf = (bitmap: Value, vertex: Value): Cell =>
  bits.from(bitmap).at(vertex.operate('>>', 5));
const bitOf = (word: Value, bit: Value): Value => word.operate('>>', bit).operate('&', 1);

const clearBits = (bitmap: Value, low: Value, high: Value): void =>
  code.for('word', { start: wordsBelow(low), end: wordsBelow(high) }, (word) =>
    bits.at(bitmap.plus(word)).set(0),
  );

function setBit(bitmap: Value, vertex: Value): void {
  const word = wordOf(bitmap, vertex);
  word.set(word.operate('|', code.value(1).operate('<<', vertex.operate('&', 31))));
}

/** A fused pull leaves the next frontier as a bitmap, and any other fills the inbox. */
export function pullKernel(operators: Operators, isFused: boolean, testsBits: boolean): LoopKernel {
  const { reading, otherwise } = operators;
  const isRead = !isFused || operators.readsMessage;
  const lastGroup = code.variable('last_group');
  const { fields, streams } = operators.sent(into, isRead);
  const isStream = isRead && !reading.traits.takesAny;
  const followStream = (edge: Value): void =>
    streams.forEach((array) => array.at(edge.plus(STREAM_AHEAD)).prefetch());
  const inFrontier = (vertex: Value, body: () => void): void =>
    code.if(!testsBits || bitOf(wordOf(current, vertex), vertex.operate('&', 31)).ne(0), body);

  /** Runs `deliver` with the combined message of a vertex, if it has one. */
  function gather(target: Value, deliver: (message: Value) => void): void {
    const last = code.let('last', into.starts.at(target.plus(1)));
    const [rest, message] = [code.let('rest', -1), code.let('message', 0, reading.messageType)];
    const along = (edge: Value, take: (sent: Value) => void): void => {
      const source = code.let('source', into.neighbors.at(edge));
      inFrontier(source, () => operators.send(source, target, into.weights.at(edge), take));
    };
    const join = (sent: Value): void => message.set(operators.combine(message, sent));
    const keep = (value: Value, following: Value): void => {
      if (isRead) message.set(value);
      rest.set(following);
    };
    // The first message has a loop of its own, so `combine` needs no identity and the rest no test.
    const start = code.let('start', into.starts.at(target));
    if (isStream) followStream(start);
    code.for('edge', { start, end: last }, (edge) =>
      along(edge, (sent) => {
        keep(sent, edge.plus(1));
        code.break();
      }),
    );
    if (otherwise) code.if(rest.lt(0), () => inFrontier(target, () => keep(otherwise, last)));
    code.if(rest.ge(0), () => {
      // Only C++ has a prefetch.
      code.while([isStream, operators.isCpp, rest.plus(GROUP).le(last)], () => {
        followStream(rest);
        // A sweep will read the state of every source. A wrong guess at the end of a row cannot undo this.
        const ahead = into.neighbors.from(rest.plus(STATE_AHEAD).min(lastGroup)).held('ahead');
        code.for('at', GROUP, (at) => {
          if (!testsBits) for (const field of fields) field.at(ahead.at(at)).prefetch();
          along(rest.plus(at), join);
        });
        rest.add(GROUP);
      });
      if (isStream) code.for('edge', { start: rest, end: last }, (edge) => along(edge, join));
      deliver(message);
    });
  }

  return code.kernel(`${testsBits ? 'pull' : 'sweep'}${isFused ? '_receive' : ''}`, [part], () => {
    const from = testsBits ? 'the frontier' : 'all its neighbours';
    code.describe(`Each listener of a range ${isFused ? 'receives' : 'collects'} from ${from}.`);
    const [low, high] = ownRange();
    tallied(low, () => {
      const end = code.let('end', low);
      // Which vertices listen is too irregular to branch on.
      code.for('vertex', { start: low, end: high }, (vertex) => {
        const listens = operators.listens(vertex);
        staged.at(end).set(vertex);
        const hasEdges = code.select(degree(into, vertex).gt(0), 1, 0);
        end.add(otherwise ? listens : listens.operate('&', hasEdges));
      });
      if (isFused) clearBits(next, low, high);
      code.let(lastGroup, into.starts.at(vertices).minus(GROUP));
      code.for('at', { start: low, end }, (at) => {
        code.if(!isStream && at.plus(AHEAD).lt(end), () =>
          into.neighbors.at(into.starts.at(staged.at(at.plus(AHEAD)))).prefetch(),
        );
        const target = code.let('target', staged.at(at));
        gather(target, (message) => {
          if (isFused) return operators.receive(target, message, () => setBit(next, target));
          inbox.at(target).set(message);
          staged.at(low.plus(found)).set(target);
          found.add(1);
        });
      });
    });
  });
}

export const setBitsKernel = (): LoopKernel =>
  code.kernel('set_bits', [], () => {
    code.describe('The frontier, from a list to a bitmap.');
    clearBits(current, code.value(0), vertices);
    eachVertex(list, size, (vertex) => setBit(current, vertex));
  });

export const listBitsKernel = (): LoopKernel =>
  code.kernel('list_bits', [], () => {
    code.describe('The frontier, from a bitmap to a list.');
    const end = code.let('end', 0);
    code.for('at', wordsBelow(vertices), (at) => {
      const word = code.let('word', bits.at(current.plus(at)));
      code.if(word.ne(0), () =>
        code.for('bit', 32, (bit) => {
          list.at(end).set(at.operate('<<', 5).plus(bit));
          end.add(bitOf(word, bit));
        }),
      );
    });
  });
