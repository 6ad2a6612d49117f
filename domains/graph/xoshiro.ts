// The states of xoshiro128**, whose words `lower/kronecker.ts` draws. A step is linear over GF(2), so
// each thread can start anywhere in the one stream.
type State = readonly number[];

export const seeded = (seed: number): State =>
  [1, 2, 3, 4].map((at) => {
    let mixed = seed + Math.imul(at, 0x9e3779b9);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return mixed ^ (mixed >>> 16);
  });

const step = ([a, b, c, d]: State): State => [
  a ^ b ^ d,
  a ^ b ^ c,
  a ^ c ^ (b << 9),
  ((b ^ d) << 11) | ((b ^ d) >>> 21),
];

/** A matrix is the images of the 128 states that have one bit. */
function times(matrix: readonly State[], state: State): State {
  const image = [0, 0, 0, 0];
  for (let bit = 0; bit < 128; bit++)
    if ((state[bit >> 5] >> bit) & 1) for (let at = 0; at < 4; at++) image[at] ^= matrix[bit][at];
  return image;
}

/** The matrices of 1, 2, 4 and so on steps, as far as they have been needed. */
const powers = [
  Array.from({ length: 128 }, (_, bit) =>
    step([0, 1, 2, 3].map((word) => (word === bit >> 5 ? 1 << bit : 0))),
  ),
];

export function after(state: State, steps: number): State {
  for (let power = 0, left = steps; left > 0; power++, left = Math.floor(left / 2)) {
    powers[power] ??= powers[power - 1].map((image) => times(powers[power - 1], image));
    if (left % 2 === 1) state = times(powers[power], state);
  }
  return state;
}
