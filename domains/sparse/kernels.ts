// Programs whose entries are called by name, with their arrays by name too.
import { type CompiledLoops, cpuLoops, type Loops } from '../../driver/forms/loops.js';
import type { Loading } from '../../driver/specializer.js';
import type { ArrayClass } from '../../emit/arrays/storage.js';
import { NEVER } from '../../emit/host.js';
import { zerosFor } from '../../emit/loops/arrays.js';
import { pruned } from '../../emit/loops/builder/prune.js';
import { code, type Entry } from '../../emit/loops/index.js';
import type { Named } from '../../emit/loops/inspect.js';
import type { LoopData } from '../../emit/loops/load.js';
import type { Target } from '../../emit/targets/target.js';
import { type SizeName, SIZES } from './lower/sizes.js';

/** A comment, and the body of each entry. */
export interface Source<Name extends string> {
  readonly comment: string;
  readonly entries: Readonly<Record<Name, () => void>>;
}

/** Sizes that are absent are 0. */
export type Sizes = Readonly<Partial<Record<SizeName, number>>>;
/** An array may be absent if the sizes keep the call from using it. */
export type Arrays = Readonly<Record<string, LoopData | undefined>>;

export type BoundEntry = (
  sizes: Sizes,
  arrays: Arrays,
  signal: AbortSignal,
  isBrief: boolean,
) => Promise<void>;

/** It takes the arrays that it uses. */
function entryOf(name: string, body: () => void): Entry {
  const [entry, used] = [code.entry(name, [], body), new Set<Named>()];
  pruned(entry.body, used);
  return { ...entry, parameters: [...used].filter((it) => it.kind === 'array').reverse() };
}

export function lowered({ comment, entries }: Source<string>): Loops {
  const all = Object.entries(entries).map(([name, body]) => entryOf(name, body));
  return { program: code.program(all, { comment: [comment], relaxed: true }) };
}

const PLACES = Object.fromEntries(SIZES.map((name, at) => [name, at]));
const ABSENT = new Int32Array(0);
/** A large allocation starts 16 bytes into a page. Skipping these keeps vector loads in one line. */
const SKIPPED_BYTES = 48;

export class Kernels<Name extends string> {
  private readonly names: readonly string[];

  constructor(
    readonly loops: CompiledLoops,
    { entries }: Source<Name>,
  ) {
    this.names = Object.keys(entries);
  }

  static async load<Name extends string>(
    source: Source<Name>,
    target: Target,
    loading: Loading,
  ): Promise<Kernels<Name>> {
    const key = ['sparse matrices', source.comment];
    const loops = await cpuLoops.load(async () => lowered(source), target, { ...loading, key });
    return new Kernels(loops, source);
  }

  /** Pages that are never written cost nothing. */
  zeros<Data extends LoopData>(type: ArrayClass<Data>, length: number): Data {
    const skipped = SKIPPED_BYTES / type.BYTES_PER_ELEMENT;
    const data = zerosFor(this.loops, type, length + skipped, 'Use a smaller matrix');
    return data.subarray(skipped) as Data;
  }

  /** Of the records of sizes, and of those of arrays, an earlier one wins. */
  run(
    name: Name,
    sizes: readonly Sizes[],
    arrays: readonly Arrays[],
    signal = NEVER,
    isBrief = true,
  ): Promise<void> {
    return this.loops.call(...this.callOf(name, sizes, arrays), signal, isBrief);
  }

  /** For many calls in turn, which differ only in a few sizes and arrays. It makes no new typed array. */
  bind(name: Name, sizes: Sizes, arrays: Arrays): BoundEntry {
    const [entry, usual] = this.callOf(name, [sizes], [arrays]);
    const names = this.loops.arrays[entry];
    const current = usual[names.indexOf('sizes')] as Int32Array;
    const first = current.slice();
    return (own, others, signal, isBrief) => {
      current.set(first);
      for (const size in own) current[PLACES[size]] = own[size as SizeName] ?? 0;
      const given = usual.slice();
      for (const it in others)
        if (names.includes(it)) given[names.indexOf(it)] = others[it] ?? ABSENT;
      return this.loops.call(entry, given, signal, isBrief);
    };
  }

  runSync(name: Name, sizes: readonly Sizes[], arrays: readonly Arrays[]): void {
    this.loops.callSync(...this.callOf(name, sizes, arrays));
  }

  private callOf(
    name: Name,
    given: readonly Sizes[],
    arrays: readonly Arrays[],
  ): [number, LoopData[]] {
    const [entry, sizes] = [this.names.indexOf(name), new Int32Array(SIZES.length)];
    for (const record of given.toReversed())
      for (const size in record) sizes[PLACES[size]] = record[size as SizeName] ?? 0;
    const named = (it: string): LoopData =>
      it === 'sizes' ? sizes : (arrays.find((record) => record[it])?.[it] ?? ABSENT);
    return [entry, this.loops.arrays[entry].map(named)];
  }
}
