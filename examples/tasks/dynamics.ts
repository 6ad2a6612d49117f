// Molecular dynamics as in CoMD: Lennard-Jones atoms in a periodic box, moved by velocity Verlet.
// Lengths, energies and masses are in the units of the potential.
//
// The box is cut into link cells no narrower than the cutoff, so an atom feels only those of the 27
// cells around it. Positions count from the corner of the atom's own cell, which makes the faces of
// the box no special case. Each tile of cells meets its 27 neighbours in a task each, and the search
// is left to fuse those. dynamics-problem.ts makes a crystal to start from.
import { type Block, defineTasks, reads, updates, writes } from 'eggwright/tasks';

/** `capacity` is the most atoms in a cell. */
export const MATERIAL = { cutoff: 2.5, timeStep: 0.004, capacity: 40 };

type Triple = readonly number[];

/**
 * Visits each cell of the tile `here` with each cell of `there` that touches it or is it. `there`
 * lies in one of 27 directions, and the visit is told how many cells lie between the two corners.
 */
function forTouchingCells(
  here: Block<3>,
  there: Block<3>,
  direction: number,
  visit: (own: Triple, other: Triple, offset: Triple) => void,
): void {
  const sides = [Math.floor(direction / 9), Math.floor(direction / 3) % 3, direction % 3];
  const corner = sides.map((side, axis) =>
    side === 0 ? -there.shape[axis] : (side - 1) * here.shape[axis],
  );
  const from = (cell: number, axis: number): number => Math.max(cell - 1 - corner[axis], 0);
  const to = (cell: number, axis: number): number =>
    Math.min(cell + 2 - corner[axis], there.shape[axis]);
  for (let i = 0; i < here.shape[0]; i++)
    for (let p = from(i, 0); p < to(i, 0); p++)
      for (let j = 0; j < here.shape[1]; j++)
        for (let q = from(j, 1); q < to(j, 1); q++)
          for (let k = 0; k < here.shape[2]; k++)
            for (let r = from(k, 2); r < to(k, 2); r++)
              visit(
                [i, j, k],
                [p, q, r],
                [corner[0] + p - i, corner[1] + q - j, corner[2] + r - k],
              );
}

function forCells(tile: Block<3>, visit: (i: number, j: number, k: number) => void): void {
  for (let i = 0; i < tile.shape[0]; i++)
    for (let j = 0; j < tile.shape[1]; j++) for (let k = 0; k < tile.shape[2]; k++) visit(i, j, k);
}

const CELLS = ['x', 'y', 'z'];
const VECTORS = [...CELLS, 3 * MATERIAL.capacity];
const TILES = CELLS.map((range) => ({ tilesOf: range }));

