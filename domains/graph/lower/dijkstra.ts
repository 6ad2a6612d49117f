// Dijkstra's algorithm, with a heap that holds each vertex at most once. A node has four children, whose
// keys share a cache line, and the least of which is found without a branch.
import { code, type LoopProgram, type Place, type Value } from '../../../emit/loops/index.js';
import { degree, out } from './frame.js';

/** The elements of `control`. `queued` vertices of `active` are still to enter the heap. */
export const SETTLING = [
  'size',
  'queued',
  'budget',
  'weighted',
  'hasParents',
  'hasPotentials',
] as const;

/** To `survey`, `size` is the number of vertices. */
export const [SETTLE, SURVEY] = [0, 1];

export const CHILDREN = 4;
/** With the root here, the children of each node start at a multiple of their number. */
export const ROOT = CHILDREN - 1;

const control = code.array('control', 'i32');
const { size, queued, budget, weighted, hasParents, hasPotentials } = control.scalars(SETTLING);
const [active, potentials] = [code.input('active', 'i32'), code.input('potentials', 'f64')];
const [distances, parents] = [code.array('distances', 'f64'), code.array('parents', 'i32')];
/** Beyond the heap's end, the keys of the last node's children are infinite. */
const [keys, items] = [code.array('keys', 'f64'), code.array('items', 'i32')];
/** For each vertex its place in the heap, or else `UNSEEN` or `SETTLED`. */
const places = code.array('places', 'i32');
const [UNSEEN, SETTLED] = [0, 1];

function put(place: Value, vertex: Value, key: Value): void {
  keys.at(place).set(key);
  items.at(place).set(vertex);
  places.at(vertex).set(place);
}

/** Moves the entry at one place into the hole, and the hole there. */
function moveHole(hole: Place, to: Value, key: Value): void {
  put(hole, code.let('moved', items.at(to)), key);
  hole.set(to);
}

/** Enters a vertex, or lowers its key. */
function queue(vertex: Value, distance: Value): void {
  const key = code.let('key', distance);
  code.if(hasPotentials.eq(1), () => key.set(key.minus(potentials.at(vertex))));
  const hole = code.let('hole', places.at(vertex));
  code.if(hole.eq(UNSEEN), () => {
    hole.set(size.plus(ROOT));
    size.add(1);
    code.if(hole.operate('&', CHILDREN - 1).eq(0), () => {
      for (let other = 1; other < CHILDREN; other++)
        keys.at(hole.plus(other)).set(code.value(Infinity, 'f64'));
    });
  });
  code.while(hole.gt(ROOT), () => {
    const parent = code.let('parent', hole.over(CHILDREN).plus(ROOT - 1));
    const above = code.let('above', keys.at(parent));
    code.if(above.le(key), code.break);
    moveHole(hole, parent, above);
  });
  put(hole, vertex, key);
}

function removeRoot(): void {
  size.add(-1);
  const end = code.let('end', size.plus(ROOT));
  const [last, key] = [code.let('last', items.at(end)), code.let('key', keys.at(end))];
  keys.at(end).set(code.value(Infinity, 'f64'));
  const hole = code.let('hole', ROOT);
  code.while(true, () => {
    const first = code.let('first', hole.minus(ROOT - 1).times(CHILDREN));
    code.if(first.ge(end), code.break);
    const lesser = ([a, from]: Value[], [b, to]: Value[]): Value[] => [
      code.let('least', a.min(b)),
      code.let('which', from.plus(to.minus(from).times(code.select(b.lt(a), 1, 0)))),
    ];
    const [a, b, c, d] = [0, 1, 2, 3].map((at) => [
      code.let('child', keys.at(first.plus(at))),
      code.value(at),
    ]);
    const [least, which] = lesser(lesser(a, b), lesser(c, d));
    code.if(key.le(least), code.break);
    moveHole(hole, code.let('next', first.plus(which)), least);
  });
  code.if(size.gt(0), () => put(hole, last, key));
}

function settle(): void {
  code.describe('Settles the nearest vertex that is left, until the budget of edges is spent.');
  code.for('at', queued, (at) => {
    const vertex = code.let('vertex', active.at(at));
    queue(vertex, distances.at(vertex));
  });
  queued.set(0);
  code.while([size.gt(0), budget.gt(0)], () => {
    const source = code.let('source', items.at(ROOT));
    const start = code.let('start', out.starts.at(source));
    const end = code.let('row_end', out.starts.at(source.plus(1)));
    const before = code.let('before', distances.at(source));
    // The row comes while the heap is mended.
    out.neighbors.at(start).prefetch();
    out.weights.at(start).prefetch();
    removeRoot();
    places.at(source).set(SETTLED);
    out.starts.at(items.at(ROOT)).prefetch();
    budget.set(budget.minus(end.minus(start).plus(CHILDREN)));
    code.for('edge', { start, end }, (edge) => {
      const target = code.let('target', out.neighbors.at(edge));
      const weight = code.select(weighted.eq(1), out.weights.at(edge), 1);
      const distance = code.let('distance', before.plus(weight));
      // With potentials, rounding could lower a vertex that is settled.
      code.if([distance.lt(distances.at(target)), places.at(target).ne(SETTLED)], () => {
        distances.at(target).set(distance);
        code.if(hasParents.eq(1), () => parents.at(target).set(source));
        queue(target, distance);
      });
    });
  });
}

/** The number of negative weights, and the sum of the squares of the degrees. */
const facts = code.array('facts', 'f64');

function survey(): void {
  code.describe(
    'What the choice of an algorithm and of a window need to know of a weighted graph.',
  );
  const [negative, squares] = [code.let('negative', 0), code.let('squares', 0, 'f64')];
  code.vector('edge', code.let('edges', out.starts.at(size)), (edge) =>
    negative.add(code.select(out.weights.at(edge).lt(0), 1, 0)),
  );
  code.vector('vertex', size, (vertex) => {
    const own = code.let('degree', degree(out, vertex).to('f64'));
    squares.add(own.times(own));
  });
  facts.at(0).set(negative);
  facts.at(1).set(squares);
}

export function lowerDijkstra(): LoopProgram {
  const given = [control, ...Object.values(out), active, potentials];
  const entries = [
    code.entry('settle', [...given, distances, parents, keys, items, places], settle),
    code.entry('survey', [control, out.starts, out.weights, facts], survey),
  ];
  return code.program(entries, { comment: ["Dijkstra's algorithm."] });
}
