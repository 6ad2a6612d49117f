// Seeded graphs for the extraction tests.

import type { PricedGraph } from '../../src/extract/graph.js';

/** A cost, then the child classes. */
export type Node = readonly [cost: number, ...children: number[]];

export function graphOf(classes: readonly (readonly Node[])[], roots: number[]): PricedGraph {
  const nodes = classes.flat();
  const starts = (lengths: number[]) => {
    const first = new Int32Array(lengths.length + 1);
    lengths.forEach((length, index) => (first[index + 1] = first[index] + length));
    return first;
  };
  return {
    firstNode: starts(classes.map((members) => members.length)),
    firstChild: starts(nodes.map((node) => node.length - 1)),
    children: Int32Array.from(nodes.flatMap((node) => node.slice(1))),
    costs: Float64Array.from(nodes, (node) => node[0]),
    roots: Int32Array.from(roots),
  };
}

/** Whole numbers below a limit, by Mulberry32. */
export function seeded(seed: number): (limit: number) => number {
  let state = seed;
  return (limit) => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * limit);
  };
}

export interface TangledShape {
  readonly classes: number;
  readonly cyclic: boolean;
  readonly leastCost: number;
}

/** Any nodes at all: empty classes, repeated children and roots, and costs that often tie. */
export function tangledGraph(seed: number, shape: TangledShape): PricedGraph {
  const below = seeded(seed);
  const classes = Array.from({ length: shape.classes }, (_, current) =>
    Array.from({ length: below(20) === 0 ? 0 : 1 + below(3) }, (): Node => {
      const first = shape.cyclic && below(3) === 0 ? 0 : current + 1;
      const arity = first === shape.classes ? 0 : [0, 1, 1, 1, 2, 2, 2, 3][below(8)];
      const children = Array.from({ length: arity }, () => first + below(shape.classes - first));
      return [below(4) === 0 ? 0 : shape.leastCost + below(arity === 0 ? 30 : 10), ...children];
    }),
  );
  return graphOf(classes, [0, ...Array.from({ length: below(4) }, () => below(shape.classes))]);
}

/** Much that presolve cannot settle: cheap nodes close cycles, and the ways out of them are dear. */
export function knottedGraph(seed: number, classCount: number, leastCost: number): PricedGraph {
  const below = seeded(seed);
  const classes = Array.from({ length: classCount }, (_, current): Node[] => {
    const later = classCount - 1 - current;
    const exits = Array.from(
      { length: later < 3 ? 0 : 1 + below(2) },
      () => current + 1 + below(later),
    );
    const knots = Array.from({ length: 2 }, (): Node => {
      const children = Array.from({ length: 1 + below(2) }, () => below(classCount));
      return [leastCost + below(5), ...children];
    });
    return [[(exits.length > 0 ? 4 : 12) + below(8), ...exits], ...knots];
  });
  return graphOf(classes, [0, 1, below(classCount)]);
}

/** Weighted set cover: each root is met by any of three sets, which the roots share. */
export function coverGraph(seed: number, elements: number, sets: number): PricedGraph {
  const below = seeded(seed);
  const roots = Array.from({ length: elements }, (_, element) => element);
  const ways = roots.map(() =>
    Array.from({ length: 3 }, (): Node => [below(2), elements + below(sets)]),
  );
  const prices = Array.from({ length: sets }, (): Node[] => [[5 + below(4)]]);
  return graphOf([...ways, ...prices], roots);
}

export function disjointUnion(graphs: readonly PricedGraph[]): PricedGraph {
  const classes: Node[][] = [];
  const roots = graphs.flatMap(({ firstNode, firstChild, children, costs, roots }) => {
    const shift = classes.length;
    const nodes = Array.from(costs, (cost, node): Node => {
      const own = children.slice(firstChild[node], firstChild[node + 1]);
      return [cost, ...own.map((child) => child + shift)];
    });
    firstNode
      .slice(1)
      .forEach((end, current) => classes.push(nodes.slice(firstNode[current], end)));
    return Array.from(roots, (root) => root + shift);
  });
  return graphOf(classes, roots);
}

export interface LayeredShape {
  readonly inputs: number;
  readonly results: number;
  /** Classes for each value. */
  readonly layouts: number;
  /** Conversions into each layout. */
  readonly conversions: number;
  /** Nodes for each way of computing a result. */
  readonly variants: number;
  /** Values differ in size by up to this many powers of ten. */
  readonly decades: number;
}

/**
 * The shape of a tensor e-graph. The layouts of a value are joined by conversions, so that serving
 * several consumers is a directed Steiner tree. A result has one or two formulas, each with variants
 * that take particular layouts, a private allocation and a large cost that they all have in common.
 */
export function layeredGraph(seed: number, shape: LayeredShape): PricedGraph {
  const { inputs, results, layouts, conversions, variants, decades } = shape;
  const below = seeded(seed);
  const values = inputs + results;
  const classes = Array.from({ length: values * layouts }, (): Node[] => []);
  const anyLayout = (value: number) => value * layouts + below(layouts);
  const unused = new Set<number>();
  for (let value = 0; value < values; value++) {
    const size = 10 ** below(decades + 1);
    for (let layout = 0; layout < layouts; layout++) {
      const members = classes[value * layouts + layout];
      members.push([size * (4 + below(6)), value * layouts + ((layout + 1) % layouts)]);
      for (let count = 1; count < conversions; count++) {
        members.push([below(12) === 0 ? 0 : size * (2 + below(6)) + below(3), anyLayout(value)]);
      }
    }
    if (value < inputs) {
      classes[value * layouts].push([0]);
      continue;
    }
    const work = size * 10 ** below(Math.ceil(decades / 2) + 1);
    const [accumulator] = below(3) > 0 ? [...unused].slice(-1) : [];
    const pending = unused.size > 2 ? [...unused][0] : undefined;
    for (let formula = below(4) === 0 ? 2 : 1; formula > 0; formula--) {
      const operands = [pending ?? below(below(4) === 0 ? value : inputs), below(inputs)];
      if (accumulator !== undefined) operands.push(accumulator);
      operands.forEach((operand) => unused.delete(operand));
      for (let count = 0; count < variants; count++) {
        const allocation = classes.push([[size * below(2)]]) - 1;
        const cost = work + size * below(3);
        classes[anyLayout(value)].push([cost, ...operands.map(anyLayout), allocation]);
      }
    }
    unused.add(value);
  }
  return graphOf(classes, [...unused].map(anyLayout));
}
