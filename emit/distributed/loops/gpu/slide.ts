// Moves a temporary to a lower place that may overlap its own, with all threads of a GPU.
import { type ArrayView, code, type Value } from '../../../loops/index.js';
import type { Slide } from '../storage.js';
import { FULL_GRID } from './blocking.js';

/** The fewest moves for each thread that repay cutting the chains. */
const LINKS = 16;

/**
 * Each element takes the place of the one a `distance` below, so those form chains, each for one thread.
 * If they are few, they are cut into pieces, and what the next piece will overwrite is saved first.
 */
export function slideOnGrid(workspace: ArrayView, { offset, length, to }: Slide): void {
  const distance = offset - to;
  const [source, target] = [workspace.from(offset), workspace.from(to)];
  const links = Math.ceil(length / distance);
  const span = distance * Math.max(LINKS, Math.ceil((links * distance) / FULL_GRID));
  const follow = (start: Value, end: Value | number): void =>
    code.for('i', { start, end, step: distance }, (i) => target.at(i).set(source.at(i)));
  if (span >= length || distance >= FULL_GRID)
    return code.parallel('chain', Math.min(distance, length), (chain) => follow(chain, length));

  const pieces = Math.ceil(length / span);
  const saved = code.scratch('saved', workspace.type, pieces * distance).rows(distance);
  const overPieces = (body: (first: Value, last: Value, held: ArrayView) => void): void =>
    code.parallel('piece', pieces, (piece) =>
      code.parallel('chain', distance, (chain) => {
        const first = code.let('first', piece.times(span).plus(chain));
        body(first, first.plus(span - distance), saved.from(piece, chain));
      }),
    );
  overPieces((_, last, held) => code.if(last.lt(length), () => held.at(0).set(source.at(last))));
  overPieces((first, last, held) => {
    follow(first, last.min(length));
    code.if(last.lt(length), () => target.at(last).set(held.at(0)));
  });
}