export const dynamics = defineTasks({
  name: 'dynamics',
  // A task sees no variable from outside, so the functions that tasks share are constants too.
  constants: { ...MATERIAL, axes: [0, 1, 2], forTouchingCells, forCells },
  ranges: { x: {}, y: {}, z: {}, times: { tile: 1 } },
  arrays: {
    // The sides of a cell.
    side: { axes: [3], role: 'input' },
    count: { axes: CELLS, type: 'i32', role: 'update', typical: 18 },
    identity: { axes: [...CELLS, MATERIAL.capacity], type: 'i32', role: 'update' },
    position: { axes: VECTORS, role: 'update' },
    velocity: { axes: VECTORS, role: 'update' },
    force: { axes: VECTORS },
    // The atoms that belong in a cell after a move: a position, a velocity and an identity each.
    arrivals: { axes: [...CELLS, 7 * MATERIAL.capacity] },
    arrived: { axes: CELLS, type: 'i32', typical: 18 },
    // Potential and kinetic energy: of each tile now, and of the box at each time.
    shares: { axes: [...TILES, 2] },
    energies: { axes: ['times', 2], role: 'output' },
  },
  tasks: {
    // Half a step for the velocities, and a whole one for the positions.
    move: {
      takes: {
        position: updates(4),
        velocity: updates(4),
        force: reads(4),
        count: reads(3, 'i32'),
      },
      run({ position, velocity, force, count }, { constants, fail }) {
        const { timeStep, cutoff } = constants;
        constants.forCells(count, (i, j, k) => {
          for (let at = 0; at < 3 * count[i][j][k]; at++) {
            velocity[i][j][k][at] += (timeStep / 2) * force[i][j][k][at];
            const way = timeStep * velocity[i][j][k][at];
            if (!(Math.abs(way) < cutoff)) fail('an atom would skip a cell, as it moves by ', way);
            position[i][j][k][at] += way;
          }
        });
      },
    },
    // Copies the atoms of a neighbouring tile, or of this one, that now lie in a cell of this one.
    collect: {
      takes: {
        arrivals: updates(4),
        arrived: updates(3, 'i32'),
        position: reads(4),
        velocity: reads(4),
        identity: reads(4, 'i32'),
        count: reads(3, 'i32'),
        side: reads(1),
        direction: 'integer',
      },
      run(given, { constants: { axes, capacity, forTouchingCells }, fail }) {
        const { arrivals, arrived, position, velocity, identity, count, side, direction } = given;
        forTouchingCells(arrived, count, direction, ([i, j, k], [p, q, r], offset) => {
          for (let atom = 0; atom < count[p][q][r]; atom++) {
            const enters = (axis: number): boolean =>
              Math.floor(position[p][q][r][3 * atom + axis] / side[axis]) + offset[axis] === 0;
            if (!(enters(0) && enters(1) && enters(2))) continue;
            const slot = arrived[i][j][k];
            if (slot === capacity) fail('a cell is full, with ', capacity, ' atoms');
            arrived[i][j][k] = slot + 1;
            for (const axis of axes) {
              arrivals[i][j][k][7 * slot + axis] =
                position[p][q][r][3 * atom + axis] + offset[axis] * side[axis];
              arrivals[i][j][k][7 * slot + 3 + axis] = velocity[p][q][r][3 * atom + axis];
            }
            arrivals[i][j][k][7 * slot + 6] = identity[p][q][r][atom];
          }
        });
      },
    },
    // Refills the cells, sorted by identity, so that their order does not depend on the tiles.
    settle: {
      takes: {
        arrivals: reads(4),
        arrived: updates(3, 'i32'),
        position: writes(4),
        velocity: writes(4),
        identity: writes(4, 'i32'),
        count: writes(3, 'i32'),
      },
      run({ arrivals, arrived, position, velocity, identity, count }, { constants }) {
        constants.forCells(arrived, (i, j, k) => {
          const atoms = arrived[i][j][k];
          for (let slot = 0; slot < atoms; slot++) {
            const own = arrivals[i][j][k][7 * slot + 6];
            let atom = 0;
            for (let other = 0; other < atoms; other++)
              if (arrivals[i][j][k][7 * other + 6] < own) atom++;
            for (const axis of constants.axes) {
              position[i][j][k][3 * atom + axis] = arrivals[i][j][k][7 * slot + axis];
              velocity[i][j][k][3 * atom + axis] = arrivals[i][j][k][7 * slot + 3 + axis];
            }
            identity[i][j][k][atom] = own;
          }
          count[i][j][k] = atoms;
          arrived[i][j][k] = 0;
        });
      },
    },
    clear: {
      takes: { force: writes(4), share: writes(4), count: reads(3, 'i32') },
      run({ force, share, count }, { constants }) {
        constants.forCells(count, (i, j, k) => {
          for (let at = 0; at < 3 * count[i][j][k]; at++) force[i][j][k][at] = 0;
        });
        share[0][0][0][0] = 0;
        share[0][0][0][1] = 0;
      },
    },
    // u(d) = 4 (d^-12 - d^-6), shifted to be zero at the cutoff. Each atom of a pair books half.
    interact: {
      takes: {
        force: updates(4),
        share: updates(4),
        position: reads(4),
        count: reads(3, 'i32'),
        otherPosition: reads(4),
        otherCount: reads(3, 'i32'),
        side: reads(1),
        direction: 'integer',
      },
      run(given, { constants: { axes, cutoff, forTouchingCells } }) {
        const { force, share, position, count, otherPosition, otherCount, side, direction } = given;
        const shift = 4 * (cutoff ** -12 - cutoff ** -6);
        let potential = 0;
        forTouchingCells(count, otherCount, direction, ([i, j, k], [p, q, r], offset) => {
          const sameCell = offset[0] === 0 && offset[1] === 0 && offset[2] === 0;
          for (let atom = 0; atom < count[i][j][k]; atom++) {
            const [x, y, z] = axes.map(
              (axis) => position[i][j][k][3 * atom + axis] - offset[axis] * side[axis],
            );
            let [fx, fy, fz] = [0, 0, 0];
            for (let other = 0; other < otherCount[p][q][r]; other++) {
              const dx = x - otherPosition[p][q][r][3 * other];
              const dy = y - otherPosition[p][q][r][3 * other + 1];
              const dz = z - otherPosition[p][q][r][3 * other + 2];
              const square = dx * dx + dy * dy + dz * dz;
              if (square >= cutoff * cutoff || (sameCell && other === atom)) continue;
              const inverse = 1 / square;
              const sixth = inverse * inverse * inverse;
              potential += 4 * sixth * (sixth - 1) - shift;
              const push = 24 * inverse * sixth * (2 * sixth - 1);
              fx += push * dx;
              fy += push * dy;
              fz += push * dz;
            }
            force[i][j][k][3 * atom] += fx;
            force[i][j][k][3 * atom + 1] += fy;
            force[i][j][k][3 * atom + 2] += fz;
          }
        });
        share[0][0][0][0] += potential / 2;
      },
    },
    // The velocities' second half step, under the new forces.
    kick: {
      takes: {
        velocity: updates(4),
        share: updates(4),
        force: reads(4),
        count: reads(3, 'i32'),
        duration: 'real',
      },
      run({ velocity, share, force, count, duration }, { constants }) {
        let squares = 0;
        constants.forCells(count, (i, j, k) => {
          for (let at = 0; at < 3 * count[i][j][k]; at++) {
            const speed = velocity[i][j][k][at] + duration * force[i][j][k][at];
            velocity[i][j][k][at] = speed;
            squares += speed * speed;
          }
        });
        share[0][0][0][1] += squares / 2;
      },
    },
    // Creates the tasks of one step, so that a long run is never one huge graph. Time 0 only finds
    // the first forces.
    step: {
      takes: { time: 'integer' },
      run({ time }, { constants, ranges: { x, y, z }, arrays, create }) {
        const { position, velocity, force, identity, count, arrivals, arrived, shares } = arrays;
        const side = arrays.side.tile();
        const tiles = x.tiles * y.tiles * z.tiles;
        const around = (tile: number, direction: number): Triple => [
          (Math.floor(tile / (y.tiles * z.tiles)) + Math.floor(direction / 9) + x.tiles - 1) %
            x.tiles,
          (Math.floor(tile / z.tiles) + (Math.floor(direction / 3) % 3) + y.tiles - 1) % y.tiles,
          (tile + (direction % 3) + z.tiles - 1) % z.tiles,
        ];
        const placeOf = (tile: number): Triple => around(tile, 13);

        if (time > 0) {
          for (let moving = 0; moving < tiles; moving++) {
            const here = placeOf(moving);
            create.move({
              position: position.tile(...here),
              velocity: velocity.tile(...here),
              force: force.tile(...here),
              count: count.tile(...here),
            });
          }
          for (let collecting = 0; collecting < tiles; collecting++)
            for (let origin = 0; origin < 27; origin++) {
              const [here, there] = [placeOf(collecting), around(collecting, origin)];
              create.collect({
                arrivals: arrivals.tile(...here),
                arrived: arrived.tile(...here),
                position: position.tile(...there),
                velocity: velocity.tile(...there),
                identity: identity.tile(...there),
                count: count.tile(...there),
                side,
                direction: origin,
              });
            }
          for (let settling = 0; settling < tiles; settling++) {
            const here = placeOf(settling);
            create.settle({
              arrivals: arrivals.tile(...here),
              arrived: arrived.tile(...here),
              position: position.tile(...here),
              velocity: velocity.tile(...here),
              identity: identity.tile(...here),
              count: count.tile(...here),
            });
          }
        }
        for (let tile = 0; tile < tiles; tile++) {
          const here = placeOf(tile);
          const [forces, share, atoms] = [force, shares, count].map((it) => it.tile(...here));
          create.clear({ force: forces, share, count: atoms });
          for (let direction = 0; direction < 27; direction++) {
            const there = around(tile, direction);
            create.interact({
              force: forces,
              share,
              count: atoms,
              position: position.tile(...here),
              otherPosition: position.tile(...there),
              otherCount: count.tile(...there),
              side,
              direction,
            });
          }
          const duration = time > 0 ? constants.timeStep / 2 : 0;
          create.kick({
            velocity: velocity.tile(...here),
            share,
            force: forces,
            count: atoms,
            duration,
          });
        }
        create.record({ time, shares, energies: arrays.energies.tile(time) });
      },
    },
    // It reads all shares, so it follows the whole step, and may start the next.
    record: {
      takes: { time: 'integer', shares: reads(4), energies: writes(2) },
      run({ time, shares, energies }, { ranges: { times }, create }) {
        for (const part of [0, 1]) {
          let sum = 0;
          for (let i = 0; i < shares.shape[0]; i++)
            for (let j = 0; j < shares.shape[1]; j++)
              for (let k = 0; k < shares.shape[2]; k++) sum += shares[i][j][k][part];
          energies[0][part] = sum;
        }
        if (time + 1 < times.extent) create.step({ time: time + 1 });
      },
    },
  },
  main({ create }) {
    create.step({ time: 0 });
  },
});
