// Calls that share workspaces or cores take turns, in the order in which they were made.

export class Turns {
  /** Settles once all calls so far have. */
  idle: Promise<unknown> = Promise.resolve();
  private pending = 0;
  private readonly end = (): void => void this.pending--;

  get isTaken(): boolean {
    return this.pending > 0;
  }

  /** An abort ends the wait at once. */
  take<Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const { idle: earlier, end } = this;
    const waits = this.pending++ > 0 && signal !== undefined;
    const start = signal ? () => (signal.throwIfAborted(), work()) : work;
    const result = (waits ? unlessAborted(earlier, signal) : earlier).then(start);
    this.idle = (waits ? Promise.allSettled([earlier, result]) : result).then(end, end);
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
