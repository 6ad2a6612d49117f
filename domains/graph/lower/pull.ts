// Steps in which each vertex that listens looks for the frontier among the edges into it.
import { type Cell, code, type LoopKernel, type Value } from '../../../emit/loops/index.js';
import { CONTROL, degree, eachVertex, into, WORKSPACE } from './frame.js';
import type { Operators } from './operators.js';
import { found, ownRange, part, tallied } from './parts.js';

const { list, bits, staged, inbox } = WORKSPACE;
const { vertices, size, current, next } = CONTROL;

/** Most rows are left after an edge or two, so their first lines are the cost of a step. */
const AHEAD = 16;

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
  const lastEdge = code.variable('last_edge');
  const inFrontier = (vertex: Value, body: () => void): void =>
    code.if(!testsBits || bitOf(wordOf(current, vertex), vertex.operate('&', 31)).ne(0), body);

  /** Runs `deliver` with the combined message of a vertex, if it has one. */
  function gather(target: Value, deliver: (message: Value) => void): void {
    const last = code.let('last', into.starts.at(target.plus(1)));
    const [rest, message] = [code.let('rest', -1), code.let('message', 0, reading.messageType)];
    const overEdges = (start: Value, take: (sent: Value, edge: Value) => void): void =>
      code.for('edge', { start, end: last }, (edge) => {
        // A sweep will read the state of every source. A wrong guess at the end of a row cannot undo this.
        const ahead = into.neighbors.at(edge.plus(2 * AHEAD).min(lastEdge));
        if (!testsBits)
          for (const field of operators.sentFields(isRead)) field.at(ahead).prefetch();
        const source = code.let('source', into.neighbors.at(edge));
        inFrontier(source, () =>
          operators.send(source, target, into.weights.at(edge), (sent) => take(sent, edge)),
        );
      });
    const keep = (value: Value, following: Value): void => {
      if (isRead) message.set(value);
      rest.set(following);
    };
    // The first message has a loop of its own, so `combine` needs no identity and the rest no test.
    overEdges(into.starts.at(target), (sent, edge) => {
      keep(sent, edge.plus(1));
      code.break();
    });
    if (otherwise) code.if(rest.lt(0), () => inFrontier(target, () => keep(otherwise, last)));
    code.if(rest.ge(0), () => {
      if (isRead && !reading.traits.takesAny)
        overEdges(rest, (sent) => message.set(operators.combine(message, sent)));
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
      code.let(lastEdge, into.starts.at(vertices).minus(1));
      code.for('at', { start: low, end }, (at) => {
        // Rows that are read to their ends form a stream, which the processor follows by itself.
        code.if(reading.traits.takesAny && at.plus(AHEAD).lt(end), () =>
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
