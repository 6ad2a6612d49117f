// Tells whether the elements of an array have changed, with no copy of them.
import type { FloatArray } from './dense.js';

/** Each step is one-to-one in the state and in the word, so a change of one word always shows. */
const mix = (state: number, word: number, factor: number): number => {
  const product = Math.imul(state ^ word, factor);
  return product ^ (product >>> 15);
};

/** Two hashes of 32 bits for the even words, and two for the odd ones. */
export function fingerprint({ buffer, byteOffset, byteLength }: FloatArray): string {
  const words = new Int32Array(buffer, byteOffset, byteLength / 4);
  let [a, b, c, d] = [1, 2, 3, words.length % 2 === 1 ? words[words.length - 1] : 4];
  for (let at = 1; at < words.length; at += 2) {
    const even = words[at - 1];
    const odd = words[at];
    a = mix(a, even, 0x2c1b3c6d);
    b = (mix(b, even, 0x297a2d39) + a) | 0;
    c = mix(c, odd, 0x7feb352d);
    d = (mix(d, odd, 0x1b873593) + c) | 0;
  }
  return `${a} ${b} ${c} ${d}`;
}
