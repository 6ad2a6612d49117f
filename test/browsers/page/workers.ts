// Counts, for each worker of the page, the pieces of parallel loops that it has run.

/** Goes before a worker's program. A worker that waits on memory cannot post, so it counts in memory. */
const PRELUDE = `{
  let count;
  const first = (event) => ((count = event.data), event.stopImmediatePropagation());
  addEventListener('message', first, { once: true });
  const { Instance } = WebAssembly;
  const counted = ([name, call]) =>
    [name, name.startsWith('task') ? (...given) => (Atomics.add(count, 0, 1), call(...given)) : call];
  WebAssembly.Instance = function (...given) {
    return { exports: Object.fromEntries(Object.entries(new Instance(...given).exports).map(counted)) };
  };
}`;

const counts: Int32Array[] = [];
const preluded = new Set<string | URL>();
const { createObjectURL } = URL;

URL.createObjectURL = (source: Blob) => {
  const address = createObjectURL(new Blob([PRELUDE, source], { type: source.type }));
  preluded.add(address);
  return address;
};

globalThis.Worker = class extends Worker {
  constructor(address: string | URL, options?: WorkerOptions) {
    super(address, options);
    if (!preluded.has(address)) return;
    counts.push(
      new Int32Array(crossOriginIsolated ? new SharedArrayBuffer(4) : new ArrayBuffer(4)),
    );
    this.postMessage(counts.at(-1));
  }
};

Object.defineProperty(navigator, 'hardwareConcurrency', { value: 3 });

export const workers = (): { started: number; busy: number } => ({
  started: counts.length,
  busy: counts.filter((count) => Atomics.load(count, 0) > 0).length,
});

export const resetCounts = (): void => counts.forEach((count) => Atomics.store(count, 0, 0));
