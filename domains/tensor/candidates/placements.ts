// Every way to deal the grid's modes to the modes of a tensor, or to the indices of a kernel.
//
// The unit that is dealt is an *atom*: one grid mode, or on a grid of high order a run of them.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid } from '../../../emit/distributed/program.js';
import { maskOf, upTo } from '../distribution.js';
import { memo } from '../memo.js';

export type Atoms = readonly (readonly number[])[];

const MAX_ATOMS = 5;
const MAX_DISTRIBUTIONS = 5_000;
const MAX_ASSIGNMENTS = 25_000;

/** Each atom is left out, or put after any earlier atom or at the front of a mode. */
function placementCount(atoms: number, modes: number): number {
  let total = 0;
  for (let used = 0, ways = 1; used <= atoms; used++) {
    total += ways;
    ways *= ((atoms - used) * (modes + used)) / (used + 1);
  }
  return total;
}

/** Joins neighbouring grid modes, smallest first, until the search is of a size that can be done. */
export function chooseAtoms(grid: Grid, tensorOrder: number, kernelIndices: number): Atoms {
  const atoms = upTo(grid.length).flatMap((mode) => (grid[mode] > 1 ? [[mode]] : []));
  while (
    atoms.length > MAX_ATOMS ||
    placementCount(atoms.length, tensorOrder) > MAX_DISTRIBUTIONS ||
    placementCount(atoms.length, kernelIndices) > MAX_ASSIGNMENTS
  ) {
    const sizes = atoms.slice(1).map((atom, left) => processCount(grid, [...atoms[left], ...atom]));
    const left = sizes.indexOf(Math.min(...sizes));
    atoms.splice(left, 2, [...atoms[left], ...atoms[left + 1]]);
  }
  return atoms;
}

/** A *slot* is a mode times this, plus a position in its tuple. */
const SLOTS = 8;
const LEFT_OUT = -1;

/** For each atom, its slot. */
type Placement = readonly number[];

/** The placements of one more atom. */
function extensions(slots: Placement, modes: number): Placement[] {
  const extended = [slots.concat(LEFT_OUT)];
  for (let first = 0; first < modes * SLOTS; first += SLOTS) {
    let slot = first;
    while (slots.includes(slot)) slot++;
    for (let moved = slots; slot >= first; slot--) {
      const taken = moved.indexOf(slot);
      if (taken >= 0) moved = moved.with(taken, slot + 1);
      extended.push(moved.concat(slot));
    }
  }
  return extended;
}

/** One digit for each atom, after renaming modes. */
function codeOf(slots: Placement, rename: readonly number[], modes: number): number {
  let code = 0;
  for (let atom = 0; atom < slots.length; atom++) {
    const slot = slots[atom];
    const mode = slot < 0 ? -1 : rename[Math.floor(slot / SLOTS)];
    code = code * (modes * SLOTS + 1) + (mode < 0 ? 0 : 1 + mode * SLOTS + (slot % SLOTS));
  }
  return code;
}

export class Placements {
  /** For each placement, a position in `splits`. */
  readonly split: Int32Array;
  /** The distinct lists of the number of processes that each mode is split over. */
  readonly splits: number[][] = [];
  private readonly all: readonly Placement[];
  private byCode?: Map<number, number>;

  constructor(
    grid: Grid,
    private readonly atoms: Atoms,
    readonly modes: number,
  ) {
    const extend = (all: Placement[]): Placement[] => all.flatMap((it) => extensions(it, modes));
    this.all = atoms.reduce(extend, [[]]);
    const sides = atoms.map((atom) => processCount(grid, atom));
    const ones = upTo(modes).fill(1);
    const positions = new Map<string, number>();
    this.split = Int32Array.from(this.all, (slots) => {
      const processes = ones.slice();
      for (let atom = 0; atom < slots.length; atom++)
        if (slots[atom] >= 0) processes[Math.floor(slots[atom] / SLOTS)] *= sides[atom];
      return memo(positions, processes.join(), () => this.splits.push(processes) - 1);
    });
  }

  distribution(placement: number): Distribution {
    const slots = this.all[placement];
    const tuples: number[][] = [];
    for (let mode = 0; mode < this.modes; mode++) {
      let tuple: number[] = [];
      for (let slot = mode * SLOTS; slots.includes(slot); slot++)
        tuple = tuple.concat(this.atoms[slots.indexOf(slot)]);
      tuples.push(tuple);
    }
    return tuples;
  }

  /** For each placement, the mask of the grid modes that the modes from `first` on have. */
  masksFrom(first: number): Int32Array {
    const masks = this.atoms.map(maskOf);
    return Int32Array.from(this.all, (slots) => {
      let mask = 0;
      for (let atom = 0; atom < slots.length; atom++)
        if (slots[atom] >= first * SLOTS) mask |= masks[atom];
      return mask;
    });
  }

  /**
   * For each placement on a kernel's indices, the placement of an operand in `target`.
   * Where an index repeats, its first mode takes the tuple.
   */
  project(indices: readonly number[], target: Placements): Int32Array {
    const { modes } = target;
    const identity = upTo(modes);
    target.byCode ??= new Map(target.all.map((slots, at) => [codeOf(slots, identity, modes), at]));
    const { byCode } = target;
    const rename = upTo(this.modes).map((index) => indices.indexOf(index));
    return new Int32Array(this.all.map((slots) => byCode.get(codeOf(slots, rename, modes)) ?? 0));
  }
}
