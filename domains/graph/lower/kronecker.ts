// Draws the edges of a Kronecker graph. Each part has a range of edges, and for each round and for the
// weights a state of xoshiro128** that stands at that range's place in the stream.
import { code, type LoopProgram, type Value } from '../../../emit/loops/index.js';
import { overParts, part, parts } from './parts.js';

/** A round draws so many bits of both ends. */
export const LEVELS = 5;
/** The low bits of a word pick a cell, and the others decide between the cell and its alias. */
export const CELL_BITS = 2 * LEVELS;
export const CELLS = 1 << CELL_BITS;

/** So many edges go through all rounds while they are in the cache. */
const BATCH = 2 ** 11;

const sizes = code.input('sizes', 'i32');
const { scale, edges, share, weighted } = sizes.scalars(['scale', 'edges', 'share', 'weighted']);
/** The first is for the names. */
const states = code.array('states', 'i32');
const tables = code.input('tables', 'i32');
const [names, sources, targets] = ['names', 'sources', 'targets'].map((it) =>
  code.array(it, 'i32'),
);
const weights = code.array('weights', 'f64');

const lowBits = (word: Value, count: number): Value => word.operate('&', 2 ** count - 1);
const topBits = (word: Value, count: number): Value =>
  lowBits(word.operate('>>', 32 - count), count);
const rotated = (word: Value, by: number): Value =>
  word.operate('<<', by).operate('|', topBits(word, by));
const wrapped = (name: string, value: Value): Value => code.let(name, value.operate('<<', 0));

/** Runs a body that draws words from a state, which lies in registers meanwhile. */
function drawing(state: Value, body: (next: () => Value) => void): void {
  const home = states.from(state.times(4)).held('state');
  const [a, b, c, d] = [...'abcd'].map((name, at) => code.let(name, home.at(at)));
  body(() => {
    const word = wrapped('word', rotated(wrapped('scaled', b.times(5)), 7).times(9));
    const shifted = code.let('shifted', b.operate('<<', 9));
    for (const [changed, by] of [
      [c, a],
      [d, b],
      [b, c],
      [a, d],
      [c, shifted],
    ])
      changed.set(changed.operate('^', by));
    d.set(rotated(d, 11));
    return word;
  });
  [a, b, c, d].forEach((word, at) => home.at(at).set(word));
}

/** From 0 up to below 1, with 53 random bits. */
function fraction(next: () => Value): Value {
  const [high, low] = [topBits(next(), 27).to('f64'), topBits(next(), 26).to('f64')];
  return high
    .times(2 ** 26)
    .plus(low)
    .times(2 ** -53);
}

function shuffle(): void {
  code.describe('A random name for each vertex.');
  drawing(code.value(0), (next) =>
    code.for('vertex', code.value(1).operate('<<', scale), (vertex) => {
      const other = code.let('other', fraction(next).times(vertex.plus(1).to('f64')).to('index'));
      names.at(vertex).set(names.at(other));
      names.at(other).set(vertex);
    }),
  );
}

function draw(): void {
  code.describe('The ends and weights of a range of edges.');
  const rounds = code.let('rounds', scale.plus(LEVELS - 1).over(LEVELS));
  const firstState = code.let('first_state', part.times(rounds.plus(1)).plus(1));
  const range = {
    start: part.times(share),
    end: code.let('last', part.plus(1).times(share).min(edges)),
  };
  code.for('start', { ...range, step: BATCH }, (start) => {
    const batch = { start, end: code.let('end', start.plus(BATCH).min(range.end)) };
    // A fresh page that is read first takes two faults.
    for (const ends of [sources, targets]) code.for('edge', batch, (edge) => ends.at(edge).set(0));
    code.for('round', rounds, (round) => {
      const levels = code.let('levels', scale.minus(round.times(LEVELS)).min(LEVELS));
      const table = tables
        .from(round.times(2 * CELLS))
        .held('table')
        .rows(2);
      drawing(firstState.plus(round), (next) =>
        code.for('edge', batch, (edge) => {
          const word = next();
          const own = code.let('own', lowBits(word, CELL_BITS));
          const alias = code.let('alias', table.at(own, 1));
          // All ones if the cell itself is taken. A branch here could not be predicted.
          const takesOwn = topBits(word, 32 - CELL_BITS)
            .minus(table.at(own, 0))
            .operate('>>', 31);
          const cell = code.let(
            'cell',
            alias.operate('^', own.operate('^', alias).operate('&', takesOwn)),
          );
          const append = (end: ReturnType<typeof sources.at>, bits: Value): void =>
            end.set(end.operate('<<', levels).operate('|', bits));
          append(sources.at(edge), cell.operate('>>', LEVELS));
          append(targets.at(edge), lowBits(cell, LEVELS));
        }),
      );
    });
    for (const ends of [sources, targets])
      code.for('edge', batch, (edge) => ends.at(edge).set(names.at(ends.at(edge))));
  });
  code.if(weighted.eq(1), () =>
    drawing(firstState.plus(rounds), (next) =>
      code.for('edge', range, (edge) => weights.at(edge).set(fraction(next))),
    ),
  );
}

export function lowerKronecker(): LoopProgram {
  const arrays = [sizes, states, tables, names, sources, targets, weights];
  const entry = code.entry('generate', arrays, () => {
    code.kernel('shuffle', [], shuffle)();
    code.let(parts, sizes.at(4));
    overParts(code.kernel('draw', [part], draw));
  });
  return code.program([entry], { comment: ['The edges of a Graph500 graph.'] });
}
