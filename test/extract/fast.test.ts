import { describe, expect, it } from 'vitest';
import { findComponents } from '../../src/extract/components.js';
import { Deadline } from '../../src/extract/deadline.js';
import type { PricedGraph } from '../../src/extract/graph.js';
import { chooseBottomUp, chooseGreedily } from '../../src/extract/greedy.js';
import { improveLocally } from '../../src/extract/local.js';
import { Moves } from '../../src/extract/moves.js';
import { toNetwork } from '../../src/extract/network.js';
import { Random } from '../../src/extract/random.js';
import { Selection } from '../../src/extract/selection.js';
import { TreeSolver } from '../../src/extract/tree.js';
import { validate } from '../../src/extract/validate.js';
import { graphOf, layeredGraph, type Node, tangledGraph } from './graphs.js';
import { exhaustiveOptimum, priceOf } from './oracle.js';

const SHAPES = [false, true].flatMap((cyclic) =>
  [0, -8].map((leastCost) => ({ cyclic, leastCost })),
);

/** A clock that moves one second each time that it is read. */
function ticking(seconds: number, signal?: AbortSignal) {
  const clock = { reads: 0 };
  return { clock, deadline: new Deadline(seconds, signal, () => clock.reads++) };
}

/** The same, but so finely that the search seldom yields to the event loop. */
function allowing(reads: number): Deadline {
  let time = 0;
  return new Deadline(reads * 1e-4, undefined, () => (time += 1e-4));
}

function* solvable(count: number, shape: (typeof SHAPES)[number], classes: number) {
  for (let seed = 0; seed < count; seed++) {
    const network = toNetwork(tangledGraph(seed, { ...shape, classes }));
    const { choices } = new TreeSolver(network).solve(network.costs);
    if (network.roots.every((root) => choices[root] >= 0)) yield { seed, network };
  }
}

describe.each(SHAPES)('cyclic: $cyclic, costs from $leastCost', (shape) => {
  const treeIsExact = !shape.cyclic || shape.leastCost >= 0;

  it(`tree is valid${treeIsExact ? ' and has the least tree cost' : ''}`, () => {
    for (let seed = 0; seed < 1000; seed++) {
      const network = toNetwork(tangledGraph(seed, { ...shape, classes: 7 }));
      const { choices } = new TreeSolver(network).solve(network.costs);
      const [cost, optimum] = [priceOf(network, choices, false), exhaustiveOptimum(network, false)];
      if (treeIsExact) expect(cost, `seed ${seed}`).toBe(optimum);
      else expect(cost < Infinity, `seed ${seed}`).toBe(optimum < Infinity);
    }
  });

  it('greedy is valid wherever a term exists, and its descent loses nothing', () => {
    for (let seed = 0; seed < 1000; seed++) {
      const network = toNetwork(tangledGraph(seed, { ...shape, classes: 20 }));
      const trees = new TreeSolver(network).solve(network.costs).choices;
      const cost = priceOf(network, chooseGreedily(network));
      expect(cost < Infinity, `seed ${seed}`).toBe(priceOf(network, trees) < Infinity);
      expect(cost, `seed ${seed}`).toBeLessThanOrEqual(priceOf(network, chooseBottomUp(network)));
    }
  });

  it('local is never worse than greedy, and nearly always optimal on small graphs', async () => {
    let [count, optimal] = [0, 0];
    for (const { seed, network } of solvable(150, shape, 12)) {
      const greedy = chooseGreedily(network);
      const cost = priceOf(network, await improveLocally(network, greedy, allowing(16)));
      expect(cost, `seed ${seed}`).toBeLessThanOrEqual(priceOf(network, greedy));
      count++;
      if (cost === exhaustiveOptimum(network)) optimal++;
    }
    // A completion is priced as `tree` prices, and so can miss a gain where `tree` can.
    expect(optimal / count).toBeGreaterThan(treeIsExact ? 0.97 : 0.9);
  });

  it('every move leaves an extraction, with no spare class and the cost that it claims', () => {
    for (const { seed, network } of solvable(40, shape, 60)) {
      const selection = new Selection(network);
      selection.load(validate(network, chooseBottomUp(network)).choices);
      const moves = new Moves(selection, new Random());
      for (let move = 0; move < 200; move++) {
        moves.attempt(move % 30);
        selection.journalLength = 0;
        const { choices, cost } = validate(network, selection.choices);
        const agrees = cost === selection.cost && choices.join() === selection.choices.join();
        if (!agrees) expect.fail(`seed ${seed}, move ${move}`);
      }
    }
  });
});

