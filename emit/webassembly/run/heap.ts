// The one memory that all modules and threads of a process share, and the arrays that live in it.
import type { ArrayClass } from '../../arrays/storage.js';
import { nextTurn } from '../../host.js';
import type { LoopData } from '../../loops/load.js';
import { inLines, LINE_BYTES, LOW_BYTES, MOST_PAGES, PAGE_BYTES } from '../layout.js';

/** A phone, or a process with a limit on its addresses, may not reserve the most. */
const MAXIMA = [MOST_PAGES, 2 ** 14, 2 ** 11];
/** Memory grows by at least this share, since growing interrupts every thread. */
const GROWTH = 1 / 4;
/** What the collector's records of an array count for. */
const LEAST_ARRAY_BYTES = 2 ** 12;
/** This much is sure to start a collection. */
const MOST_BALLAST = 2 ** 28;

export interface Block {
  readonly start: number;
  readonly bytes: number;
}

/** Each array has a buffer object of its own, which all its views keep alive. */
const owners = new WeakMap<object, Block & { readonly ballast: ArrayBuffer }>();

export const isResident = (data?: LoopData): boolean => owners.has(data?.buffer as object);

interface Views {
  readonly f64: Float64Array;
  readonly f32: Float32Array;
  readonly i32: Int32Array;
  readonly u8: Uint8Array;
}

const viewsOf = ({ buffer }: WebAssembly.Memory): Views => ({
  f64: new Float64Array(buffer),
  f32: new Float32Array(buffer),
  i32: new Int32Array(buffer),
  u8: new Uint8Array(buffer),
});

export class Heap {
  /** Of all the memory. Older ones stay valid, but are shorter. */
  views: Views;
  /** The bytes of the arrays made since the event loop last ran. Only there can any be freed. */
  unswept = 0;
  /** In the order of their addresses, and never adjacent. The last is endless. */
  private readonly gaps = [{ start: LOW_BYTES, end: Infinity }];
  /** From here on, nothing has been touched. */
  private clean = LOW_BYTES;
  private readonly collector = new FinalizationRegistry<Block>((block) => this.free(block));

  constructor(readonly memory: WebAssembly.Memory) {
    this.views = viewsOf(memory);
  }

  /** Nothing, if there is no room. */
  take(wanted: number): Block | undefined {
    const bytes = inLines(wanted) || LINE_BYTES;
    const at = this.gaps.findIndex(({ start, end }) => end - start >= bytes);
    const gap = this.gaps[at];
    const { start } = gap;
    if (!this.reaches(start + bytes + LINE_BYTES)) return undefined;
    gap.start += bytes;
    if (gap.start === gap.end) this.gaps.splice(at, 1);
    this.clean = Math.max(this.clean, start + bytes);
    return { start, bytes };
  }

  free({ start, bytes }: Block): void {
    const { gaps } = this;
    const at = gaps.findIndex((gap) => gap.start > start);
    const [before, after, end] = [gaps[at - 1], gaps[at], start + bytes];
    if (at > 0 && before.end === start) {
      before.end = after.start === end ? gaps.splice(at, 1)[0].end : end;
    } else if (after.start === end) after.start = start;
    else gaps.splice(at, 0, { start, end });
  }

  /** Zeros, which are freed once no view of them is left. Nothing, if there is no room. */
  array<Data extends LoopData>(type: ArrayClass<Data>, length: number): Data | undefined {
    const { clean } = this;
    const block = this.take(length * type.BYTES_PER_ELEMENT);
    if (!block) return undefined;
    // This gives a new buffer object over the same memory.
    this.memory.grow(0);
    const { buffer } = this.memory;
    if (owners.has(buffer) || buffer === this.views.u8.buffer) return void this.free(block);
    const { start, bytes } = block;
    this.views.u8.fill(0, start, Math.min(clean, start + bytes));
    // The collector counts only ordinary buffers. Pages that nothing touches take no memory.
    owners.set(buffer, { start, bytes, ballast: new ArrayBuffer(Math.min(bytes, MOST_BALLAST)) });
    this.collector.register(buffer, block, buffer);
    // The memory must not be left holding the array's own buffer object.
    this.memory.grow(0);
    if (this.unswept === 0) void nextTurn().then(() => (this.unswept = 0));
    this.unswept += Math.max(bytes, LEAST_ARRAY_BYTES);
    return new type(buffer, start, length);
  }

  /** Frees at once an array that nothing will use again. */
  release({ buffer }: LoopData): void {
    const block = owners.get(buffer);
    if (!block) return;
    owners.delete(buffer);
    this.collector.unregister(buffer);
    this.free(block);
  }

  private reaches(end: number): boolean {
    const pages = this.views.u8.length / PAGE_BYTES;
    const needed = Math.ceil(end / PAGE_BYTES) - pages;
    if (needed <= 0) return true;
    if (pages + needed > MOST_PAGES) return false;
    const grows = (more: number): boolean => ifRoom(() => this.memory.grow(more)) !== undefined;
    if (!grows(Math.max(needed, Math.ceil(GROWTH * pages))) && !grows(needed)) return false;
    this.views = viewsOf(this.memory);
    return true;
  }
}

function ifRoom<Result>(make: () => Result): Result | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Nothing, if this process may have no more memory. A page that is not isolated may have it too. */
export function newHeap(): Heap | undefined {
  for (const maximum of MAXIMA) {
    const limits = { initial: (2 * LOW_BYTES) / PAGE_BYTES, maximum, shared: true };
    const heap = ifRoom(() => new Heap(new WebAssembly.Memory(limits)));
    if (heap) return heap;
  }
  return undefined;
}

let made: Heap | undefined;

export const theHeap = (): Heap | undefined => (made ??= newHeap());
