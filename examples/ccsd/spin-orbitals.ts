// The inputs of spin-orbital.tensor from those of closed-shell.tensor. Spin orbital 2 p + s is the
// orbital p with the spin s, and the occupied orbitals come first.
import type { DenseArray } from 'eggwright/emit';
import type { Arrays } from './converge.js';

/** The array that holds the integrals <pq|rs> of each kind. */
const BLOCKS = { oooo: 'q', ooov: 'u', vvoo: 'v', vovo: 'x', vovv: 'r', vvvv: 'y' };
/** The orders of p, q, r and s that leave <pq|rs> the same, for real orbitals. */
const ORDERS = ['0123', '2103', '0321', '2301', '1032', '3012', '1230', '3210'];

export function inSpinOrbitals(closed: Arrays): Arrays {
  const [occupied, virtual] = [closed.eps_o.data.length, closed.eps_v.data.length];
  const energies = [...closed.eps_o.data, ...closed.eps_v.data].flatMap((it) => [it, it]);

  function spatial(orbitals: number[]): number {
    for (const order of ORDERS) {
      const indices = [...order].map((at) => orbitals[Number(at)]);
      const kind = indices.map((index) => (index < occupied ? 'o' : 'v')).join('');
      if (!(kind in BLOCKS)) continue;
      const { shape, data } = closed[BLOCKS[kind as keyof typeof BLOCKS]];
      const own = indices.map((index) => (index < occupied ? index : index - occupied));
      return data[own.reduce((at, index, mode) => at * shape[mode] + index, 0)];
    }
    throw new Error(`no array holds the integral of the orbitals ${orbitals.join(', ')}`);
  }
  const coulomb = (p: number, q: number, r: number, s: number): number =>
    p % 2 === r % 2 && q % 2 === s % 2 ? spatial([p, q, r, s].map((index) => index >> 1)) : 0;
  const integral = ([p, q, r, s]: number[]): number => coulomb(p, q, r, s) - coulomb(p, q, s, r);

  function tabulate(kind: string, element: (orbitals: number[]) => number): DenseArray {
    const ranges = [...kind].map((letter) =>
      letter === 'o' ? [0, 2 * occupied] : [2 * occupied, 2 * virtual],
    );
    const points = ranges.reduce<number[][]>(
      (heads, [first, length]) =>
        heads.flatMap((head) => Array.from({ length }, (_, at) => [...head, first + at])),
      [[]],
    );
    return { shape: ranges.map(([, length]) => length), data: Float64Array.from(points, element) };
  }
  const gap = ([i, j, a, b]: number[]): number =>
    energies[i] + energies[j] - energies[a] - energies[b];
  const kinds = ['oooo', 'ooov', 'oovv', 'ovvo', 'ovvv', 'vvvv'];
  return {
    ...Object.fromEntries(kinds.map((kind) => [kind, tabulate(kind, integral)])),
    eps_o: tabulate('o', ([p]) => energies[p]),
    eps_v: tabulate('v', ([p]) => energies[p]),
    // The MP2 amplitudes.
    t: tabulate('ov', () => 0),
    T: tabulate('oovv', (orbitals) => integral(orbitals) / gap(orbitals)),
  };
}
