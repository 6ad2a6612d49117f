// Seeded randomness. A number depends only on its key, so no draw disturbs another.

const mix = (bits: number): number => {
  const once = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
};

function absorb(state: number, text: string): number {
  let bits = state;
  for (let at = 0; at < text.length; at++) bits = mix(bits + 0x9e3779b9 + text.charCodeAt(at));
  return bits;
}

/** For each name, a number in [0, 1). */
export function randomByName(key: string): (name: string) => number {
  const state = absorb(0, `${key}\n`);
  return (name) => (absorb(state, name) >>> 0) / 2 ** 32;
}

export function randomSequence(key: string): () => number {
  const draw = randomByName(key);
  let count = 0;
  return () => draw(String(count++));
}

export const pick = <Item>(items: readonly Item[], random: () => number): Item | undefined =>
  items[Math.floor(random() * items.length)];
