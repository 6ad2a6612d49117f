// Tables that fill as they are used.

export function memo<Key, Entry>(table: Map<Key, Entry>, key: Key, make: () => Entry): Entry {
  let entry = table.get(key);
  if (entry === undefined) table.set(key, (entry = make()));
  return entry;
}

/** Returns the new length of the list. */
export const append = <Key, Entry>(lists: Map<Key, Entry[]>, key: Key, entry: Entry): number =>
  memo(lists, key, () => []).push(entry);
