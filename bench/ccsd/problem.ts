// The CCSD specifications, and the inputs and size of the iteration that is timed.
import { readFileSync } from 'node:fs';
import type { DenseArray } from 'eggwright/emit';

export type Arrays = Record<string, DenseArray>;
export type Ranges = Readonly<Record<'occupied' | 'virtual', number>>;

export const example = (name: string): string =>
  readFileSync(new URL(`../../examples/ccsd/${name}.tensor`, import.meta.url), 'utf8');

/** They have no symmetry, which would hide a wrong order of indices. */
export function randomInputs({ occupied: o, virtual: v }: Ranges): Arrays {
  let state = 1;
  function uniform(low: number, high: number, shape: readonly number[]): DenseArray {
    const data = new Float64Array(shape.reduce((a, b) => a * b));
    for (let n = 0; n < data.length; n++) {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      data[n] = low + (high - low) * (0.5 + state / 2 ** 32);
    }
    return { shape, data };
  }
  const small = (...shape: number[]): DenseArray => uniform(-0.1, 0.1, shape);
  return {
    q: small(o, o, o, o),
    r: small(v, o, v, v),
    u: small(o, o, o, v),
    v: small(v, v, o, o),
    w: small(v, o, o, v),
    x: small(v, o, v, o),
    y: small(v, v, v, v),
    t: small(v, o),
    T: small(v, v, o, o),
    eps_o: uniform(-2, -1, [o]),
    eps_v: uniform(1, 2, [v]),
  };
}

/** With the eight symmetries of real orbitals: each array of four modes holds some (pr|qs) at [p,q,r,s]. */
export function symmetricInputs(ranges: Ranges): Arrays {
  const pair = (a: number, b: number): number =>
    (Math.max(a, b) * (Math.max(a, b) + 1)) / 2 + Math.min(a, b);
  const noise = (key: number): number => {
    const mixed = Math.imul(key ^ (key >>> 13), 0x9e3779b1);
    return (0.2 * Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b)) / 2 ** 32;
  };
  const spaces = { q: 'oooo', r: 'vovv', u: 'ooov', v: 'vvoo', w: 'voov', x: 'vovo', y: 'vvvv' };
  const inputs = randomInputs(ranges);
  for (const [name, letters] of Object.entries({ ...spaces, T: 'vvoo' })) {
    const { shape, data } = inputs[name];
    const [ps, qs, rs, ss] = shape.map((length, mode) =>
      Array.from({ length }, (_, n) => n + (letters[mode] === 'v' ? ranges.occupied : 0)),
    );
    let at = 0;
    for (const p of ps)
      for (const q of qs)
        for (const r of rs)
          for (const s of ss) data[at++] = noise(pair(pair(p, r), pair(q, s)) + +(name === 'T'));
  }
  return inputs;
}

/** How many contractions of ccsd.tensor run over so many occupied and virtual indices. */
const CONTRACTIONS = [
  { count: 1, occupied: 2, virtual: 4 },
  { count: 5, occupied: 3, virtual: 3 },
  { count: 2, occupied: 4, virtual: 2 },
  { count: 6, occupied: 2, virtual: 3 },
  { count: 9, occupied: 3, virtual: 2 },
  { count: 1, occupied: 4, virtual: 1 },
  { count: 1, occupied: 1, virtual: 3 },
  { count: 5, occupied: 2, virtual: 2 },
  { count: 1, occupied: 3, virtual: 1 },
  { count: 1, occupied: 1, virtual: 2 },
  { count: 2, occupied: 2, virtual: 1 },
];

/** A multiplication and an addition at each point of each contraction. */
export const operationsAsWritten = (ranges: Ranges): number =>
  CONTRACTIONS.reduce(
    (sum, { count, occupied, virtual }) =>
      sum + 2 * count * ranges.occupied ** occupied * ranges.virtual ** virtual,
    0,
  );

/** The largest difference in any output, as a share of that output's largest element. */
export function relativeError(actual: Arrays, expected: Arrays): number {
  const errors = Object.entries(expected).map(([name, { shape, data }]) => {
    if (actual[name]?.shape.join() !== shape.join()) return Infinity;
    const other = actual[name].data;
    const difference = data.reduce((most, x, n) => Math.max(most, Math.abs(x - other[n])), 0);
    return difference / data.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
  });
  return Math.max(...errors);
}
