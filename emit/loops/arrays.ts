// Arrays for loaded code, placed where it uses them without a copy.
import { type ArrayClass, zeros } from '../arrays/storage.js';
import { isResident } from '../webassembly/run/heap.js';
import type { LoadedLoops, LoopData } from './load.js';

/**
 * @param advice The way out, if there is no room.
 * @param inputs Given for a result, which a caller will keep: it lies where these do.
 */
export function zerosFor<Data extends LoopData>(
  loaded: LoadedLoops,
  type: ArrayClass<Data>,
  length: number,
  advice: string,
  inputs?: readonly unknown[],
): Data {
  const mayReside = !inputs || inputs.some((it) => isResident((it as { data?: LoopData })?.data));
  const array =
    (mayReside && loaded.allocate?.(type, length, !!inputs)) || zeros(type, length, advice);
  loaded.prepare(array);
  return array;
}

/** The array itself, or a copy that the code need not copy in each call. */
export function placed<Data extends LoopData>(loaded: LoadedLoops, array: Data): Data {
  if (!loaded.allocate || isResident(array)) return array;
  const copy = loaded.allocate(array.constructor as ArrayClass<Data>, array.length, false);
  copy?.set(array);
  return copy ?? array;
}

const copies = new WeakMap<LoopData, LoopData>();

/** The same for an array that never changes, and that many calls use. */
export function placedOnce(loaded: LoadedLoops, array: LoopData): LoopData {
  if (!loaded.allocate) return array;
  const copy = copies.get(array) ?? placed(loaded, array);
  if (copy !== array) copies.set(array, copy);
  return copy;
}
