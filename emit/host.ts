// What differs between Node and a page: whether there is native code, warnings, and the event loop.

export const inNode = (): boolean =>
  typeof process === 'object' && process.versions?.node !== undefined;

export function warn(message: string): void {
  if (inNode()) process.emitWarning(message, 'EggwrightWarning');
  else console.warn(message);
}

const warned = new Set<string>();

export function warnOnce(message: string, kind = message): void {
  if (!warned.has(kind)) warn(message);
  warned.add(kind);
}

/** The signal of all calls that were given none. It keeps no listeners, or Node would warn of too many. */
export const NEVER: AbortSignal = Object.assign(new AbortController().signal, {
  addEventListener: () => undefined,
});

/** Settles once the event loop has run. */
export const nextTurn = (): Promise<unknown> =>
  new Promise((resume) => (globalThis.setImmediate ?? setTimeout)(resume));

const SLICE_MILLISECONDS = 50;

/** For long work on this thread. Its result lets the event loop run now and then, and throws after an abort. */
export function pauser(signal: AbortSignal = NEVER): (now?: number) => Promise<void> | undefined {
  let sliceEnd = performance.now() + SLICE_MILLISECONDS;
  return (now = performance.now()) => {
    signal.throwIfAborted();
    if (now < sliceEnd) return undefined;
    return nextTurn().then(() => {
      sliceEnd = performance.now() + SLICE_MILLISECONDS;
      signal.throwIfAborted();
    });
  };
}
