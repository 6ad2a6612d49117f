// A stencil's product without a matrix, and its entries. A *tap* is one offset with its coefficient,
// and a *line* is the points that differ only along the last of the three axes.
import {
  type ArrayView,
  code,
  type Condition,
  type Place,
  type Value,
} from '../../../emit/loops/index.js';
import { clear, indices, inStrip, part, size, STRIP } from './sizes.js';

export const BOUNDARIES = ['zero', 'clamp', 'wrap', 'mirror'] as const;

const offsets = indices('offsets').rows(3);
const coefficients = code.input('coefficients', 'f64');
/** For each part, the taps that read something for the line in hand. */
const reached = code.array('reached', 'i32');

/** The room of each part in `reached`, beyond three numbers for each tap. */
export const SPACING = 32;
const AHEAD = 4 * STRIP;

const EXTENTS = [size.extent0, size.extent1, size.extent2];
const MODES = [size.boundary0, size.boundary1, size.boundary2];

/** The coordinate that a tap reads along an axis, or -1 if it reads a zero. */
function sourceOf(axis: number, wanted: Value): Value {
  const [extent, at] = [EXTENTS[axis], code.let(`at${axis}`, wanted)];
  const within = (period: Value): Value => at.remainder(period).plus(period).remainder(period);
  const period = extent.times(2).minus(2).max(1);
  const outside = {
    zero: code.value(-1),
    clamp: at.max(0).min(extent.minus(1)),
    wrap: within(extent),
    mirror: within(period).min(period.minus(within(period))),
  };
  const chosen = BOUNDARIES.map((name) => outside[name]).reduceRight((others, value, number) =>
    code.select(MODES[axis].eq(number), value, others),
  );
  return code.let(`source${axis}`, code.select([at.ge(0), at.lt(extent)], at, chosen));
}

function coordinatesOf(row: Value): Place[] {
  const line = code.let('line', row.over(size.extent2));
  const first = code.let('first', line.over(size.extent1));
  const second = code.let('second', line.minus(first.times(size.extent1)));
  return [first, second, code.let('third', row.minus(line.times(size.extent2)))];
}

const lineAt = ([first, second]: readonly Value[]): Value =>
  first.times(size.extent1).plus(second).times(size.extent2);

/** The diagonal of a point that no boundary touches, and the sum of its other magnitudes. */
export function centerOf(): Record<'center' | 'others', Value> {
  const [center, others] = ['center', 'others'].map((name) => code.let(name, 0, 'f64'));
  code.for('tap', size.taps, (tap) =>
    code.if(
      [0, 1, 2].map((axis) => offsets.at(tap, axis).eq(0)),
      () => center.add(coefficients.at(tap)),
      () => others.add(code.math('abs', coefficients.at(tap))),
    ),
  );
  return { center, others };
}

/** The part of a line that lies among some rows. */
interface Segment {
  /** The row of the line's first point, and its first two coordinates. */
  readonly line: Value;
  readonly point: readonly Value[];
  /** Whether no tap leaves the grid along those axes. */
  readonly isInner: Condition;
  /** Along the line, its ends, and between them those of the points from which no tap leaves it. */
  readonly ends: readonly [from: Value, inner: Value, outer: Value, to: Value];
}

function forSegments(
  { start, end }: { start: Value; end: Value },
  body: (segment: Segment) => void,
): void {
  const [first, second, from] = coordinatesOf(code.let('row', start));
  const [line, last] = [code.let('line', start.minus(from)), code.let('last', end)];
  code.while(line.plus(from).lt(last), () => {
    const to = code.let('to', last.minus(line).min(size.extent2));
    const inner = code.let('inner', from.max(size.reachLeft).min(to));
    const outer = code.let('outer', to.min(size.extent2.minus(size.reachRight)).max(inner));
    const isInner = [size.reach0, size.reach1].map((reach, axis) => {
      const at = [first, second][axis];
      return [at.ge(reach), at.plus(reach).lt(EXTENTS[axis])];
    });
    body({ line, point: [first, second], isInner, ends: [from, inner, outer, to] });
    line.add(size.extent2);
    from.set(0);
    second.add(1);
    code.if(second.eq(size.extent1), () => {
      first.add(1);
      second.set(0);
    });
  });
}

