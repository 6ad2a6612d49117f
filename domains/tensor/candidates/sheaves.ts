// Groups distributions by what is left of them without the tails of their tuples, which are all that
// a gather, a scatter or an all-to-all can change.
import type { Distribution } from '../../../emit/distributed/program.js';
import { maskOf, upTo } from '../distribution.js';
import { memo } from '../memo.js';
import type { Atoms } from './placements.js';

/** The states that become one distribution, their core, when the same grid modes leave their tails. */
export interface Sheaf {
  readonly core: number | undefined;
  readonly removed: number;
  readonly states: number[];
  /** For each state, the mask of the tensor modes that are longer than in the core. */
  readonly changed: number[];
}

/** A tuple less a tail. */
interface Cut {
  /** One character for each distinct tuple, so that a distribution is a short key. */
  readonly prefix: string;
  readonly tail: number;
}

/** For each mode of a distribution, the cuts of its tuple. The first leaves it whole. */
type Cuts = readonly (readonly Cut[])[];

export const keyOf = (cuts: Cuts): string => cuts.map((ofMode) => ofMode[0].prefix).join('');

/** An atom is cut only where that leaves a tuple of the boundary. */
export function cutter(atoms: Atoms, boundary: Distribution): (distribution: Distribution) => Cuts {
  const atomEnds = new Set(atoms.map((atom) => atom[atom.length - 1]));
  const letters = new Map<string, string>();
  const letterOf = (tuple: readonly number[]): string =>
    memo(letters, String(tuple), () => String.fromCharCode(letters.size));
  const cut = (tuple: readonly number[], mode: number): Cut[] =>
    upTo(tuple.length + 1)
      .reverse()
      .flatMap((length) => {
        const prefix = letterOf(tuple.slice(0, length));
        const tail = maskOf(tuple.slice(length));
        const splitsAtom = tail !== 0 && length > 0 && !atomEnds.has(tuple[length - 1]);
        return splitsAtom && prefix !== letterOf(boundary[mode]) ? [] : [{ prefix, tail }];
      });
  const known = boundary.map(() => new Map<string, Cut[]>());
  return (distribution) =>
    distribution.map((tuple, mode) => memo(known[mode], tuple.join(), () => cut(tuple, mode)));
}

/** @param states By their keys. */
export function sheavesOf(all: readonly Cuts[], states: ReadonlyMap<string, number>): Sheaf[] {
  const sheaves = new Map<string, Sheaf>();
  const cut = (state: number, core: string, removed: number, changed: number): void => {
    const mode = core.length;
    if (mode < all[state].length) {
      for (let at = 0; at < all[state][mode].length; at++) {
        const { prefix, tail } = all[state][mode][at];
        cut(state, core + prefix, removed | tail, tail ? changed | (1 << mode) : changed);
      }
    } else if (removed !== 0) {
      const make = (): Sheaf => ({ core: states.get(core), removed, states: [], changed: [] });
      const sheaf = memo(sheaves, core + removed, make);
      sheaf.states.push(state);
      sheaf.changed.push(changed);
    }
  };
  all.forEach((_, state) => cut(state, '', 0, 0));
  return [...sheaves.values()];
}
