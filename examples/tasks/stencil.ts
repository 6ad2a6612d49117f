// Stencil1D: one implicit step of diffusion on a ring, solved by Jacobi's iteration.
//
//     (1 + 2r) x[i] - r (x[i-1] + x[i+1]) = b[i]
//
// Nobody knows beforehand how many steps it takes, so the graph grows as it runs: each step ends
// with a task that tests for convergence, and else creates the next step. The error shrinks by
// 2r / (1 + 2r) in a step, however long the ring is.
import type { DenseArray } from 'eggwright/emit';
import { defineTasks, reads, updates, writes } from 'eggwright/tasks';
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
    // The first and last value of each tile, which is all that its neighbours need. A step reads
    // those of one parity and writes the others, so its tasks do not wait for each other.
    edges: { axes: ['parity', { tilesOf: 'n' }, 2] },
    // How far the latest step moved each tile.
    changes: { axes: [{ tilesOf: 'n' }] },
  },
  tasks: {
    relax: {
      takes: {
        x: updates(1),
        b: reads(1),
        left: reads(3),
        right: reads(3),
        edges: writes(3),
        change: writes(1),
      },
      run({ x, b, left, right, edges, change }, { constants: { r } }) {
        const last = x.length - 1;
        let before = left[0][0][1];
        let largest = 0;
        // x changes in place, so the old value of each point is carried to the next.
        const update = (i: number, after: number): void => {
          const old = x[i];
          const value = (b[i] + r * (before + after)) * (1 / (1 + 2 * r));
          x[i] = value;
          largest = Math.max(largest, Math.abs(value - old));
          before = old;
        };
        for (let i = 0; i < last; i++) update(i, x[i + 1]);
        update(last, right[0][0][0]);
        edges[0][0][0] = x[0];
        edges[0][0][1] = x[last];
        change[0] = largest;
      },
    },
    // It reads all of `changes`, so it follows every task of the step before.
    step: {
      takes: { taken: 'integer', changes: reads(1), steps: writes(1) },
      run({ taken, changes, steps }, { constants, ranges: { n }, arrays, create, fail }) {
        let largest = 0;
        for (let at = 0; at < changes.length; at++) largest = Math.max(largest, changes[at]);
        steps[0] = taken;
        if (taken > 0 && largest <= constants.tolerance) return;
        if (taken === constants.mostSteps) fail('x still changes by ', largest);

        const now = taken % 2;
        for (let t = 0; t < n.tiles; t++)
          create.relax({
            x: arrays.x.tile(t),
            b: arrays.b.tile(t),
            left: arrays.edges.tile(now, (t + n.tiles - 1) % n.tiles),
            right: arrays.edges.tile(now, (t + 1) % n.tiles),
            edges: arrays.edges.tile(1 - now, t),
            change: arrays.changes.tile(t),
          });
        create.step({ taken: taken + 1, changes: arrays.changes, steps: arrays.steps.tile() });
      },
    },
  },
  main({ arrays: { changes, steps }, create }) {
    create.step({ taken: 0, changes, steps: steps.tile() });
  },
});

/** A square wave with noise on it. */
export function stencilProblem(n: number): { ranges: { n: number }; inputs: { b: DenseArray } } {
  const next = noise(2);
  const data = new Float64Array(n).map((_, i) => (2 * i < n ? 1 : 0) + next() / 4);
  return { ranges: { n }, inputs: { b: { shape: [n], data } } };
}
