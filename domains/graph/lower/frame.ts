// The storage of a run.
import { type ArrayView, type Cell, code, type Value } from '../../../emit/loops/index.js';

const side = (name: string): Record<'starts' | 'neighbors' | 'weights', ArrayView> => ({
  starts: code.input(`${name}_starts`, 'i32'),
  neighbors: code.input(`${name}_neighbors`, 'i32'),
  weights: code.input(`${name}_weights`, 'f64'),
});

export const [out, into] = [side('out'), side('in')];

/** Between steps, no mark is set. */
export const WORKSPACE = {
  /** The frontier, if it is a list. It has one spare element. */
  list: code.array('frontier', 'i32'),
  /** Two bitmaps. The frontier's starts at the word `current`, and the next step's at `next`. */
  bits: code.array('bits', 'i32'),
  /** For each part, a list of vertices that starts where its range of vertices does. */
  staged: code.array('staged', 'i32'),
  tallies: code.array('tallies', 'i32'),
  inbox: code.array('inbox', 'f64'),
  marks: code.array('marks', 'i32'),
  /** The vertices that wait for their priority. See `postpone.ts`. */
  pile: code.array('pile', 'i32'),
  waiting: code.array('waiting', 'u8'),
  trace: code.array('trace', 'i32'),
};

export const control = code.array('control', 'f64');

/** The scalars that last from call to call, in the order of the array `control`. Parameters follow. */
export const CONTROL = {
  ...control.scalars(['threshold', 'window'], 'f64'),
  ...control.from(2).scalars([
    'vertices',
    'size',
    'step',
    'current',
    'next',
    'frontierEdges',
    'openEdges',
    'isBitmap',
    'piled',
    // How many of the pile set the next threshold, and the work since the last one.
    'samples',
    'spent',
    // A call ends at this step, or after about this many edges.
    'limit',
    'budget',
    // Whether the call blocks the event loop, and so ends before a long step.
    'isBrief',
    // The band that the table lacks, `TOO_LONG`, or -1.
    'missing',
    // The elements of `trace`, which has pairs of a band and its number of steps in a row.
    'traced',
    // `start` asks one in so many vertices whether it listens.
    'stride',
  ]),
};

/**
 * What a part reports: where its list starts, how many vertices it has found, the edges out of those,
 * and the edges into the vertices that have stopped listening.
 */
export const TALLIES = ['start', 'found', 'edges', 'closed'] as const;

export const tally = (of: Value | number, name: (typeof TALLIES)[number]): Cell =>
  WORKSPACE.tallies.rows(TALLIES.length).at(of, TALLIES.indexOf(name));

/** Runs a body for each of the first `count` vertices of a list. */
export const eachVertex = (list: ArrayView, count: Value, body: (vertex: Value) => void): void =>
  code.for('at', count, (at) => body(code.let('vertex', list.at(at))));

export const degree = ({ starts }: typeof out, vertex: Value): Value =>
  starts.at(vertex.plus(1)).minus(starts.at(vertex));
