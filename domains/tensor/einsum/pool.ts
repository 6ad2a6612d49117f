// Keeps the things that were used last, where making one is slow and a call may be aborted.
import { unlessAborted } from '../../../driver/turns.js';

export interface Pooled {
  /** The part of the pool that it takes up. */
  readonly share: number;
  dispose(): Promise<void>;
}

interface Entry<Item> {
  readonly making: Promise<Item>;
  readonly controller: AbortController;
  item?: Item;
  users: number;
}

export class Pool<Item extends Pooled> {
  /** From the least to the most recently used. */
  private readonly entries = new Map<string, Entry<Item>>();

  constructor(private readonly capacity: number) {}

  /** Callers with one key share one `make`, which is aborted only once they all are. */
  async use<Result>(
    key: string,
    make: (signal: AbortSignal) => Promise<Item>,
    action: (item: Item) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const entry = this.entries.get(key) ?? newEntry(make);
    this.entries.delete(key);
    this.entries.set(key, entry);
    const isNew = !entry.item;
    entry.users++;
    try {
      return await action(entry.item ?? (await unlessAborted(entry.making, signal)));
    } finally {
      entry.users--;
      if (!entry.item && entry.users === 0) this.discard(key, entry);
      if (isNew) this.trim();
    }
  }

  /** Spares what is in use, and the latest item however large. */
  private trim(): void {
    let total = 0;
    for (const [key, entry] of [...this.entries].reverse()) {
      if (!entry.item) continue;
      const share = Math.max(entry.item.share, 1 / this.capacity);
      if (total > 0 && total + share > 1 && entry.users === 0) this.discard(key, entry);
      else total += share;
    }
  }

  private discard(key: string, { controller, making }: Entry<Item>): void {
    this.entries.delete(key);
    controller.abort();
    // A failure has reached the callers that waited for it, and nobody waits any longer.
    making.then((item) => item.dispose()).catch(() => undefined);
  }
}

function newEntry<Item>(make: (signal: AbortSignal) => Promise<Item>): Entry<Item> {
  const controller = new AbortController();
  const making = make(controller.signal).then((item) => (entry.item = item));
  const entry: Entry<Item> = { making, controller, users: 0 };
  return entry;
}
