// How the work of a step is cut into parts, and what each counts.
import { code, type LoopKernel, type Value } from '../../../emit/loops/index.js';
import { CONTROL, TALLIES, tally } from './frame.js';

/** Work is cut into `parts`, and a kernel does one `part`. */
export const [part, parts] = [code.variable('part'), code.variable('parts')];

/** A single part starts no threads, which would cost more than a small step. */
export const overParts = (kernel: LoopKernel): void =>
  code.if(
    parts.eq(1),
    () => kernel(0),
    () => code.parallel('part', { end: parts, balance: 'dynamic' }, kernel),
  );

/** The part's range of vertices. It starts at a whole word of a bitmap. */
export function ownRange(): [low: Value, high: Value] {
  const { vertices } = CONTROL;
  const width = code.let('width', vertices.minus(1).over(parts.times(32)).plus(1).times(32));
  const low = code.let('low', part.times(width).min(vertices));
  return [low, code.let('high', low.plus(width).min(vertices))];
}

export const [found, edges, closed] = TALLIES.slice(1).map((name) => code.variable(name));

/** Runs a body that counts in `found`, and if it receives, in `edges` and `closed`. */
export function tallied(start: Value, body: () => void): void {
  for (const counter of [found, edges, closed]) code.let(counter, 0);
  body();
  for (const name of TALLIES) tally(part, name).set({ start, found, edges, closed }[name]);
}