/** The body is told whether no boundary touches the point. */
export const forPoints = (
  rows: { start: Value; end: Value },
  body: (row: Value, isInner: Condition) => void,
): void =>
  forSegments(rows, ({ line, isInner, ends: [start, inner, outer, end] }) =>
    code.for('at', { start, end }, (at) =>
      body(code.let('row', line.plus(at)), [isInner, at.ge(inner), at.lt(outer)]),
    ),
  );

/** One for each tap, so a column may come twice. A tap that reads a zero gives one on the diagonal. */
export function forTaps(row: Value, body: (column: Value, value: Value, tap: Value) => void): void {
  const point = coordinatesOf(row);
  code.for('tap', size.taps, (tap) => {
    const source = point.map((from, axis) => sourceOf(axis, from.plus(offsets.at(tap, axis))));
    const isRead = source.map((it) => it.ge(0));
    const column = code.let('column', code.select(isRead, lineAt(source).plus(source[2]), row));
    body(column, code.let('value', code.select(isRead, coefficients.at(tap), 0)), tap);
  });
}

/**
 * Stands once before all chunks. Its result sets `sums` to some rows of A x, and may write `STRIP`
 * more.
 */
export function stencilProduct(x: ArrayView): (start: Value, end: Value, sums: ArrayView) => void {
  // A tap's step in rows, its step along the line, and its number. Inner lines all have the same.
  const live = reached
    .from(part.times(size.taps.times(3).plus(SPACING)))
    .held('live')
    .rows(3);
  const [lives, wasInner] = [code.let('lives', 0), code.let('wasInner', 0)];
  const strip = code.scratch('strip', 'f64', STRIP);
  const forLive = (body: (step: Value, along: Value, weight: Value) => void): void =>
    code.for('n', lives, (n) =>
      body(live.at(n, 0), live.at(n, 1), code.let('weight', coefficients.at(live.at(n, 2)))),
    );

  function findLive({ line, point, isInner }: Segment): void {
    lives.set(0);
    code.for('tap', size.taps, (tap) => {
      const source = point.map((from, axis) => sourceOf(axis, from.plus(offsets.at(tap, axis))));
      code.if(
        source.map((it) => it.ge(0)),
        () => {
          [lineAt(source).minus(line), offsets.at(tap, 2), tap].forEach((it, n) =>
            live.at(lives, n).set(it),
          );
          lives.add(1);
        },
      );
    });
    wasInner.set(code.select(isInner, 1, 0));
  }

  return (start, end, sums) =>
    forSegments({ start, end }, (segment) => {
      const [from, inner, outer, to] = segment.ends;
      const [results, read] = [
        sums.from(segment.line).held('results'),
        x.from(segment.line).held('read'),
      ];
      code.if(
        [segment.isInner, wasInner.ne(0)],
        () => {},
        () => findLive(segment),
      );
      code.for('at', { start: inner, end: outer, step: STRIP }, (at) => {
        clear(strip, STRIP);
        forLive((step, along, weight) => {
          const points = read.from(at.plus(step).plus(along)).held('points');
          // This also keeps GCC from jamming two taps into one loop, with the sums in memory.
          points.at(AHEAD).prefetch();
          inStrip((lane) => strip.at(lane).add(weight.times(points.at(lane))));
        });
        inStrip((lane) => results.at(at.plus(lane)).set(strip.at(lane)));
      });
      const before = code.let('before', inner.minus(from));
      code.for('edge', before.plus(to).minus(outer), (edge) => {
        const at = code.let(
          'at',
          edge.plus(code.select(edge.lt(before), from, outer.minus(before))),
        );
        const sum = code.let('sum', 0, 'f64');
        forLive((step, along, weight) => {
          const source = sourceOf(2, at.plus(along));
          code.if(source.ge(0), () => sum.add(weight.times(read.at(step.plus(source)))));
        });
        results.at(at).set(sum);
      });
    });
}
