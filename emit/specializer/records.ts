// Remembers JSON between processes. A page has no store, and finds everything anew.
import { inNode } from '../loops/host.js';

/**
 * What was last remembered under a key on this processor, with these compiler settings and threads.
 * A record that is damaged, or of another version, counts as absent.
 * @param key JSON.
 */
export async function recall(key: unknown): Promise<unknown> {
  if (!inNode()) return undefined;
  const { readRecord } = await import('../native/records.js');
  return readRecord(key);
}

/** A store that cannot be written costs one warning. */
export async function remember(key: unknown, value: unknown): Promise<void> {
  if (!inNode()) return;
  const { writeRecord } = await import('../native/records.js');
  writeRecord(key, value);
}
