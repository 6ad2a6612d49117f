// The vector loop along rows in which no column meets the border.
import { fill, openBlock } from '../../../emit/loops/builder/recording.js';
import { code, type Value } from '../../../emit/loops/index.js';
import { chunkLoop } from './lookups.js';
import { addRun, type Convolution, eachRun } from './masks.js';
import { bind, keep } from './numbering.js';
import { coordinate, displaced, move, type Coordinate, type Point } from './points.js';
import { rangeOf, shortest, type Span } from './spans.js';
import { prefetch, type Sweep } from './stage.js';
import { Translator, type Override } from './translate.js';

/** The columns from `start` up to below `end`, all of which lie from `low` up to and with `high`. */
interface Strip {
  readonly start: Value;
  readonly end: Value;
  readonly low: number;
  readonly high: number;
}

/** The sums of a convolution are kept for this many columns at a time. */
const STRIP = 512;
/** So many neighbouring taps share one load and store of their sum. */
const RUN = 16;

type Work = (translator: Translator, x: Coordinate) => void;

function stripLoop(sweep: Sweep, strip: Strip, work: Work): void {
  const { start, end, low, high } = strip;
  const outside = openBlock();
  const override: Override = (id, point) => {
    const node = sweep.memory.nodes[id];
    let held = sweep.override(id, point);
    if (!held && node.op === 'conv' && !sweep.isLoaded(id))
      fill(outside, () => (held = summed(sweep, strip, node, point)));
    return held;
  };
  code.vector('x', { start, end, lanes: sweep.lanes }, (x) =>
    work(new Translator(sweep.memory, override), coordinate(x, low, high)),
  );
}

/** Compilers vectorize the innermost loop, so the loops over a mask go around that over the columns. */
function summed(sweep: Sweep, strip: Strip, conv: Convolution, point: Point): Value {
  const { shape, precision } = sweep.memory.pipeline;
  const [row, column] = [point.slice(0, -1), point[point.length - 1]];
  const sums = code.scratch(`${conv.name ?? 'conv'}_sums`, precision, STRIP);
  code.vector('n', { end: strip.end.minus(strip.start), lanes: sweep.lanes }, (n) =>
    sums.at(n).set(0),
  );

  const [operand] = conv.operands;
  eachRun(conv, precision, sweep.isLoaded(operand) ? RUN : 1, (taps) => {
    // The loop over the columns takes the part of the step that is not a constant.
    const along = (steps: readonly (number | Coordinate)[]): Coordinate => {
      const step = steps[steps.length - 1];
      return typeof step === 'number' ? coordinate(code.value(step), step, step) : step;
    };
    const { base, offset, low, high } = along(taps[0].steps);
    const [start, end] = [strip.start, strip.end].map((side) => bind(side.plus(base), 'x'));
    const moved = { start, end, low: strip.low + low - offset, high: strip.high + high - offset };
    stripLoop(sweep, moved, (translator, x) => {
      addRun(sums.at(x.base.minus(start)), taps, (steps) => {
        const read = move(row, steps, shape, conv.boundary);
        const at = displaced(x, column.offset + along(steps).offset);
        return { when: read.when, value: () => translator.value(operand, [...read.point, at]) };
      });
    });
  });
  return sums.at(column.base.minus(strip.start));
}

export function vectorLoop(sweep: Sweep, rows: readonly Point[], span: Span): void {
  const { lanes, aligned, halo } = sweep;
  const whole = { ...rangeOf(span), low: span.start.first, high: span.end.last - 1 };
  const pointsAt = (x: Coordinate): Point[] => rows.map((row) => [...row, x]);
  const compute: Work = (translator, x) => translator.write(sweep.stores, pointsAt(x));
  if (sweep.convolves && whole.high - whole.low >= STRIP) {
    return code.for('strip', { ...rangeOf(span), step: STRIP }, (start) => {
      const end = bind(start.plus(STRIP).min(whole.end), 'end');
      stripLoop(sweep, { ...whole, start, end }, compute);
    });
  }
  if (sweep.convolves || !sweep.mayOverlap || shortest(span) < lanes)
    return stripLoop(sweep, whole, compute);

  // Whole vectors only: the first and the last overlap their neighbours, so no remainder is left.
  // A tile's halo starts before the tile, so whole vectors are added to keep this positive.
  const raised = Math.ceil((halo.before[halo.before.length - 1] + 1) / lanes) * lanes;
  const excess = aligned
    ? bind(whole.start.minus(aligned.start.value).plus(raised).remainder(lanes))
    : code.value(0);
  code.for('chunk', { start: whole.start.minus(excess), end: whole.end, step: lanes }, (chunk) => {
    const start = (excess.known === 0 ? chunk : chunk.max(whole.start)).min(whole.end.minus(lanes));
    const first = coordinate(keep(bind(start, 'first')), whole.low, whole.high);
    for (const point of pointsAt(first)) prefetch(sweep, point);
    chunkLoop(sweep, first, compute);
  });
}
