// Edge lists as SNAP publishes them. Ids are numbered as they come, and renumbered once all are known.
import { narrowBytes, NumberLines, quoted, valueOf } from '../../emit/arrays/number-lines.js';
import { warn } from '../../emit/host.js';
import { InputError } from '../../src/errors.js';
import { MOST_ENTRIES, MOST_VERTICES } from './program.js';

/** A column is given by its name in the header line, or by its number from 1. */
export interface SnapOptions {
  /** The default is 1. */
  readonly source?: string | number;
  /** The default is 2. */
  readonly target?: string | number;
  /** By default there are no weights. */
  readonly weight?: string | number;
  /** What errors call the file. */
  readonly file?: string;
  /** Takes the warning that edges are missing, in place of `process.emitWarning`. */
  readonly onWarning?: (message: string) => void;
}

export interface SnapEdges<Ids = Float64Array> {
  readonly vertices: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  readonly weights?: Float64Array;
  /** The file's id of each vertex, in ascending order. */
  readonly ids: Ids;
  /** All other columns, by their names in the header line, or else by their numbers from 1. */
  readonly columns: Readonly<Record<string, Float64Array>>;
  /** What the comments at the top say, if anything. */
  readonly directed?: boolean;
}

/** Gives each id a number, in the order in which they come. */
interface Numbering<Ids> {
  readonly count: number;
  /** What an id must be, for errors. */
  readonly demand: string;
  /** For a column of the line that was read last, or -1 if that is no id. */
  numberIn(lines: NumberLines, column: number): number;
  /** The ids in ascending order, and for each number its place among them. */
  sorted(): { ids: Ids; places: Int32Array };
}

/** A `Map` holds no more keys. */
const MOST_LONG_IDS = 2 ** 24;

class LongNumbering implements Numbering<bigint[]> {
  readonly demand = `written in digits, and one of up to ${MOST_LONG_IDS} ids`;
  private readonly numbers = new Map<bigint, number>();

  get count(): number {
    return this.numbers.size;
  }

  numberIn(lines: NumberLines, column: number): number {
    const { word } = lines.words()[column];
    if (!/^\d+$/.test(word)) return -1;
    const id = BigInt(word);
    if (!this.numbers.has(id) && this.count < MOST_LONG_IDS) this.numbers.set(id, this.count);
    return this.numbers.get(id) ?? -1;
  }

  sorted(): { ids: bigint[]; places: Int32Array } {
    const ids = [...this.numbers.keys()].sort((a, b) => (a < b ? -1 : 1));
    const places = new Int32Array(ids.length);
    ids.forEach((id, place) => (places[this.numbers.get(id) as number] = place));
    return { ids, places };
  }
}

/** An open hash table. A `Map` holds only 2^24 keys, and boxes the large ones. */
class ShortNumbering implements Numbering<Float64Array> {
  readonly demand = 'a whole number from 0 to 2^53 - 1, or any larger one with the option longIds';
  count = 0;
  /** Pairs of an id and one more than its number, so that a look-up touches one cache line. */
  private slots = new Float64Array(1 << 10);

  numberIn({ numbers }: NumberLines, column: number): number {
    const id = numbers[column];
    return Number.isSafeInteger(id) && id >= 0 ? this.numberOf(Math.abs(id)) : -1;
  }

  private numberOf(id: number): number {
    const { slots } = this;
    const at = this.placeOf(id);
    if (slots[at + 1] > 0) return slots[at + 1] - 1;
    slots[at] = id;
    slots[at + 1] = ++this.count;
    if (3 * this.count > slots.length) {
      this.slots = new Float64Array(2 * slots.length);
      for (let from = 0; from < slots.length; from += 2) {
        if (slots[from + 1] === 0) continue;
        const to = this.placeOf(slots[from]);
        this.slots[to] = slots[from];
        this.slots[to + 1] = slots[from + 1];
      }
    }
    return this.count - 1;
  }

  sorted(): { ids: Float64Array; places: Int32Array } {
    const { slots, count } = this;
    const [ids, places] = [new Float64Array(count), new Int32Array(count)];
    for (let at = 0; at < slots.length; at += 2)
      if (slots[at + 1] > 0) ids[slots[at + 1] - 1] = slots[at];
    ids.sort().forEach((id, place) => (places[this.numberOf(id)] = place));
    return { ids, places };
  }

