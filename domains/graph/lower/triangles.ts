// Counts the triangles at each vertex: the row sums of (A·A)∘A. Every edge points to its end of higher
// degree, so a triangle is found once, and no list is longer than about the root of the edges.
import {
  code,
  type Condition,
  type LoopProgram,
  type Place,
  type Value,
} from '../../../emit/loops/index.js';
import { overParts, part, parts } from './parts.js';

/** `sizes` has the vertices, the parts, and the first vertex that no part has taken yet. */
const sizes = code.array('sizes', 'i32');
const { vertices } = sizes.scalars(['vertices']);
/** The graph, with each edge at both ends. */
const both = { starts: code.input('both_starts', 'i32'), neighbors: code.input('both', 'i32') };
/** Without self-loops. */
const degrees = code.array('degrees', 'i32');
/** Each edge only at its end of lower degree. */
const [starts, higher] = [code.array('starts', 'i32'), code.array('higher', 'i32')];
/** The paths of two such edges. */
const paths = code.array('paths', 'f64');
const [triangles, coefficients] = [
  code.array('triangles', 'f64'),
  code.array('coefficients', 'f64'),
];
/** For each edge, the triangles on it whose lowest vertex is its source. So it has one writer. */
const shared = code.array('shared', 'i32');
/** For each part and vertex, one more than the latest edge that has marked it. */
const marks = code.array('marks', 'i32');

export const INTERSECTIONS = ['merge', 'mark'] as const;

export const [ORIENT, SUM_UP] = [INTERSECTIONS.length, INTERSECTIONS.length + 1];

const BLOCK = 64;

type Row = Record<'start' | 'end', Place>;

const rowOf = (vertex: Value): Row => ({
  start: code.let('first', starts.at(vertex)),
  end: code.let('last', starts.at(vertex.plus(1))),
});

/** Parts take blocks of vertices as they go, since the work of a vertex varies widely. */
const overVertices = (body: (vertex: Value) => void): void =>
  code.while(true, () => {
    const start = sizes.at(2).atomic('add', BLOCK);
    code.if(start.ge(vertices), code.break);
    const end = start.plus(BLOCK).min(vertices);
    code.for('vertex', { start, end }, body);
  });

const overRows = (body: (row: Row) => void): void => overVertices((vertex) => body(rowOf(vertex)));

function inParts(name: string, body: () => void): void {
  sizes.at(2).set(0);
  overParts(code.kernel(name, [part], body));
}

/** Runs a body for each neighbour, with 1 if it is higher, and else 0. That is too irregular to branch on. */
function overNeighbors(
  vertex: Value,
  body: (other: Value, isHigher: Value) => void,
  isDone?: () => Condition,
): void {
  const own = code.let('own', degrees.at(vertex));
  code.for('edge', both.starts.span(vertex), (edge) => {
    if (isDone) code.if(isDone(), code.break);
    const other = code.let('other', both.neighbors.at(edge));
    // A tie goes to the higher number.
    const lead = own.minus(degrees.at(other)).plus(vertex.minus(other).operate('>>', 31));
    body(other, lead.operate('>>', 31).operate('&', 1));
  });
}

function orient(): void {
  code.describe('Keeps each edge at its lower end, and counts the paths of two edges.');
  code.let(parts, sizes.at(1));
  inParts('find_degrees', () =>
    overVertices((vertex) => {
      const count = code.let('count', 0);
      code.for('edge', both.starts.span(vertex), (edge) =>
        count.add(code.select(both.neighbors.at(edge).ne(vertex), 1, 0)),
      );
      degrees.at(vertex).set(count);
    }),
  );
  inParts('count_higher', () =>
    overVertices((vertex) => {
      const count = code.let('count', 0);
      overNeighbors(vertex, (_, isHigher) => count.add(isHigher));
      starts.at(vertex.plus(1)).set(count);
    }),
  );
  code.for('vertex', vertices, (vertex) => starts.at(vertex.plus(1)).add(starts.at(vertex)));
  inParts('list_higher', () => {
    const own = code.let('own_paths', 0, 'f64');
    overVertices((vertex) => {
      const { start, end } = rowOf(vertex);
      const at = code.let('at', start);
      const keep = (other: Value, isHigher: Value): void => {
        higher.at(at).set(other);
        at.add(isHigher);
      };
      overNeighbors(vertex, keep, () => at.eq(end));
      // Each edge into the vertex starts a path with each edge out of it.
      const out = code.let('out', end.minus(start));
      own.add(out.to('f64').times(degrees.at(vertex).minus(out).to('f64')));
    });
    paths.at(0).atomic('add', own);
  });
}

