// The two caches: what this process used last, and JSON that lasts between processes.
import { inNode } from '../emit/host.js';

/** Keeps the values that were used last. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  private latest?: string;

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const value = this.values.get(key);
    return value === undefined || key === this.latest ? value : this.set(key, value);
  }

  set(key: string, value: Value): Value {
    this.latest = key;
    this.values.delete(key);
    this.values.set(key, value);
    if (this.values.size > this.capacity) this.values.delete([...this.values.keys()][0]);
    return value;
  }
}

/**
 * What was last remembered under a key by this release, on this processor, with these compiler
 * settings and threads. A damaged record counts as absent, and a page has no store.
 * @param key JSON.
 */
export async function recall(key: unknown): Promise<unknown> {
  return inNode() ? (await import('../emit/native/records.js')).readRecord(key) : undefined;
}

/** A store that cannot be written costs one warning. */
export async function remember(key: unknown, value: unknown): Promise<void> {
  if (inNode()) (await import('../emit/native/records.js')).writeRecord(key, value);
}

/** JSON alone has no bigints, one text for 0 and -0, and one for all numbers that are not finite. */
export const toText = (data: unknown): string =>
  JSON.stringify(data, (_, value: unknown) => {
    if (typeof value === 'bigint') return { $bigint: String(value) };
    if (Object.is(value, -0)) return { $number: '-0' };
    return typeof value === 'number' && !Number.isFinite(value) ? { $number: `${value}` } : value;
  });

const fromText = (text: string): unknown =>
  JSON.parse(text, (_, value: { $bigint?: string; $number?: string } | null) => {
    if (value?.$bigint !== undefined) return BigInt(value.$bigint);
    return value?.$number === undefined ? value : Number(value.$number);
  });

/** Makes a value, unless a process has done so for this key. */
export async function stored<Value>(
  key: string,
  make: () => Promise<Value>,
  isFinal: (value: Value) => boolean = () => true,
): Promise<Value> {
  const known = await recall(key);
  if (typeof known === 'string') return fromText(known) as Value;
  const value = await make();
  if (isFinal(value)) await remember(key, toText(value));
  return value;
}

const recent = new Recent<unknown>(256);

/** The same behind this process's memory. Only results are kept, so one caller's abort is no other's. */
export async function cached<Value>(
  key: unknown,
  make: () => Promise<Value>,
  isFinal: (value: Value) => boolean,
): Promise<Value> {
  const text = toText(key);
  const value = (recent.get(text) as Value | undefined) ?? (await stored(text, make, isFinal));
  if (isFinal(value)) recent.set(text, value);
  return value;
}
