// Stencil1D: one implicit step of diffusion on a ring, solved by Jacobi's iteration.
//
//     (1 + 2r) x[i] - r (x[i-1] + x[i+1]) = b[i]
//
// Nobody knows beforehand how many steps it takes, so the graph grows as it runs: each step ends
// with a task that tests for convergence, and else creates the next step. The error shrinks by
// 2r / (1 + 2r) in a step, however long the ring is.
import type { DenseArray } from 'eggwright/emit';
import { defineTasks, reads, writes } from 'eggwright/tasks';
import { noise } from './noise.js';

export const DIFFUSION = { r: 2, tolerance: 1e-6, mostSteps: 1000 };

export const stencil = defineTasks({
  name: 'stencil',
  constants: DIFFUSION,
  ranges: { n: {}, parity: { extent: 2, tile: 1 } },
  arrays: {
    b: { axes: ['n'], role: 'input' },
    x: { axes: ['n'], role: 'output' },
    steps: { axes: [1], role: 'output' },
    // A step reads the row of one parity and writes the other, so its tasks do not wait for each other.
    rows: { axes: ['parity', 'n'] },
    // How many points of each tile the latest step moved by more than the tolerance.
    moving: { axes: [{ tilesOf: 'n' }] },
  },
  tasks: {
    relax: {
      takes: {
        next: writes(2),
        left: reads(2),
        own: reads(2),
        right: reads(2),
        b: reads(1),
        moving: writes(1),
      },
      run({ next, left, own, right, b, moving }, { constants: { r, tolerance } }) {
        const [x, last] = [own[0], b.length - 1];
        let moved = 0;
        const update = (i: number, before: number, after: number): void => {
          const value = (b[i] + r * (before + after)) * (1 / (1 + 2 * r));
          moved += Math.abs(value - x[i]) <= tolerance ? 0 : 1;
          next[0][i] = value;
        };
        update(0, left[0][left.shape[1] - 1], last > 0 ? x[1] : right[0][0]);
        for (let i = 1; i < last; i++) update(i, x[i - 1], x[i + 1]);
        if (last > 0) update(last, x[last - 1], right[0][0]);
        moving[0] = moved;
      },
    },
    keep: {
      takes: { x: writes(1), row: reads(2) },
      run({ x, row }) {
        for (let i = 0; i < x.length; i++) x[i] = row[0][i];
      },
    },
    // It reads all of `moving`, so it follows every task of the step before.
    step: {
      takes: { taken: 'integer', moving: reads(1), steps: writes(1) },
      run({ taken, moving, steps }, { constants, ranges: { n }, arrays, create, fail }) {
        const { rows, b, x } = arrays;
        const now = taken % 2;
        let points = 0;
        for (let at = 0; at < moving.length; at++) points += moving[at];
        steps[0] = taken;
        if (taken > 0 && points === 0) {
          for (let done = 0; done < n.tiles; done++)
            create.keep({ x: x.tile(done), row: rows.tile(now, done) });
          return;
        }
        if (taken === constants.mostSteps) fail('x still changes at ', points, ' points');

        for (let t = 0; t < n.tiles; t++)
          create.relax({
            next: rows.tile(1 - now, t),
            left: rows.tile(now, (t + n.tiles - 1) % n.tiles),
            own: rows.tile(now, t),
            right: rows.tile(now, (t + 1) % n.tiles),
            b: b.tile(t),
            moving: arrays.moving.tile(t),
          });
        create.step({ taken: taken + 1, moving: arrays.moving, steps: arrays.steps.tile() });
      },
    },
  },
  main({ arrays: { moving, steps }, create }) {
    create.step({ taken: 0, moving, steps: steps.tile() });
  },
});

/** A square wave with noise on it. */
export function stencilProblem(n: number): { ranges: { n: number }; inputs: { b: DenseArray } } {
  const next = noise(2);
  const data = new Float64Array(n).map((_, i) => (2 * i < n ? 1 : 0) + next() / 4);
  return { ranges: { n }, inputs: { b: { shape: [n], data } } };
}
