// The four applications as plain sequential loops, which share no code with the task graphs.
import type { Atoms } from '../../examples/tasks/dynamics-problem.js';
import { MATERIAL } from '../../examples/tasks/dynamics.js';
import { RADAR } from '../../examples/tasks/radar.js';
import { DIFFUSION } from '../../examples/tasks/stencil.js';

/** Row by row. The upper triangle stays as it is. */
export function factor(a: Float64Array, n: number): Float64Array {
  const l = a.slice();
  for (let i = 0; i < n; i++)
    for (let j = 0; j <= i; j++) {
      let rest = a[i * n + j];
      for (let k = 0; k < j; k++) rest -= l[i * n + k] * l[j * n + k];
      l[i * n + j] = i === j ? Math.sqrt(rest) : rest / l[j * n + j];
    }
  return l;
}

export function diffuse(b: Float64Array): { x: Float64Array; steps: number } {
  const { r, tolerance } = DIFFUSION;
  const n = b.length;
  let x = new Float64Array(n);
  for (let steps = 1; ; steps++) {
    const old = x;
    x = old.map((_, i) => (b[i] + r * old[(i + n - 1) % n] + r * old[(i + 1) % n]) / (1 + 2 * r));
    if (x.every((value, i) => Math.abs(value - old[i]) <= tolerance)) return { x, steps };
  }
}

/** Pixel by pixel, with complex numbers in polar form. */
export function backProject(
  echoes: Float64Array,
  antenna: Float64Array,
  rows: number,
  columns: number,
): Float64Array {
  const { wavelength, samples, spacing, scene } = RADAR;
  const image = new Float64Array(2 * rows * columns);
  for (let pixel = 0; pixel < rows * columns; pixel++) {
    const x = ((pixel % columns) * scene) / columns - scene / 2;
    const y = (Math.floor(pixel / columns) * scene) / rows - scene / 2;
    for (let pulse = 0; pulse < antenna.length / 3; pulse++) {
      const [u, v, w] = antenna.subarray(3 * pulse);
      const delay = Math.hypot(x - u, y - v, w) - Math.hypot(u, v, w);
      const place = (pulse + 0.5) * samples + delay / spacing;
      for (const sample of [Math.floor(place), Math.floor(place) + 1]) {
        const [real, imaginary] = echoes.subarray(2 * sample);
        const size = (1 - Math.abs(place - sample)) * Math.hypot(real, imaginary);
        const angle = Math.atan2(imaginary, real) + (2 * Math.PI * 2 * delay) / wavelength;
        image[2 * pixel] += size * Math.cos(angle);
        image[2 * pixel + 1] += size * Math.sin(angle);
      }
    }
  }
  return image;
}

/** All pairs, each at its nearest image, so the box must be two cutoffs wide. */
function forcesOn(
  positions: Float64Array,
  box: readonly number[],
): { forces: Float64Array; potential: number } {
  const pair = (distance: number): number => 4 * (distance ** -12 - distance ** -6);
  const forces = new Float64Array(positions.length);
  const apart = new Float64Array(3);
  let potential = 0;
  for (let a = 0; a < positions.length; a += 3)
    for (let b = 0; b < a; b += 3) {
      for (let axis = 0; axis < 3; axis++) {
        const difference = positions[a + axis] - positions[b + axis];
        apart[axis] = difference - box[axis] * Math.round(difference / box[axis]);
      }
      const distance = Math.sqrt(apart[0] ** 2 + apart[1] ** 2 + apart[2] ** 2);
      if (distance >= MATERIAL.cutoff) continue;
      potential += pair(distance) - pair(MATERIAL.cutoff);
      const slope = 24 * distance ** -7 - 48 * distance ** -13;
      for (let axis = 0; axis < 3; axis++) {
        forces[a + axis] -= (slope * apart[axis]) / distance;
        forces[b + axis] += (slope * apart[axis]) / distance;
      }
    }
  return { forces, potential };
}

/** `energies` has the potential and the kinetic one at each time. */
export function simulate(atoms: Atoms, steps: number): Atoms & { energies: number[] } {
  const { box } = atoms;
  const dt = MATERIAL.timeStep;
  let { positions, velocities } = atoms;
  let now = forcesOn(positions, box);
  const kinetic = (): number => velocities.reduce((sum, speed) => sum + speed ** 2 / 2, 0);
  const energies = [now.potential, kinetic()];
  for (let step = 0; step < steps; step++) {
    const { forces } = now;
    positions = positions.map(
      (x, at) => (x + dt * velocities[at] + (dt * dt * forces[at]) / 2 + box[at % 3]) % box[at % 3],
    );
    now = forcesOn(positions, box);
    velocities = velocities.map((speed, at) => speed + (dt * (forces[at] + now.forces[at])) / 2);
    energies.push(now.potential, kinetic());
  }
  return { box, positions, velocities, energies };
}
