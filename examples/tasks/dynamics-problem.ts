// A crystal for dynamics.ts, and the way between a plain list of atoms and link cells.
import type { DenseArray } from 'eggwright/emit';
import { MATERIAL } from './dynamics.js';
import { noise } from './noise.js';

export interface Atoms {
  /** The three sides of the periodic box. */
  readonly box: readonly number[];
  /** Three numbers for each atom. Positions lie within the box. */
  readonly positions: Float64Array;
  readonly velocities: Float64Array;
}

interface Shaped<Data> {
  readonly shape: readonly number[];
  readonly data: Data;
}

type Cells = Record<'side' | 'position' | 'velocity', DenseArray> &
  Record<'count' | 'identity', Shaped<Int32Array>>;

/** The corners and face centres of a unit cell, moved off its faces. */
const FACE_CENTRED = [
  [0.25, 0.25, 0.25],
  [0.25, 0.75, 0.75],
  [0.75, 0.25, 0.75],
  [0.75, 0.75, 0.25],
];

const placeOf = (cell: number, [, y, z]: readonly number[]): number[] => [
  Math.floor(cell / (y * z)),
  Math.floor(cell / z) % y,
  cell % z,
];

/** So many unit cells along each axis, at rest as a whole. The defaults make it melt. */
export function crystal(
  units: readonly number[],
  { density = 0.8442, temperature = 1.44 } = {},
): Atoms {
  const lattice = Math.cbrt(4 / density);
  const atoms = 4 * units[0] * units[1] * units[2];
  const positions = new Float64Array(3 * atoms).map((_, at) => {
    const [atom, axis] = [Math.floor(at / 3), at % 3];
    return (placeOf(atom >> 2, units)[axis] + FACE_CENTRED[atom % 4][axis]) * lattice;
  });
  const drawn = positions.map(noise(3));
  const drift = [0, 0, 0];
  drawn.forEach((speed, at) => (drift[at % 3] += speed / atoms));
  const thermal = drawn.map((speed, at) => speed - drift[at % 3]);
  const squares = thermal.reduce((sum, speed) => sum + speed * speed, 0);
  const scale = Math.sqrt((3 * atoms * temperature) / squares);
  const velocities = thermal.map((speed) => speed * scale);
  return { box: units.map((count) => count * lattice), positions, velocities };
}

/** Sorts the atoms into as many cells as the cutoff allows. */
export function dynamicsProblem(
  { box, positions, velocities }: Atoms,
  steps: number,
): { ranges: Record<'x' | 'y' | 'z' | 'times', number>; inputs: Cells } {
  const { cutoff, capacity } = MATERIAL;
  const cells = box.map((length) => Math.floor(length / cutoff));
  if (cells.includes(0)) throw new RangeError(`the box must be at least ${cutoff} wide`);
  const [x, y, z] = cells;
  const side = Float64Array.from(box, (length, axis) => length / cells[axis]);
  const count = new Int32Array(x * y * z);
  const identity = new Int32Array(count.length * capacity);
  const [position, velocity] = [0, 1].map(() => new Float64Array(3 * identity.length));
  for (let atom = 0; 3 * atom < positions.length; atom++) {
    const place = cells.map((extent, axis) =>
      Math.min(Math.floor(positions[3 * atom + axis] / side[axis]), extent - 1),
    );
    const cell = (place[0] * y + place[1]) * z + place[2];
    if (count[cell] === capacity)
      throw new RangeError(`the cell ${place.join()} would hold more than ${capacity} atoms`);
    const slot = cell * capacity + count[cell]++;
    identity[slot] = atom;
    for (let axis = 0; axis < 3; axis++) {
      position[3 * slot + axis] = positions[3 * atom + axis] - place[axis] * side[axis];
      velocity[3 * slot + axis] = velocities[3 * atom + axis];
    }
  }
  return {
    ranges: { x, y, z, times: steps + 1 },
    inputs: {
      side: { shape: [3], data: side },
      count: { shape: cells, data: count },
      identity: { shape: [...cells, capacity], data: identity },
      position: { shape: [...cells, 3 * capacity], data: position },
      velocity: { shape: [...cells, 3 * capacity], data: velocity },
    },
  };
}

/** The atoms in the outputs of a run, in their first order. */
export function atomsIn(
  { count, identity, position, velocity }: Readonly<Record<string, Shaped<ArrayLike<number>>>>,
  box: readonly number[],
): Atoms {
  const counts = Array.from(count.data);
  const atoms = counts.reduce((sum, inCell) => sum + inCell, 0);
  const [positions, velocities] = [0, 1].map(() => new Float64Array(3 * atoms));
  counts.forEach((inCell, cell) => {
    const corner = placeOf(cell, count.shape).map(
      (at, axis) => (at * box[axis]) / count.shape[axis],
    );
    for (let slot = cell * MATERIAL.capacity; slot < cell * MATERIAL.capacity + inCell; slot++)
      for (let axis = 0; axis < 3; axis++) {
        positions[3 * identity.data[slot] + axis] = corner[axis] + position.data[3 * slot + axis];
        velocities[3 * identity.data[slot] + axis] = velocity.data[3 * slot + axis];
      }
  });
  return { box, positions, velocities };
}
