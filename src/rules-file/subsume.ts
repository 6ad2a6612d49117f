// The words `subsume`, `subsume matching` and `subsume extraction`, at the end of a line.

import type { Subsumption } from '../analysis/subsumption.js';
import type { Piece } from '../syntax/line.js';

/** Takes them off the pieces, of which at least `kept` stay. After `=`, they are a pattern. */
export function takeSubsumption(pieces: Piece[], kept: number): Subsumption {
  const last = pieces.at(-1)?.text;
  const from = last === 'matching' || last === 'extraction' ? last : true;
  const start = pieces.length - (from === true ? 1 : 2);
  if (start < kept || pieces[start].text !== 'subsume' || pieces[start - 1].text === '=')
    return false;
  pieces.length = start;
  return from;
}
