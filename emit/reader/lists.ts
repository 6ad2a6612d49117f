// The methods of arrays that are loops in disguise. They are unrolled like any other.
import { Callable, describe, refuse, storable, type Value } from './values.js';

export function callListMethod(
  list: readonly Value[],
  method: string,
  [callback, ...rest]: readonly Value[],
): Value {
  if (!['forEach', 'map', 'reduce'].includes(method)) refuse(`the method ${method} of an array`);
  if (!(callback instanceof Callable)) refuse(`${method} with ${describe(callback)}`);
  const visit = (element: Value, index: number): Value => callback.call([element, index, list]);
  if (method === 'forEach') return void list.forEach(visit);
  if (method === 'map') return list.map(visit).map(storable);
  const fold = (sum: Value, element: Value, index: number): Value =>
    callback.call([sum, element, index, list]);
  if (rest.length > 0) return list.reduce(fold, rest[0]);
  return list.length > 0 ? list.reduce(fold) : refuse('reduce of an empty array');
}
