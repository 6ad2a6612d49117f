// Calls that share workspaces or cores take turns, in the order in which they were made.

export class Turns {
  /** Settles once all calls so far have. */
  idle: Promise<unknown> = Promise.resolve();
  private pending = 0;

  /** An abort ends the wait at once. */
  take<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const earlier = this.idle;
    const result = (this.pending++ > 0 ? unlessAborted(earlier, signal) : earlier).then(() => {
      signal?.throwIfAborted();
      return work();
    });
    const end = (): Promise<unknown> => earlier.then(() => void this.pending--);
    this.idle = result.then(end, end);
    return result;
  }
}

export function unlessAborted<Result>(
  promise: Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  if (!signal) return promise;
  return new Promise((settle, fail) => {
    const abort = (): void => fail(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(settle, fail).finally(() => signal.removeEventListener('abort', abort));
  });
}
