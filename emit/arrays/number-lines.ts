// Reads lines of numbers from bytes. A plain line is parsed in place. Any other is decoded and cleaned,
// so that only the slow path knows about encodings, rare spellings and messages.
import { getBOMEncoding } from '#decoding';
import { InputError } from '../../src/errors.js';
import { cleanText, decodeText } from '../../src/text.js';
import { gunzip } from './compression.js';

const [TAB, LF, CR, SPACE, PLUS, MINUS, POINT, ZERO] = [...'\t\n\r +-.0'].map((it) =>
  it.charCodeAt(0),
);
const [LOWER_D, LOWER_E, LOWER_CASE] = [0x64, 0x65, 0x20];

/** Exact, as is every whole number below 2^53. So one product or quotient of the two rounds right. */
const POWERS = Float64Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));

const WINDOW_BYTES = 1 << 16;
/** Only a comment may be longer. */
const LINE_BYTES = 1 << 12;
const utf8 = new TextDecoder();
const oneForEachByte = new TextDecoder('latin1');

/** Fortran writes D or Q for E, and no letter before an exponent of three digits. */
const NUMERAL = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[edq]([+-]?\d+)|(?<=\.\d*)([+-]\d{3}))?$/i;

/** Real matrices shrink about fivefold, and the most regular ones some dozens of times. */
const UNPACKED = { free: 2 ** 24, ratio: 256, most: 2 ** 31 };

/** Beyond this, decoded UTF-16 would not fit a string. */
const WIDE_BYTES = 2 ** 29;

/** Text in which ASCII stands for itself. `name` and `kind` are for errors. */
export function narrowBytes(content: Uint8Array | string, name: string, kind: string): Uint8Array {
  if (typeof content === 'string') return new TextEncoder().encode(content);
  if (!ArrayBuffer.isView(content))
    throw new InputError(`${name} must be a Uint8Array or a string`);
  let bytes: Uint8Array = new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  const has = (magic: string, at = 0): boolean =>
    String.fromCharCode(...bytes.subarray(at, at + magic.length)) === magic;
  const mostFrom = (packed: number): number =>
    Math.min(Math.max(UNPACKED.free, UNPACKED.ratio * packed), UNPACKED.most);
  if (has('\x1f\x8b')) bytes = gunzip(bytes, mostFrom, name);
  if (['PK\x03\x04', 'BZh', '\xfd7zXZ'].some((magic) => has(magic)) || has('ustar', 257))
    throw new InputError(`${name} is an archive. Unpack it, and give the ${kind} in it`);
  if ((getBOMEncoding(bytes) ?? 'utf-8') === 'utf-8') return bytes;
  if (bytes.length > WIDE_BYTES)
    throw new InputError(`${name} is too large to be read as UTF-16. Save it as UTF-8`);
  return new TextEncoder().encode(decodeText(bytes, name));
}

export function valueOf(word: string): number | undefined {
  if (/^[+-]?nan$/i.test(word)) return NaN;
  if (/^[+-]?inf(inity)?$/i.test(word)) return word.startsWith('-') ? -Infinity : Infinity;
  const parts = NUMERAL.exec(word);
  return parts ? Number(`${parts[1]}e${parts[2] ?? parts[3] ?? 0}`) : undefined;
}

export const quoted = (word: string): string =>
  JSON.stringify(word.length > 40 ? `${word.slice(0, 40)}...` : word);

