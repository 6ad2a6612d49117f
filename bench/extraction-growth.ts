// How the time of the fast extractors grows from 10⁵ to 10⁶ nodes, and whether they keep a limit.

import { extract, type ExtractOptions, type PricedGraph } from 'eggwright';
import type { Row, Table } from './suite.js';
import { once } from './turns.js';

/** A cost, then the child classes. */
type Node = readonly [cost: number, ...children: number[]];
type Below = (limit: number) => number;

interface Shape {
  readonly nodesInClass: number;
  /** The roots are this share of the classes, counted from the last, and at least that one. */
  readonly rootShare: number;
  /** Gives every class a finite term through classes of lower number. */
  nodesOf(current: number, count: number, below: Below): Node[];
}

const SHAPES: Readonly<Record<string, Shape>> = {
  // As extraction-gym's `constructed`: a worklist improves each class once for every class below.
  constructed: {
    nodesInClass: 2,
    rootShare: 0,
    nodesOf: (current) => (current === 0 ? [[0]] : [[11 * current], [10, current - 1]]),
  },
  // Each class uses the two before it, so the tree is exponential and every walk is long.
  ladder: {
    nodesInClass: 2,
    rootShare: 0,
    nodesOf: (current, _, below) =>
      current < 3 ? [[1]] : [2, 3].map((back): Node => [1 + below(9), current - 1, current - back]),
  },
  // Nearly all classes lie in one component, and its edges have no locality.
  cyclic: {
    nodesInClass: 4,
    rootShare: 0.01,
    nodesOf: (current, count, below) => [
      current < 100 ? [1 + below(9)] : [1 + below(9), below(current), below(current)],
      [below(9), below(count)],
      [below(9), below(count), below(count)],
      [below(9), below(count), below(count)],
    ],
  },
  // Ten layers. Half of all uses go to one class in a hundred, and the top layer is all roots.
  wide: {
    nodesInClass: 4,
    rootShare: 0.1,
    nodesOf(current, count, below) {
      const width = count / 10;
      const start = current - (current % width) - width;
      const child = (): number => start + below(below(2) === 0 ? width / 100 : width);
      return [0, 1, 2, 3].map((): Node =>
        start < 0 ? [1 + below(9)] : [1 + below(9), child(), child()],
      );
    },
  },
};

/** Numbers the classes in shuffled order, so that no pass gains from the order of generation. */
function generate(shape: Shape, nodeCount: number): PricedGraph {
  let state = 1;
  const below: Below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
  const count = nodeCount / shape.nodesInClass;
  const order = new Int32Array(count);
  for (let place = 0; place < count; place++) {
    const other = below(place + 1);
    order[place] = order[other];
    order[other] = place;
  }
  const places = new Int32Array(count);
  order.forEach((current, place) => (places[current] = place));
  const [firstNode, firstChild] = [[0], [0]];
  const children: number[] = [];
  const costs: number[] = [];
  for (const current of order) {
    for (const [cost, ...used] of shape.nodesOf(current, count, below)) {
      for (const child of used) children.push(places[child]);
      firstChild.push(children.length);
      costs.push(cost);
    }
    firstNode.push(costs.length);
  }
  return {
    firstNode: new Int32Array(firstNode),
    firstChild: new Int32Array(firstChild),
    children: new Int32Array(children),
    costs: new Float64Array(costs),
    roots: places.slice(-Math.max(1, Math.round(shape.rootShare * count))),
  };
}

/** The least processor time of two runs, of which the first may include compilation. */
async function measure(
  graph: PricedGraph,
  options: ExtractOptions,
): Promise<{ seconds: number; cost: number }> {
  let [seconds, cost] = [Infinity, NaN];
  for (let run = 0; run < 2; run++) {
    const start = process.cpuUsage();
    ({ cost } = await extract(graph, options));
    const { user, system } = process.cpuUsage(start);
    seconds = Math.min(seconds, (user + system) / 1e6);
  }
  return { seconds, cost };
}

export async function growth(): Promise<Table> {
  const rows: Row[] = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [small, large] = [generate(shape, 1e5), generate(shape, 1e6)];
    for (const extractor of ['tree', 'greedy'] as const) {
      const before = await measure(small, { extractor, timeLimit: Infinity });
      const after = await measure(large, { extractor, timeLimit: Infinity });
      const hurried = await measure(large, { extractor, timeLimit: 0 });
      rows.push({
        name: `${name} ${extractor}`,
        'seconds at 1e5': before.seconds,
        'seconds at 1e6': after.seconds,
        exponent: Math.log10(after.seconds / before.seconds),
        'cost at 1e6': after.cost,
        'seconds at 1e6 with limit 0': hurried.seconds,
      });
    }
  }
  return { title: 'Growth of extraction time with the number of nodes', rows };
}

/** Wall time at 10^6 nodes, which must stay within the limit, a tenth more, and half a second. */
export async function deadlines(): Promise<Table> {
  const rows: Row[] = [];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const graph = generate(shape, 1e6);
    for (const extractor of ['tree', 'greedy', 'local', 'ilp'] as const) {
      for (const timeLimit of [0.5, 2, 4]) {
        const { seconds } = await once(() => extract(graph, { extractor, timeLimit }));
        rows.push({
          name: `${name} ${extractor}`,
          timeLimit,
          seconds,
          kept: seconds <= 1.1 * timeLimit + 0.5,
        });
      }
    }
  }
  return { title: 'Time limits at a million nodes', rows };
}
