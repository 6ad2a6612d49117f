// Makes a printed module callable.
import { checkWhole } from '../../../src/whole.js';
import { inNode, nextTurn, warnOnce } from '../../host.js';
import { type LoadedLoops, loadJavaScript, type LoopData, type Source } from '../../loops/load.js';
import { hostHardware } from '../../machine.js';
import type { WasmModule } from '../layout.js';
import { type Heap, newHeap, theHeap } from './heap.js';
import { decoded, Jobs } from './jobs.js';
import { spawner, Team } from './team.js';

export interface WasmSource extends WasmModule {
  /** The same program, for calls that find no room in the memory. */
  readonly plain: Source;
}

/** Each worker takes some megabytes, and a kernel in 4 GiB seldom keeps more busy. */
const USUAL_MOST_THREADS = 16;
/** After so many bytes of new arrays, a call lets the event loop free those that are gone. */
const SWEPT_BYTES = 2 ** 25;
/** A synchronous loop never lets it, so from here on its results are ordinary arrays. */
const MOST_UNSWEPT_BYTES = 2 ** 28;

async function startTeam(heap: Heap): Promise<Team> {
  const named = inNode() && process.env.EGGWRIGHT_THREADS;
  const threads = named
    ? Number(named)
    : Math.min((await hostHardware()).cores, USUAL_MOST_THREADS);
  checkWhole('EGGWRIGHT_THREADS', threads, 1, 256);
  return new Team(heap, threads, await spawner());
}

let theTeam: Promise<Team> | undefined;

function moduleOf({ bytes, relaxed }: WasmModule): WebAssembly.Module {
  const plain = decoded(bytes);
  const fused = plain.slice();
  for (let n = 0; n < relaxed.length; n += 2) fused[relaxed[n]] = relaxed[n + 1];
  return new WebAssembly.Module(relaxed.length > 0 && WebAssembly.validate(fused) ? fused : plain);
}

export async function loadWasm(source: WasmSource): Promise<LoadedLoops> {
  const heap = theHeap();
  return loadOn(source, heap, heap && (await (theTeam ??= startTeam(heap))));
}

/** On the calling thread, with a memory of its own, in which no array stays. */
export function loadWasmAlone(source: WasmSource): LoadedLoops {
  const heap = newHeap();
  return { ...loadOn(source, heap, heap && new Team(heap, 1)), allocate: undefined };
}

function loadOn(source: WasmSource, heap?: Heap, team?: Team): LoadedLoops {
  let plain: LoadedLoops | undefined;
  function fallBack(): LoadedLoops {
    warnOnce(
      "a kernel runs as JavaScript, which is slower: WebAssembly's memory has no room for it",
    );
    return (plain ??= loadJavaScript(source.plain));
  }
  if (!heap || !team) return fallBack();
  const code = team.enrol(moduleOf(source), source.hasTasks);
  const jobs = new Jobs(source, heap, source.hasTasks ? team.threads : 1);

  function callSync(entry: number, arrays: readonly LoopData[]): void {
    const job = jobs.open(entry, arrays);
    if (!job) return fallBack().callSync(entry, arrays);
    try {
      team?.run(code, entry, job.start);
      jobs.copyBack(job, entry, arrays);
    } finally {
      heap?.free(job);
    }
  }

  return {
    callSync,
    async call(entry, arrays, signal, isBrief) {
      if (heap.unswept > SWEPT_BYTES) await nextTurn();
      signal.throwIfAborted();
      const job = jobs.open(entry, arrays);
      if (!job) return fallBack().call(entry, arrays, signal, isBrief);
      try {
        if (isBrief) team.run(code, entry, job.start);
        else await team.runAside(code, entry, job.start, signal);
        jobs.copyBack(job, entry, arrays);
      } finally {
        heap.free(job);
      }
    },
    prepare: () => undefined,
    allocate: (type, length, isResult) =>
      isResult && heap.unswept > MOST_UNSWEPT_BYTES ? undefined : heap.array(type, length),
    release: (workspace) => heap.release(workspace),
  };
}