it('puts two classes in one component just if each reaches the other, children first', () => {
  for (let seed = 0; seed < 200; seed++) {
    const graph = tangledGraph(seed, { classes: 12, cyclic: true, leastCost: 0 });
    const { firstNode, firstChild, children } = graph;
    const below = (starts: Iterable<number>): Set<number> => {
      const reached = new Set(starts);
      for (const current of reached) {
        const [start, end] = [firstChild[firstNode[current]], firstChild[firstNode[current + 1]]];
        for (const child of children.subarray(start, end)) reached.add(child);
      }
      return reached;
    };
    const { componentOf, members } = findComponents(graph);
    expect(new Set(members)).toEqual(below(graph.roots));
    for (const upper of members) {
      for (const lower of below([upper])) {
        const order = Math.sign(componentOf[upper] - componentOf[lower]);
        expect(order).toBe(below([lower]).has(upper) ? 0 : 1);
      }
    }
  }
});

describe('greedy', () => {
  it('makes all the users of a class do without it, though none gains alone', () => {
    const user: Node[] = [
      [0, 3],
      [7, 2],
    ];
    const network = toNetwork(graphOf([user, user, [[20]], [[15]]], [0, 1, 2]));
    expect(priceOf(network, chooseBottomUp(network))).toBe(35);
    expect(priceOf(network, chooseGreedily(network))).toBe(34);
  });

  it('finishes validly, if dearly, once the deadline has passed', () => {
    // The first node of each class is the dear one, and the deepest classes close cycles.
    const length = 40_000;
    const classes = Array.from({ length }, (_, current): Node[] =>
      current + 1 === length
        ? [[0, 0], [1]]
        : [
            [2, current + 1],
            [1, current + 1, length - 1],
          ],
    );
    const network = toNetwork(graphOf(classes, [0]));
    expect(validate(network, chooseGreedily(network)).cost).toBe(length);
    expect(validate(network, chooseGreedily(network, ticking(0).deadline)).cost).toBeGreaterThan(
      1.5 * length,
    );
  });
});

describe('local', () => {
  const layered = toNetwork(
    layeredGraph(1, {
      inputs: 4,
      results: 10,
      layouts: 20,
      conversions: 3,
      variants: 20,
      decades: 2,
    }),
  );
  const run = async (graph: PricedGraph, deadline: Deadline) => {
    const network = toNetwork(graph);
    return improveLocally(network, chooseBottomUp(network), deadline);
  };

  it('buys a class that pays only when several users share it', async () => {
    const user: Node[] = [[4], [0, 4]];
    const graph = graphOf([user, user, user, user, [[11]]], [0, 1, 2, 3]);
    expect(priceOf(graph, chooseGreedily(toNetwork(graph)))).toBe(16);
    expect(priceOf(graph, await run(graph, allowing(20)))).toBe(11);
  });

  it('repeats itself, and only gains from more time', async () => {
    const costAfter = async (reads: number) =>
      validate(layered, await run(layered, allowing(reads))).cost;
    expect(await run(layered, allowing(60))).toEqual(await run(layered, allowing(60)));
    const [none, some, more] = [await costAfter(0), await costAfter(60), await costAfter(600)];
    expect(some).toBeLessThan(none);
    expect(more).toBeLessThanOrEqual(some);
  });

  it('returns at once where there is nothing to choose', async () => {
    const { clock, deadline } = ticking(1000);
    await run(graphOf([[[1, 1]], [[2]], [[1], [2]]], [0]), deadline);
    expect(clock.reads).toBeLessThan(5);
  });

  it('sees an abort that arrives during the search', async () => {
    const controller = new AbortController();
    const { clock, deadline } = ticking(1e4, controller.signal);
    setTimeout(() => controller.abort());
    validate(layered, await run(layered, deadline));
    expect(clock.reads).toBeLessThan(100);
  });

  it('ends by itself without a time limit', async () => {
    const graph = graphOf([[[3], [1, 1]], [[1]]], [0]);
    expect(priceOf(graph, await run(graph, new Deadline(Infinity)))).toBe(2);
  });
});