function sumUp(): void {
  code.describe(
    'A triangle lies on two edges of its lowest vertex, and on one into each other vertex.',
  );
  code.for('vertex', vertices, (vertex) => {
    const twice = code.let('twice', 0, 'f64');
    code.for('edge', starts.span(vertex), (edge) => {
      twice.add(shared.at(edge).to('f64'));
      triangles.at(higher.at(edge)).add(shared.at(edge).to('f64'));
    });
    triangles.at(vertex).add(twice.over(2));
  });
  code.for('vertex', vertices, (vertex) => {
    const [found, degree] = [triangles.at(vertex), degrees.at(vertex).to('f64')];
    code.if(found.gt(0), () =>
      coefficients.at(vertex).set(found.times(2).over(degree.times(degree.minus(1)))),
    );
  });
}

/** @param intersect Gets the row of the edge's end, and counts the third edge of each triangle. */
const overEdges = (row: Row, intersect: (other: Row, count: (edge: Value) => void) => void): void =>
  code.for('edge', row, (edge) => {
    const found = code.let('found', 0);
    intersect(rowOf(code.let('middle', higher.at(edge))), (third) => {
      shared.at(third).add(1);
      found.add(1);
    });
    shared.at(edge).add(found);
  });

function merge(): void {
  code.describe('Intersects the lists of both ends of each edge by walking them in step.');
  overRows((row) =>
    overEdges(row, ({ start: other, end }, count) => {
      const own = code.let('own', row.start);
      code.while([own.lt(row.end), other.lt(end)], () => {
        const [a, b] = [code.let('a', higher.at(own)), code.let('b', higher.at(other))];
        code.if(a.eq(b), () => count(own));
        own.add(code.select(a.le(b), 1, 0));
        other.add(code.select(b.le(a), 1, 0));
      });
    }),
  );
}

function mark(): void {
  code.describe('Marks the list of each vertex, and looks up those of its neighbours.');
  const mine = marks.from(part.times(vertices)).held('mine');
  overRows((row) => {
    code.for('edge', row, (edge) => mine.at(higher.at(edge)).set(edge.plus(1)));
    // A part's rows ascend, so the marks of earlier ones are too small to count.
    overEdges(row, (others, count) =>
      code.for('other', others, (other) => {
        const marked = code.let('mark', mine.at(higher.at(other)));
        code.if(marked.gt(row.start), () => count(marked.minus(1)));
      }),
    );
  });
}

/** One entry for each of `INTERSECTIONS`, and those before and after them. */
export function lowerTriangles(): LoopProgram {
  const entries = INTERSECTIONS.map((name) =>
    code.entry(`count_by_${name}`, [sizes, starts, higher, shared, marks], () => {
      code.let(parts, sizes.at(1));
      inParts(name, { merge, mark }[name]);
    }),
  );
  entries.push(
    code.entry(
      'orient',
      [sizes, both.starts, both.neighbors, degrees, starts, higher, paths],
      orient,
    ),
    code.entry('sum_up', [sizes, degrees, starts, higher, shared, triangles, coefficients], sumUp),
  );
  return code.program(entries, { comment: ['The triangles on each edge of a graph.'] });
}
