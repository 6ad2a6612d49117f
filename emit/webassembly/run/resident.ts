// Arrays of a user's that live in WebAssembly's memory.
import { InputError } from '../../../src/errors.js';
import { ARRAY_TYPES } from '../../arrays/checks.js';
import type { ArrayClass } from '../../arrays/storage.js';
import { inCOrder } from '../../arrays/views.js';
import type { KernelData } from '../../kernel.js';
import { theHeap } from './heap.js';

const CLASSES = [...Object.values(ARRAY_TYPES), Uint8ClampedArray];

/**
 * A copy that `wasm` uses where it lies, and from which it makes results of the same kind. It is freed
 * when no view of it is left. If that memory has no room, it is an ordinary copy.
 */
export function resident<Data extends KernelData>(array: {
  readonly shape: readonly number[];
  readonly data: Data;
}): { shape: number[]; data: Data } {
  const { shape, data } = inCOrder(array, 'the array', false) ?? {};
  const name = data?.[Symbol.toStringTag];
  const type = CLASSES.find((it) => it.name === name) as ArrayClass<Data> | undefined;
  if (!type || !Array.isArray(shape))
    throw new InputError('resident takes { shape, data }, with data of f64, f32 or bytes');
  const copy = theHeap()?.array(type, data.length) ?? new type(data.length);
  copy.set(data);
  return { shape: [...shape], data: copy };
}
