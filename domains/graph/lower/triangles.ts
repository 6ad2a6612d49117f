// Counts the triangles at each vertex: the row sums of (A·A)∘A. Every edge points to its end of higher
// degree, so a triangle is found once, and no list is longer than about the root of the edges.
import {
  atomic,
  branch,
  breakLoop,
  compare,
  declare,
  element,
  index,
  least,
  loadIndex,
  minus,
  plus,
  select,
  storeIndex,
  times,
  variable,
  whileLoop,
} from '../../../emit/loops/build.js';
import type {
  Entry,
  Expression,
  LoopProgram,
  Procedure,
  Statement,
  Variable,
} from '../../../emit/loops/program.js';
import { vertices } from './frame.js';
import { add, array, each, kernel, named, overParts, part, parts } from './procedures.js';

/** `sizes` has the vertices, the parts, and the first vertex that no part has taken yet. */
const sizes = array('sizes', 'i32');
const [starts, higher] = [array('starts', 'i32', false), array('higher', 'i32', false)];
/** For each edge, the triangles on it whose lowest vertex is its source. So it has one writer. */
const shared = array('shared', 'i32');
/** For each part and vertex, one more than the latest edge that has marked it. */
const marks = array('marks', 'i32');

export const INTERSECTIONS = ['merge', 'mark'] as const;

const BLOCK = 64;

const rowOf = (
  vertex: Expression,
  body: (first: Variable, last: Variable) => Statement[],
): Statement[] =>
  named('first', loadIndex(starts, vertex), (first) =>
    named('last', loadIndex(starts, plus(vertex, 1)), (last) => body(first, last)),
  );

const count = (edge: Expression, by: Expression): Statement =>
  storeIndex(shared, edge, plus(loadIndex(shared, edge), by));

const truth = (...sides: Parameters<typeof compare>): Expression =>
  select([compare(...sides)], 1, 0);

/** Parts take blocks of vertices as they go, since the work of a vertex varies widely. */
function overRows(body: (first: Variable, last: Variable) => Statement[]): Statement[] {
  const block = variable('block');
  return [
    whileLoop(
      [],
      [
        atomic('add', element(sizes, 2), BLOCK, { old: block }),
        ...branch([compare(vertices, '<=', block)], [breakLoop]),
        ...each('vertex', block, least(plus(block, BLOCK), vertices), (vertex) =>
          rowOf(vertex, body),
        ),
      ],
    ),
  ];
}

/** @param intersect Counts on the third edge of each triangle over `edge`, and in `found`. */
const overEdges = (
  first: Variable,
  last: Variable,
  intersect: (from: Variable, to: Variable, found: Variable) => Statement[],
): Statement[] =>
  each('edge', first, last, (edge) =>
    named('found', 0, (found) => [
      ...named('middle', loadIndex(higher, edge), (middle) =>
        rowOf(middle, (from, to) => intersect(from, to, found)),
      ),
      count(edge, found),
    ]),
  );

const merging = (): Procedure =>
  kernel(
    'merge',
    'Intersects the lists of both ends of each edge by walking them in step.',
    overRows((first, last) =>
      overEdges(first, last, (from, to, found) =>
        named('own', first, (own) => [
          whileLoop(
            [compare(own, '<', last), compare(from, '<', to)],
            named('a', loadIndex(higher, own), (a) =>
              named('b', loadIndex(higher, from), (b) => [
                ...branch([compare(a, '==', b)], [count(own, index(1)), add(found, 1)]),
                add(own, truth(a, '<=', b)),
                add(from, truth(b, '<=', a)),
              ]),
            ),
          ),
        ]),
      ),
    ),
  );

const marking = (): Procedure =>
  kernel(
    'mark',
    'Marks the list of each vertex, and looks up those of its neighbours.',
    named('mine', times(part, vertices), (mine) =>
      overRows((first, last) => {
        const markOf = (edge: Variable): Expression => plus(mine, loadIndex(higher, edge));
        return [
          ...each('edge', first, last, (edge) => [storeIndex(marks, markOf(edge), plus(edge, 1))]),
          // A part's rows ascend, so the marks of earlier ones are too small to count.
          ...overEdges(first, last, (from, to, found) =>
            each('other', from, to, (other) =>
              named('mark', loadIndex(marks, markOf(other)), (mark) =>
                branch(
                  [compare(first, '<', mark)],
                  [count(minus(mark, 1), index(1)), add(found, 1)],
                ),
              ),
            ),
          ),
        ];
      }),
    ),
  );

/** One entry for each of `INTERSECTIONS`. */
export function lowerTriangles(): LoopProgram {
  const kernels = [merging(), marking()];
  const entries = kernels.map((callee): Entry => ({
    name: `count_by_${callee.name}`,
    comment: [],
    parameters: [sizes, starts, higher, shared, marks],
    body: [
      declare(vertices, loadIndex(sizes, 0)),
      declare(parts, loadIndex(sizes, 1)),
      ...overParts(callee),
    ],
  }));
  return { comment: ['The triangles on each edge of a graph.'], sizes: [], kernels, entries };
}
