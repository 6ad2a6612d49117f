// What every reader owes to any input: an answer, or an InputError that says where the fault is.
import { InputError } from '../../src/errors.js';
import { Random } from '../random.js';
import { FORMATS, type FormatName, inputFor } from './damage.js';
import type { Source } from './formats.js';

/** Faults of a file or an entry as a whole, which have no place within it. */
const OF_THE_WHOLE =
  /^(array [^]* in )?f (is not a|is an archive|is a .* picture|holds |is encrypted|is compressed|unpacks to|has \d+x\d+ pixels)/;

function isLocated({ place, message }: InputError): boolean {
  if (!place) return OF_THE_WHOLE.test(message) || /^(array [^]* in )?f .*byte \d+/.test(message);
  const { line, column, text } = place;
  return line >= 1 && column >= 1 && column <= (text?.length ?? 0) + 1;
}

/** Throws at the first input that is owed more. Round `n` is the same whatever the others are. */
export function fuzz(format: FormatName, first: number, rounds: number) {
  const counts = { read: 0, refused: 0 };
  for (let round = first; round < first + rounds; round++) {
    const input = inputFor(new Random(Math.imul(round, 0x9e3779b1)), format);
    try {
      (FORMATS[format].read as (source: Source) => unknown)(input);
      counts.read++;
    } catch (cause) {
      counts.refused++;
      if (cause instanceof InputError && isLocated(cause)) continue;
      const shown =
        typeof input === 'string' ? JSON.stringify(input) : Buffer.from(input).toString('hex');
      throw new Error(`${format}, round ${round}: ${String(cause)}\n${shown}`, { cause });
    }
  }
  return counts;
}
