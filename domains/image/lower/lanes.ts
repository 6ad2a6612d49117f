// The vector loop along rows in which no column meets the border.
import {
  assign,
  element,
  index,
  least,
  literal,
  minus,
  most,
  plus,
  remainder,
} from '../../../emit/loops/build.js';
import type { Expression } from '../../../emit/loops/program.js';
import type { Block } from './block.js';
import { chunkLoop } from './lookups.js';
import { addRun, eachRun } from './masks.js';
import { coordinate, displaced, move, type Coordinate, type Point } from './points.js';
import { rangeOf, shortest, type Span } from './spans.js';
import { Translator, type Memory, type Override } from './translate.js';

export interface Body {
  readonly memory: Memory;
  readonly override: Override;
  /** The elements that the widest vectors hold. */
  readonly lanes: number;
  /** Whether a convolution is inlined. */
  readonly convolves: boolean;
  /** Given if a point may be computed twice, and the target has vectors. */
  readonly chunks?: {
    /** A column at which vectors are aligned, if one is known. */
    readonly aligned?: Expression;
    /** How far before that column a row may start. */
    readonly halo: number;
    /** Asks for the memory that is needed some time after a vector at this point. */
    prefetch(block: Block, point: Point): void;
  };
  isLoaded(node: number): boolean;
  /** Computes and stores the points. */
  compute(translator: Translator, points: readonly Point[]): void;
}

/** The columns from `start` up to below `end`, all of which lie from `low` up to and with `high`. */
interface Strip {
  readonly start: Expression;
  readonly end: Expression;
  readonly low: number;
  readonly high: number;
}

/** The sums of a convolution are kept for this many columns at a time. */
const STRIP = 512;
/** So many neighbouring taps share one load and store of their sum. */
const RUN = 16;

function stripLoop(
  block: Block,
  body: Body,
  strip: Strip,
  fill: (translator: Translator, x: Coordinate) => void,
): void {
  const { start, end, low, high } = strip;
  block.loop('x', { start, end, schedule: 'vector', lanes: body.lanes }, (inner, x) => {
    const override: Override = (node, point) =>
      body.override(node, point, inner) ?? summedBefore(block, body, strip, node, point);
    fill(new Translator(body.memory, inner, override), coordinate(x, low, high));
  });
}

/** Compilers vectorize the innermost loop, so the loops over a mask go around that over the columns. */
function summedBefore(
  block: Block,
  body: Body,
  strip: Strip,
  node: number,
  point: Point,
): Expression | undefined {
  const conv = body.memory.nodes[node];
  if (conv.op !== 'conv' || body.isLoaded(node)) return undefined;
  const { shape, precision } = body.memory.pipeline;
  const [row, column] = [point.slice(0, -1), point[point.length - 1]];
  const sums = block.scratch(`${conv.name ?? 'conv'}_sums`, precision, STRIP);
  const range = {
    end: minus(strip.end, strip.start),
    schedule: 'vector',
    lanes: body.lanes,
  } as const;
  block.loop('n', range, (inner, n) =>
    inner.push(assign(element(sums, n), '=', literal(precision, 0))),
  );

  const [operand] = conv.operands;
  eachRun(block, conv, precision, body.isLoaded(operand) ? RUN : 1, (tapBlock, taps) => {
    // The loop over the columns takes the part of the step that is not a constant.
    const along = (steps: readonly (number | Coordinate)[]): Coordinate => {
      const step = steps[steps.length - 1];
      return typeof step === 'number' ? coordinate(literal('index', step), step, step) : step;
    };
    const { base, offset, low, high } = along(taps[0].steps);
    const [start, end] = [strip.start, strip.end].map((side) =>
      tapBlock.bind(plus(side, base), 'x'),
    );
    const moved = { start, end, low: strip.low + low - offset, high: strip.high + high - offset };
    stripLoop(tapBlock, body, moved, (translator, x) => {
      addRun(translator.block, element(sums, minus(x.base, start)), taps, (steps) => {
        const read = move(tapBlock, row, steps, shape, conv.boundary);
        const at = displaced(x, column.offset + along(steps).offset);
        return { when: read.when, value: () => translator.value(operand, [...read.point, at]) };
      });
    });
  });
  return element(sums, minus(column.base, strip.start));
}

export function vectorLoop(block: Block, body: Body, rows: readonly Point[], span: Span): void {
  const { lanes, chunks } = body;
  const whole = { ...rangeOf(span), low: span.start.first, high: span.end.last - 1 };
  const compute = (translator: Translator, x: Coordinate): void =>
    body.compute(
      translator,
      rows.map((row) => [...row, x]),
    );
  if (body.convolves && whole.high - whole.low >= STRIP) {
    return block.loop('strip', { ...rangeOf(span), step: STRIP }, (outer, start) => {
      const end = outer.bind(least(plus(start, STRIP), whole.end), 'end');
      stripLoop(outer, body, { ...whole, start, end }, compute);
    });
  }
  if (body.convolves || !chunks || shortest(span) < lanes)
    return stripLoop(block, body, whole, compute);

  // Whole vectors only: the first and the last overlap their neighbours, so no remainder is left.
  const { aligned, prefetch } = chunks;
  // A tile's halo starts before the tile, so whole vectors are added to keep this positive.
  const raised = Math.ceil((chunks.halo + 1) / lanes) * lanes;
  const excess = aligned
    ? block.bind(remainder(plus(minus(whole.start, aligned), raised), lanes))
    : index(0);
  const isAligned = excess.kind === 'literal' && excess.value === 0;
  const range = { start: minus(whole.start, excess), end: whole.end, step: lanes };
  block.loop('chunk', range, (outer, chunk) => {
    const first = least(isAligned ? chunk : most(chunk, whole.start), minus(whole.end, lanes));
    const start = outer.keep(outer.bind(first, 'first'));
    for (const row of rows) prefetch(outer, [...row, coordinate(start, whole.low, whole.high)]);
    chunkLoop(outer, body, coordinate(start, whole.low, whole.high), compute);
  });
}
