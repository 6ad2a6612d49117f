// Tells whether the elements of an array have changed, with no copy of them.
import type { FloatArray } from './dense.js';

/** Short calls let the engine optimize the loop as a whole function. */
const WORDS_AT_ONCE = 2 ** 14;

/** Each step is one-to-one in the state and in the word, so a change of one word always shows. */
function mix(state: number, word: number): number {
  const product = Math.imul(state ^ word, 0x2c1b3c6d);
  return (product << 15) | (product >>> 17);
}

/** Four hashes take the words in turn, and the fifth is the sum of all their states. */
function absorb(hashes: Int32Array, words: Int32Array): void {
  let a = hashes[0];
  let b = hashes[1];
  let c = hashes[2];
  let d = hashes[3];
  let sum = hashes[4];
  for (let at = 0; at + 3 < words.length; at += 4) {
    a = mix(a, words[at]);
    b = mix(b, words[at + 1]);
    c = mix(c, words[at + 2]);
    d = mix(d, words[at + 3]);
    sum = (sum + a + b + c + d) | 0;
  }
  hashes.set([a, b, c, d, sum]);
}

export function fingerprint({ buffer, byteOffset, byteLength }: FloatArray): string {
  const words = new Int32Array(buffer, byteOffset, byteLength / 4);
  const hashes = Int32Array.of(1, 2, 3, 4, 0);
  for (let at = 0; at < words.length; at += WORDS_AT_ONCE)
    absorb(hashes, words.subarray(at, at + WORDS_AT_ONCE));
  return `${hashes.join()} ${words.subarray(words.length - (words.length % 4)).join()}`;
}
