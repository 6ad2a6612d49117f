// Symmetries of arrays under permutations of their modes, and the check that an array has them.
import type { DenseArray, FloatArray } from './dense.js';

/** The element at the indices `i` is `sign` times that at `permutation.map((mode) => i[mode])`. */
export type Symmetry = { readonly permutation: readonly number[]; readonly sign: 1 | -1 };

/**
 * Says which two elements break a symmetry, if any differ by more than rounding explains: by more
 * than a share of the largest finite element. An emitted module holds its text, so it uses no import.
 */
export function breachOf(
  name: string,
  { shape, data }: DenseArray<FloatArray>,
  symmetries: readonly Symmetry[],
): string | undefined {
  if (symmetries.length === 0) return undefined;
  let largest = 0;
  for (let at = 0; at < data.length; at++) {
    const size = Math.abs(data[at]);
    if (size > largest && size < Infinity) largest = size;
  }
  const tolerance = largest * (data.BYTES_PER_ELEMENT === 4 ? 1e-5 : 1e-10);
  const strides = shape.map((_, mode) => shape.slice(mode + 1).reduce((a, b) => a * b, 1));
  const last = shape.length - 1;
  for (const { permutation, sign } of symmetries) {
    const steps = shape.map((_, mode) => strides[permutation.indexOf(mode)]);
    const [length, step] = [shape[last], steps[last]];
    const indices = shape.map(() => 0);
    for (let row = 0, image = 0; row < data.length; row += length) {
      for (let at = 0; at < length; at++) {
        const own = data[row + at];
        const other = sign * data[image + at * step];
        if (Math.abs(own - other) <= tolerance || Object.is(own, other)) continue;
        indices[last] = at;
        const [here, there] = [indices, permutation.map((mode) => indices[mode])];
        const found =
          row + at === image + at * step
            ? 'zero'
            : `${sign < 0 ? '-' : ''}${name}[${there.join(',')}], which is ${other}`;
        return `the array ${name} breaks its symmetry: ${name}[${here.join(',')}] is ${own}, but must equal ${found}`;
      }
      for (let mode = last - 1; mode >= 0; mode--) {
        image += steps[mode];
        if (++indices[mode] < shape[mode]) break;
        image -= steps[mode] * shape[mode];
        indices[mode] = 0;
      }
    }
  }
  return undefined;
}

/** Gives an array these symmetries, in place: the first element of each orbit settles the others. */
export function symmetrize(
  { shape, data }: DenseArray<FloatArray>,
  symmetries: readonly Symmetry[],
): void {
  if (symmetries.length === 0) return;
  const strides = shape.map((_, mode) => shape.slice(mode + 1).reduce((a, b) => a * b, 1));
  const imageOf = (at: number, { permutation }: Symmetry): number =>
    permutation.reduce(
      (image, from, mode) => image + strides[mode] * (Math.floor(at / strides[from]) % shape[from]),
      0,
    );
  const isSettled = new Uint8Array(data.length);
  for (let first = 0; first < data.length; first++) {
    if (isSettled[first]) continue;
    isSettled[first] = 1;
    const orbit = [first];
    let vanishes = false;
    for (const at of orbit) {
      for (const symmetry of symmetries) {
        const [image, value] = [imageOf(at, symmetry), symmetry.sign * data[at]];
        if (!isSettled[image]) {
          [data[image], isSettled[image]] = [value, 1];
          orbit.push(image);
        } else if (data[image] === -value && value !== 0) vanishes = true;
      }
    }
    if (vanishes) for (const at of orbit) data[at] = 0;
  }
}
