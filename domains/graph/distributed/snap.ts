// A SNAP file that processes read. Its head and any line that they refuse come here, so that the rules
// and errors are those of `readSnap`.
import type { EdgeFile, GraphParts } from '../../../emit/graphs/parts.js';
import { InputError, locate } from '../../../src/errors.js';
import { type Layout, layoutOf, readSnap, type SnapOptions } from '../snap.js';

const [LF, CR] = [10, 13];
const [FIRST_BYTES, MOST_BYTES] = [2 ** 14, 2 ** 26];

const isBreak = (byte: number): boolean => byte === LF || byte === CR;

/** Whole lines, up to and with the first that is no comment. */
async function readHead(
  parts: GraphParts,
  path: string,
  options: SnapOptions,
  signal?: AbortSignal,
): Promise<{ head: Uint8Array; layout: Layout }> {
  for (let wanted = FIRST_BYTES; wanted <= MOST_BYTES; wanted *= 8) {
    const bytes = await parts.head(path, wanted, signal);
    const begins = (...first: number[]): boolean => first.every((byte, at) => bytes[at] === byte);
    if (begins(0xff, 0xfe) || begins(0xfe, 0xff))
      throw new InputError(`${path} is in UTF-16, which processes do not read. Save it as UTF-8`);
    if (begins(0x1f, 0x8b)) throw new InputError(`${path} is gzipped twice. Unpack it`);
    const isWhole = bytes.length < wanted;
    // A CR at the very end may be the first half of a break.
    const head = isWhole
      ? bytes
      : bytes.subarray(0, bytes.subarray(0, -1).findLastIndex(isBreak) + 1);
    if (!isWhole && head.every((byte) => byte <= 32) && wanted < MOST_BYTES) continue;
    const layout = layoutOf(isWhole || head.length > 0 ? head : bytes, options);
    if (!isWhole && layout.fields.length === 0) continue;
    const start = Math.max(layout.start, begins(0xef, 0xbb, 0xbf) ? 3 : 0);
    const [isNamed, after] = [layout.names[0] !== '1', head.subarray(start).findIndex(isBreak)];
    const end = isNamed ? start : after < 0 ? head.length : start + after + 1;
    return { head: head.slice(0, end), layout: { ...layout, start } };
  }
  throw new InputError(`${path} has no edge in its first ${MOST_BYTES} bytes`);
}

export async function openSnap(
  parts: GraphParts,
  path: string,
  given: SnapOptions,
  signal?: AbortSignal,
): Promise<{ file: EdgeFile; layout: Layout }> {
  const options = { ...given, file: path, onWarning: () => undefined };
  const { head, layout } = await readHead(parts, path, options, signal);
  const { start, separator, fields, chosen } = layout;
  const [source, target, weight] = chosen;

  function refuse(line: number, text: string): Error {
    const isFirst = !isBreak(head[head.length - 1]);
    try {
      readSnap(
        Uint8Array.from([...head, ...new TextEncoder().encode(isFirst ? '' : text)]),
        options,
      );
    } catch (error) {
      if (!(error instanceof InputError && error.place)) throw error;
      const [heading] = locate('', error.place).split('\n');
      const [cause] = error.message.slice(heading.length).split('\n');
      return new InputError(cause, { ...error.place, line });
    }
    const place = { file: path, line, column: Math.max(0, text.search(/[^\t-~]/)) + 1 };
    return new InputError('processes read only ASCII outside comments. Replace this character', {
      ...place,
      text: text.split('\n')[0],
    });
  }

  const columns = Math.max(fields.length, 2);
  return { file: { path, start, separator, columns, source, target, weight, refuse }, layout };
}
