// What the front end demands of vectors.
import { InputError } from '../../src/errors.js';

export function checkLength(name: string, vector: Float64Array, rows: number): void {
  if (!(vector instanceof Float64Array)) throw new InputError(`${name} must be a Float64Array`);
  if (vector.length !== rows)
    throw new InputError(`${name} has ${vector.length} elements, but the matrix has ${rows} rows`);
}

/** @returns The largest magnitude in it. */
export function checkVector(name: string, vector: Float64Array, rows: number): number {
  checkLength(name, vector, rows);
  let largest = 0;
  for (let at = 0; at < rows; at++) {
    const magnitude = Math.abs(vector[at]);
    if (magnitude <= largest) continue;
    if (!(magnitude < Infinity))
      throw new InputError(`element ${at} of ${name} is ${vector[at]}; all must be finite`);
    largest = magnitude;
  }
  return largest;
}
