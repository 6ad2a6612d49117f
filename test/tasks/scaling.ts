// The smallest task graph: each tile of y is twice that of x.
import { defineTasks, reads, writes } from 'eggwright/tasks';

export const scaling = (range = {}) =>
  defineTasks({
    ranges: { n: range },
    arrays: { x: { axes: ['n'], role: 'input' }, y: { axes: ['n'], role: 'output' } },
    tasks: {
      double: {
        takes: { x: reads(1), y: writes(1) },
        run({ x, y }) {
          for (let i = 0; i < y.length; i++) y[i] = 2 * x[i];
        },
      },
    },
    main({ ranges: { n }, arrays: { x, y }, create }) {
      for (let t = 0; t < n.tiles; t++) create.double({ x: x.tile(t), y: y.tile(t) });
    },
  });
