// Every way to deal the grid's modes to the modes of a tensor, or to the indices of a kernel.
//
// The unit that is dealt is an *atom*: one grid mode, or on a grid of high order a run of them.
import { processCount } from '../../../emit/distributed/layout.js';
import type { Distribution, Grid } from '../../../emit/distributed/program.js';
import { upTo } from '../distribution.js';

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

export class Placements {
  readonly distributions: Distribution[] = [];
  /** For placement s and atom a, at `s * atoms.length + a`: its mode or -1, and its place in the tuple. */
  private readonly modeOf: number[] = [];
  private readonly positionOf: number[] = [];
  private readonly byCode = new Map<number, number>();

  constructor(
    private readonly atoms: Atoms,
    private readonly modes: number,
  ) {
    const tuples: number[][] = upTo(modes).map(() => []);
    const place = (atom: number): void => {
      if (atom === atoms.length) return this.record(tuples);
      place(atom + 1);
      for (const tuple of tuples) {
        for (let position = tuple.length; position >= 0; position--) {
          tuple.splice(position, 0, atom);
          place(atom + 1);
          tuple.splice(position, 1);
        }
      }
    };
    place(0);
    const identity = upTo(modes);
    this.distributions.forEach((_, placement) =>
      this.byCode.set(this.code(placement, identity, modes), placement),
    );
  }

  /**
   * For each placement on a kernel's indices, the placement of an operand in `target`.
   * Where an index repeats, its first mode takes the tuple.
   */
  project(indices: readonly number[], target: Placements): Int32Array {
    const modeOfIndex = upTo(this.modes).map((index) => indices.indexOf(index));
    const projected = new Int32Array(this.distributions.length);
    for (let placement = 0; placement < projected.length; placement++) {
      projected[placement] =
        target.byCode.get(this.code(placement, modeOfIndex, target.modes)) ?? 0;
    }
    return projected;
  }

  private record(tuples: readonly (readonly number[])[]): void {
    const { atoms } = this;
    const base = this.modeOf.length;
    for (let atom = 0; atom < atoms.length; atom++) {
      this.modeOf.push(-1);
      this.positionOf.push(0);
    }
    this.distributions.push(
      tuples.map((tuple, mode) => {
        const gridModes: number[] = [];
        tuple.forEach((atom, position) => {
          this.modeOf[base + atom] = mode;
          this.positionOf[base + atom] = position;
          gridModes.push(...atoms[atom]);
        });
        return gridModes;
      }),
    );
  }

  /** One digit for each atom, after renaming modes. */
  private code(placement: number, rename: readonly number[], modes: number): number {
    const count = this.atoms.length;
    let code = 0;
    for (let at = placement * count; at < (placement + 1) * count; at++) {
      const mode = this.modeOf[at] < 0 ? -1 : rename[this.modeOf[at]];
      code = code * (modes * count + 1) + (mode < 0 ? 0 : 1 + mode * count + this.positionOf[at]);
    }
    return code;
  }
}
