// Lets a bounded number of jobs run at once, and never two with the same key.
export class Turns<Key> {
  private readonly running = new Set<Key>();
  private readonly waiting = new Set<() => void>();

  constructor(private readonly limit: number) {}

  /** An abort ends the wait. Once the job has started, the signal is its own concern. */
  async take<Result>(key: Key, job: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    while (this.running.size >= this.limit || this.running.has(key)) {
      signal?.throwIfAborted();
      await this.change(signal);
    }
    signal?.throwIfAborted();
    this.running.add(key);
    try {
      return await job();
    } finally {
      this.running.delete(key);
      for (const wake of this.waiting) wake();
    }
  }

  private change(signal?: AbortSignal): Promise<void> {
    return new Promise((resume) => {
      const wake = (): void => {
        this.waiting.delete(wake);
        signal?.removeEventListener('abort', wake);
        resume();
      };
      this.waiting.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }
}
