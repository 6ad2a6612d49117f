// Lays out a call in the memory. Arrays that lie elsewhere are copied in, and back.
import type { LoopData } from '../../loops/load.js';
import { BYTES } from '../../loops/program.js';
import { inLines, JOB, type WasmModule } from '../layout.js';
import { type Block, type Heap, isResident } from './heap.js';

export function decoded(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  return new Uint8Array(letters.length).map((_, n) => letters.charCodeAt(n));
}

/** Code is told of this many threads for each, so that a slow core does not hold up the others. */
const SHARES = 4;

/** The block of a call holds its job, its constants, a stack for each thread, and the copies. */
export class Jobs {
  private readonly constants: Uint8Array;
  private readonly stacksAt: number;
  private readonly copiesAt: number;

  constructor(
    private readonly source: WasmModule,
    private readonly heap: Heap,
    private readonly threads: number,
  ) {
    this.constants = decoded(source.constants);
    this.stacksAt = source.constantsAt + inLines(this.constants.length);
    this.copiesAt = this.stacksAt + threads * source.stackBytes;
  }

  /** Nothing, if there is no room. */
  open(entry: number, arrays: readonly LoopData[]): Block | undefined {
    const { source, heap } = this;
    let bytes = this.copiesAt;
    for (const array of arrays) if (!isResident(array)) bytes += inLines(array.byteLength);
    const block = heap.take(bytes);
    if (!block) return undefined;
    const [{ views }, { start }] = [heap, block];
    const [words, job] = [views.i32, start / 4];
    words[job + JOB.stop] = 0;
    words[job + JOB.threads] = this.threads > 1 ? SHARES * this.threads : 1;
    words[job + JOB.stacks] = start + this.stacksAt;
    words[job + JOB.stackBytes] = source.stackBytes;
    views.u8.set(this.constants, start + source.constantsAt);
    let next = start + this.copiesAt;
    source.entries[entry].forEach(({ type, role }, n) => {
      const array = arrays[n];
      const isThere = isResident(array);
      words[job + JOB.arrays + n] = isThere ? array.byteOffset : next;
      if (isThere) return;
      if (role !== 'output') views[type].set(array, next / BYTES[type]);
      next += inLines(array.byteLength);
    });
    return block;
  }

  copyBack({ start }: Block, entry: number, arrays: readonly LoopData[]): void {
    const { views } = this.heap;
    this.source.entries[entry].forEach(({ type, role }, n) => {
      const array = arrays[n];
      // One that has been transferred meanwhile has no elements.
      if (role === 'input' || isResident(array) || array.length === 0) return;
      const first = (views.i32[start / 4 + JOB.arrays + n] >>> 0) / BYTES[type];
      array.set(views[type].subarray(first, first + array.length));
    });
  }
}