  private placeOf(id: number): number {
    const { slots } = this;
    const mask = slots.length - 2;
    let mixed = Math.imul(id ^ Math.imul(id / 2 ** 32, 0x9e3779b9), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
    let at = ((mixed ^ (mixed >>> 16)) & mask) >>> 0;
    while (slots[at + 1] > 0 && slots[at] !== id) at = ((at + 2) & mask) >>> 0;
    return at;
  }
}

interface Header {
  readonly comments: string;
  /** Of each column. Without a header line they are numerals. */
  readonly names: readonly string[];
}

/** Stops before the first edge, and sets the separator. */
function readHeader(lines: NumberLines): Header {
  let [comments, text] = ['', lines.readText()];
  if (text === '') throw lines.fault('the file is empty');
  for (; text.startsWith('#') || /^[,; ]+$/.test(text); text = lines.readText())
    if (/^#\s*((un)?directed|nodes)/i.test(text)) comments += `${text}\n`;
  if (text === '') return { comments, names: [] };
  if (text.startsWith('%'))
    throw lines.fault('comments start with #. For a Matrix Market file, use readMatrixMarket');
  // Two numbers with only blanks between them show that a later comma is a decimal one.
  const mark = /^[\d.]+ +[\d.]/.test(text) ? undefined : /^[^#]*?([,;])/.exec(text)?.[1];
  lines.separator = mark === ',' || mark === ';' ? mark : ' ';
  const words = lines.words().map(({ word }) => word);
  if (words.length < 2) throw lines.fault('a line must have a source and a target', Infinity);
  if (words.some((word) => /^[+-]?\.?\d/.test(word) || valueOf(word) !== undefined)) {
    lines.unread();
    lines.authority = 'the first edge';
    return { comments, names: words.map((_, at) => String(at + 1)) };
  }
  const unfit = words.findIndex((word, at) => word === '' || words.indexOf(word) < at);
  if (unfit >= 0) throw lines.fault('each column of the header needs a name of its own', unfit);
  return { comments, names: words };
}

const ROLES = ['source', 'target', 'weight'] as const;
const USUAL_NAMES = [/^(source|src|from)/i, /^(target|dst|dest|to$|to[_ ]|tonode)/i];

/** The column of each role, from 0, or -1. */
function chooseColumns(lines: NumberLines, { names }: Header, options: SnapOptions): number[] {
  const chosen = ROLES.map((role, usual) => {
    const given = options[role];
    if (given === undefined) {
      if (role === 'weight') return -1;
      const named = names.findIndex((name) => USUAL_NAMES[usual].test(name));
      if (named < 0 || USUAL_NAMES[usual].test(names[usual])) return usual;
      throw lines.fault(
        `the ${role} is read from column ${usual + 1}, but this looks like it. Name its column in the option ${role}`,
        named,
      );
    }
    const at = names.findIndex((name, column) => given === name || given === column + 1);
    if (at >= 0 || names.length === 0) return at;
    throw lines.fault(
      `the option ${role} is ${quoted(String(given))}, but the columns are: ${names.join(', ')}`,
    );
  });
  const again = chosen.findIndex((column, role) => column >= 0 && chosen.indexOf(column) < role);
  if (again >= 0)
    throw new InputError(
      `column ${chosen[again] + 1} cannot be both the ${ROLES[chosen.indexOf(chosen[again])]} and the ${ROLES[again]}`,
    );
  return chosen;
}

/** @internal What the top of a file says of the rest. */
export interface Layout extends Header {
  /** The bytes before the first edge. */
  readonly start: number;
  readonly separator: string;
  /** The columns of the source, the target and the weight, and what errors call each column. */
  readonly chosen: readonly number[];
  readonly fields: readonly string[];
  readonly directed?: boolean;
}

function readLayout(lines: NumberLines, length: number, options: SnapOptions): Layout {
  const header = readHeader(lines);
  const chosen = chooseColumns(lines, header, options);
  const kind = /^#\s*(un)?directed\b/im.exec(header.comments);
  return {
    ...header,
    start: length - lines.bytesLeft,
    separator: lines.separator,
    chosen,
    fields: header.names.map((it, at) => ROLES[chosen.indexOf(at)] ?? `column ${it}`),
    directed: kind ? kind[1] === undefined : undefined,
  };
}

/** @internal For text in UTF-8. */
export const layoutOf = (head: Uint8Array, options: SnapOptions): Layout =>
  readLayout(
    new NumberLines(narrowBytes(head, options.file ?? '', 'edge list'), '#', options.file),
    head.length,
    options,
  );

/** @internal Some files state each undirected edge once and list it twice, so only too few are suspect. */
export function warnIfShort(
  { comments }: Layout,
  count: number,
  name: string,
  onWarning: (message: string) => void,
): void {
  const stated = Number(/^#\s*nodes:.*edges: *(\d+)/im.exec(comments)?.[1]);
  if (count < stated)
    onWarning(`${name} states ${stated} edges, but has ${count}. It may be truncated`);
}

/** At least the number of lines that are not empty. */
function countLines(bytes: Uint8Array): number {
  let count = 1;
  for (let at = 1; at < bytes.length; at++)
    if ((bytes[at] === 10 || bytes[at] === 13) && bytes[at - 1] !== 10 && bytes[at - 1] !== 13)
      count++;
  return count;
}

/** Reads an edge list, plain or gzipped. Each line gives an edge, also if it is repeated or a self-loop. */
export function readSnap(
  content: Uint8Array | string,
  options?: SnapOptions & { readonly longIds?: false },
): SnapEdges;
/** With `longIds`, ids may have any length, and the reading takes longer. */
export function readSnap(
  content: Uint8Array | string,
  options: SnapOptions & { readonly longIds: true },
): SnapEdges<bigint[]>;
export function readSnap(
  content: Uint8Array | string,
  options: SnapOptions & { readonly longIds?: boolean } = {},
): SnapEdges<Float64Array | bigint[]> {
  const { file, onWarning = warn } = options;
  const name = file ?? 'the edge list';
  const bytes = narrowBytes(content, name, 'edge list');
  const lines = new NumberLines(bytes, '#', file);
  const header = readLayout(lines, bytes.length, options);
  const { chosen, fields, directed } = header;
  const [source, target, weight] = chosen;
  const others = [...fields.keys()].filter((at) => at !== source && at !== target);

  // Each number takes a digit and a separator.
  const room = Math.min(countLines(bytes), Math.ceil(lines.bytesLeft / 2 / (fields.length || 1)));
  const [sources, targets] = [new Int32Array(room), new Int32Array(room)];
  const values = others.map(() => new Float64Array(room));
  const numbering = options.longIds ? new LongNumbering() : new ShortNumbering();
  const vertexIn = (column: number): number => {
    const number = numbering.numberIn(lines, column);
    if (number >= 0) return number;
    const { word } = lines.words()[column];
    throw lines.fault(
      `the ${fields[column]} must be ${numbering.demand}, not ${quoted(word)}`,
      column,
    );
  };
  let count = 0;
  for (; lines.read(fields); count++) {
    sources[count] = vertexIn(source);
    targets[count] = vertexIn(target);
    for (let at = 0; at < others.length; at++) values[at][count] = lines.numbers[others[at]];
    if (weight >= 0 && !Number.isFinite(lines.numbers[weight]))
      throw lines.fault('the weight must be finite', weight);
    if (count === MOST_ENTRIES || numbering.count > MOST_VERTICES)
      throw lines.fault(`a graph has up to ${MOST_VERTICES} vertices and ${MOST_ENTRIES} edges`);
  }
  const { ids, places } = numbering.sorted();
  for (const ends of [sources, targets])
    for (let edge = 0; edge < count; edge++) ends[edge] = places[ends[edge]];

  warnIfShort(header, count, name, onWarning);
  const kept = others.map((column, at) => [column, values[at].subarray(0, count)] as const);
  const weights = kept.find(([column]) => column === weight)?.[1];
  return {
    vertices: ids.length,
    sources: sources.subarray(0, count),
    targets: targets.subarray(0, count),
    ...(weights && { weights }),
    ids,
    columns: Object.fromEntries(
      kept.flatMap(([column, data]) => (column === weight ? [] : [[header.names[column], data]])),
    ),
    ...(directed !== undefined && { directed }),
  };
}