export class NumberLines {
  /** Those of the line that was read last. */
  numbers = new Float64Array(3);
  /** What stands between two numbers. A space stands for any run of blanks. */
  separator: ' ' | ',' | ';' = ' ';
  /** What says how many numbers a line has, for errors. */
  authority = 'the header';
  private start = 0;
  private next = 0;
  /** Some of the bytes as text, for the numerals that only `Number` can round. */
  private window = '';
  private windowStart = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly comment: '%' | '#',
    private readonly file?: string,
  ) {}

  get bytesLeft(): number {
    return this.bytes.length - this.next;
  }

  /** The next line that is not blank, and an empty text at the end. */
  readText(): string {
    while (this.bytesLeft > 0) {
      this.advance();
      const text = this.firstByte() === LF ? '' : this.text().trim();
      if (text) return text;
    }
    return '';
  }

  /** Makes the line that was read last the next one. */
  unread(): void {
    this.next = this.start;
  }

  /** Those of the line that was read last, up to its comment. A spreadsheet may quote them, and pad a row. */
  words(): { word: string; index: number }[] {
    const [content] = this.text().split(this.comment, 1);
    const { separator } = this;
    const field =
      separator === ' ' ? /\S+/g : new RegExp(`(?<=^|${separator})[^${separator}]*`, 'g');
    const words = [...content.matchAll(field)].map(({ 0: text, index }) => ({
      word: text.trim().replace(/^"(.*)"$/, '$1'),
      index: index + Math.max(0, text.search(/\S/)),
    }));
    return words.slice(0, words.findLastIndex(({ word }) => word !== '') + 1);
  }

  /**
   * Reads the next line that is neither empty nor a comment, and gives false at the end.
   * @param fields What each number of the line is.
   */
  read(fields: readonly string[]): boolean {
    if (this.numbers.length < fields.length) this.numbers = new Float64Array(fields.length);
    while (this.bytesLeft > 0) {
      if (this.readPlain(fields.length)) return true;
      this.advance();
      const first = this.firstByte();
      if (first !== this.comment.charCodeAt(0) && first !== LF && this.readAny(fields)) return true;
    }
    return false;
  }

  /** An error at a word of the line that was read last, or else at that line's end. */
  fault(message: string, word = 0): InputError {
    const { bytes, file, start } = this;
    let line = 1;
    for (let at = 0; at < start; at++)
      if (bytes[at] === LF || (bytes[at] === CR && bytes[at + 1] !== LF)) line++;
    const text = this.text().trimEnd();
    const isComment = text.trimStart().startsWith(this.comment);
    const words = isComment ? [...text.matchAll(/\S+/g)] : this.words();
    const column = (words.at(word)?.index ?? text.length) + 1;
    const advice = /[\0\ufffd]/.test(text) ? '. This line is not text. Save the file as UTF-8' : '';
    return new InputError(message + advice, { file, line, column, text });
  }

  private advance(): void {
    const { bytes } = this;
    let at = (this.start = this.next);
    while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
    this.next = this.afterBreak(at);
  }

  /** After the indent of the line that was read last. A blank line gives LF. */
  private firstByte(): number {
    const { bytes } = this;
    let at = this.start;
    while (bytes[at] === SPACE || bytes[at] === TAB) at++;
    return at === bytes.length || bytes[at] === CR ? LF : bytes[at];
  }

  private afterBreak(at: number): number {
    const { bytes } = this;
    if (at >= bytes.length) return at;
    return at + (bytes[at] === CR && bytes[at + 1] === LF ? 2 : 1);
  }

  private text(): string {
    const end = Math.min(this.next, this.start + LINE_BYTES);
    return cleanText(utf8.decode(this.bytes.subarray(this.start, end)));
  }

  private readAny(fields: readonly string[]): boolean {
    if (this.next - this.start > LINE_BYTES && !this.text().includes(this.comment))
      throw this.fault(`this line is longer than ${LINE_BYTES} bytes. Each entry needs its own`);
    const words = this.words();
    if (words.length === 0) return false;
    words.slice(0, fields.length).forEach(({ word }, n) => {
      const value = valueOf(word);
      if (value === undefined) {
        const between = this.separator === ' ' ? 'spaces' : quoted(this.separator);
        const advice = /[,; ]/.test(word)
          ? `. Use ${between} between numbers, and a decimal point`
          : '';
        throw this.fault(`the ${fields[n]} must be a number, not ${quoted(word)}${advice}`, n);
      }
      this.numbers[n] = value;
    });
    if (words.length > fields.length)
      throw this.fault(
        `by ${this.authority}, this line has only: ${fields.join(', ')}`,
        fields.length,
      );
    if (words.length < fields.length) {
      const advice = this.bytesLeft === 0 ? '. The file may be truncated' : '';
      throw this.fault(`the ${fields[words.length]} is missing${advice}`, words.length);
    }
    return true;
  }

  /** Reads nothing unless the line is just so many decimal numerals in ASCII. */
  private readPlain(count: number): boolean {
    const { bytes, numbers } = this;
    const end = bytes.length;
    let at = this.next;
    let byte = bytes[at];
    const separator = this.separator.charCodeAt(0);
    for (let n = 0; n < count; n++) {
      if (n > 0) {
        if (byte !== separator && (byte !== TAB || separator !== SPACE)) return false;
        byte = ++at < end ? bytes[at] : LF;
      }
      while (byte === SPACE || byte === TAB) byte = ++at < end ? bytes[at] : LF;
      const sign = byte === MINUS ? -1 : 1;
      if (byte === MINUS || byte === PLUS) byte = ++at < end ? bytes[at] : LF;
      const first = at;
      let whole = 0;
      let point = -1;
      for (; ; byte = ++at < end ? bytes[at] : LF) {
        if (byte >= ZERO && byte <= ZERO + 9) whole = whole * 10 + (byte - ZERO);
        else if (byte === POINT && point < 0) point = at;
        else break;
      }
      if (at - first === (point < 0 ? 0 : 1)) return false;
      let power = point < 0 ? 0 : point + 1 - at;
      const letter = byte | LOWER_CASE;
      if (letter === LOWER_E || letter === LOWER_D) {
        byte = ++at < end ? bytes[at] : LF;
        const direction = byte === MINUS ? -1 : 1;
        if (byte === MINUS || byte === PLUS) byte = ++at < end ? bytes[at] : LF;
        if (byte < ZERO || byte > ZERO + 9) return false;
        let exponent = 0;
        for (; byte >= ZERO && byte <= ZERO + 9; byte = ++at < end ? bytes[at] : LF)
          exponent = exponent * 10 + (byte - ZERO);
        power += direction * exponent;
      }
      if (whole <= Number.MAX_SAFE_INTEGER && Math.abs(power) < POWERS.length)
        numbers[n] = sign * (power < 0 ? whole / POWERS[-power] : whole * POWERS[power]);
      else if (at - first > LINE_BYTES) return false;
      else {
        const numeral = this.ascii(first, at);
        numbers[n] = sign * Number(letter === LOWER_D ? numeral.replace(/d/i, 'e') : numeral);
      }
    }
    while (byte === SPACE || byte === TAB) byte = ++at < end ? bytes[at] : LF;
    if (byte !== LF && byte !== CR) return false;
    this.start = this.next;
    this.next = this.afterBreak(at);
    return true;
  }

  private ascii(start: number, end: number): string {
    if (end > this.windowStart + this.window.length) {
      this.windowStart = start;
      this.window = oneForEachByte.decode(this.bytes.subarray(start, start + WINDOW_BYTES));
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }
}
