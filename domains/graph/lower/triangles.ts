// Counts the triangles at each vertex: the row sums of (A·A)∘A. Every edge points to its end of higher
// degree, so a triangle is found once, and no list is longer than about the root of the edges.
import { code, type LoopProgram, type Place, type Value } from '../../../emit/loops/index.js';
import { overParts, part, parts } from './parts.js';

/** `sizes` has the vertices, the parts, and the first vertex that no part has taken yet. */
const sizes = code.array('sizes', 'i32');
const { vertices } = sizes.scalars(['vertices']);
const [starts, higher] = [code.input('starts', 'i32'), code.input('higher', 'i32')];
/** For each edge, the triangles on it whose lowest vertex is its source. So it has one writer. */
const shared = code.array('shared', 'i32');
/** For each part and vertex, one more than the latest edge that has marked it. */
const marks = code.array('marks', 'i32');

export const INTERSECTIONS = ['merge', 'mark'] as const;

const BLOCK = 64;

type Row = Record<'start' | 'end', Place>;

const rowOf = (vertex: Value): Row => ({
  start: code.let('first', starts.at(vertex)),
  end: code.let('last', starts.at(vertex.plus(1))),
});

/** Parts take blocks of vertices as they go, since the work of a vertex varies widely. */
const overRows = (body: (row: Row) => void): void =>
  code.while(true, () => {
    const start = sizes.at(2).atomic('add', BLOCK);
    code.if(start.ge(vertices), code.break);
    const end = start.plus(BLOCK).min(vertices);
    code.for('vertex', { start, end }, (vertex) => body(rowOf(vertex)));
  });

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

/** One entry for each of `INTERSECTIONS`. */
export function lowerTriangles(): LoopProgram {
  const entries = INTERSECTIONS.map((name) =>
    code.entry(`count_by_${name}`, [sizes, starts, higher, shared, marks], () => {
      code.let(parts, sizes.at(1));
      overParts(code.kernel(name, [part], { merge, mark }[name]));
    }),
  );
  return code.program(entries, { comment: ['The triangles on each edge of a graph.'] });
}
