// Packs and unpacks the block of one simulated rank, an element at a time.
import { product } from '../layout.js';
import { imagesOf, type PackedMode, packedModes, type Refolding, triangle } from '../packing.js';
import type { Block } from './blocks.js';

type Elements = Pick<Block, 'data' | 'extents' | 'strides'>;

/** Where the element at some indices of the whole tensor lies, and its sign there, or 0. */
function locate(
  packed: readonly PackedMode[],
  strides: readonly number[],
  indices: readonly number[],
): { offset: number; sign: number } {
  let [offset, factor] = [0, 1];
  packed.forEach(({ modes, sign }, mode) => {
    const [x, y] = [indices[modes[0]], indices[modes[modes.length - 1]]];
    offset += strides[mode] * (sign ? triangle(Math.max(x, y), sign) + Math.min(x, y) : x);
    if (sign === -1) factor *= Math.sign(x - y);
  });
  return { offset, sign: factor };
}

/** Yields now and then, since a block may be large. */
export function* repack(
  { shape, from, to }: Refolding,
  source: Elements,
  target: Elements,
  accumulate: boolean,
): Generator<void> {
  const [read, written] = [packedModes(shape, from), packedModes(shape, to)];
  const extents = [...shape];
  written.forEach(({ modes, sign }, mode) => sign ?? (extents[modes[0]] = target.extents[mode]));
  const images = imagesOf(shape, to);
  const indices = shape.map(() => 0);
  for (let left = product(extents); left > 0; left--) {
    if (to.every(({ modes: [x, y], sign }) => indices[x] - indices[y] >= (sign < 0 ? 1 : 0))) {
      let sum = 0;
      for (const image of images) {
        const mirrored = image.modes.map((mode) => indices[mode]);
        const { offset, sign } = locate(read, source.strides, mirrored);
        if (sign !== 0) sum += image.sign * sign * source.data[offset];
      }
      for (const { modes, halves } of to)
        if (halves && indices[modes[0]] === indices[modes[1]]) sum /= 2;
      const { offset } = locate(written, target.strides, indices);
      target.data[offset] = accumulate ? target.data[offset] + sum : sum;
    }
    for (let mode = 0; mode < extents.length && ++indices[mode] === extents[mode]; mode++)
      indices[mode] = 0;
    if (left % 2 ** 16 === 0) yield;
  }
}
