// Getting the memory of an array, and finding that it has gone.
import { InputError } from '../../src/errors.js';

/** @param advice The way out, if there is no room. */
export function zeros<Data>(
  type: new (length: number) => Data,
  length: number,
  advice: string,
): Data {
  try {
    return new type(length);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(
      `cannot allocate an array of ${length} elements (${error.message}). ${advice}`,
    );
  }
}

export function checkAttached(buffer: ArrayBufferLike, name: string): void {
  try {
    new Uint8Array(buffer, 0, 0);
  } catch {
    throw new InputError(`${name} has been transferred, and its buffer is detached`);
  }
}

export interface ArrayClass<Data> {
  new (length: number): Data;
  new (buffer: ArrayBuffer, start: number, length: number): Data;
  readonly BYTES_PER_ELEMENT: number;
}
