// Exclusion, rejection and the k cheapest, against a list of every extraction.
import {
  defineDomain,
  extract,
  extractCheapest,
  formatTerm,
  NoImplementationError,
  optimize,
  type PricedGraph,
  rewrite,
} from 'eggwright';
import { describe, expect, test } from 'vitest';
import { graphOf, seeded, tangledGraph } from './graphs.js';
import { priceOf } from './oracle.js';

function everyExtraction(graph: PricedGraph) {
  const found: { nodes: number[]; cost: number }[] = [];
  const choices = new Array<number>(graph.firstNode.length - 1).fill(-1);
  const search = (demanded: number[]) => {
    const [current, ...rest] = demanded.filter((candidate) => choices[candidate] < 0);
    if (current === undefined)
      return void found.push({
        nodes: choices.filter((node) => node >= 0),
        cost: priceOf(graph, choices),
      });
    for (let node = graph.firstNode[current]; node < graph.firstNode[current + 1]; node++) {
      choices[current] = node;
      search([
        ...graph.children.subarray(graph.firstChild[node], graph.firstChild[node + 1]),
        ...rest,
      ]);
    }
    choices[current] = -1;
  };
  search([...graph.roots]);
  return found.filter(({ cost }) => cost < Infinity).sort((a, b) => a.cost - b.cost);
}

const nodesOf = ({ choices }: { choices: Int32Array }) => [...choices].filter((node) => node >= 0);

function* problems(count: number) {
  for (let seed = 0; seed < count; seed++) {
    const graph = tangledGraph(seed, {
      classes: 7,
      cyclic: seed % 2 === 0,
      leastCost: seed % 5 === 0 ? -4 : 0,
    });
    const all = everyExtraction(graph);
    if (all.length > 0) yield { seed, graph, all };
  }
}

test('the k cheapest are those of the whole list', async () => {
  let long = 0;
  for (const { seed, graph, all } of problems(200)) {
    const found = await extractCheapest(graph, 6, { timeLimit: Infinity });
    expect(
      found.map(({ cost }) => cost),
      `seed ${seed}`,
    ).toEqual(all.slice(0, 6).map(({ cost }) => cost));
    expect(new Set(found.map((each) => nodesOf(each).join())).size).toBe(found.length);
    for (const each of found)
      expect([priceOf(graph, each.choices), each.optimal]).toEqual([each.cost, true]);
    long += Number(all.length > 6);
  }
  expect(long).toBeGreaterThan(40);
});

test.each(['tree', 'greedy'] as const)(
  '%s lists every extraction once, with true bounds',
  async (extractor) => {
    for (const { seed, graph, all } of problems(100)) {
      const found = await extractCheapest(graph, Infinity, { extractor, timeLimit: Infinity });
      expect(found.map((each) => nodesOf(each).join()).sort(), `seed ${seed}`).toEqual(
        all.map(({ nodes }) => nodes.join()).sort(),
      );
      found.forEach(({ lowerBound, cost }) => expect(lowerBound).toBeLessThanOrEqual(cost));
    }
  },
);

test('exclusions and rejections give the cheapest of what is left', async () => {
  for (const { seed, graph, all } of problems(250)) {
    const below = seeded(seed);
    const pick = () => all[0].nodes[below(all[0].nodes.length)];
    const [excluded, pair] = [below(2) ? [pick()] : [], [pick(), pick()]];
    const hasPair = (nodes: number[]) => pair.every((node) => nodes.includes(node));
    const expected = all.find(({ nodes }) => !nodes.includes(excluded[0]) && !hasPair(nodes))?.cost;
    for (const verdict of [true, pair]) {
      const result = extract(graph, {
        excluded,
        reject: (each) => hasPair(nodesOf(each)) && verdict,
        timeLimit: Infinity,
      });
      if (expected === undefined)
        await expect(result, `seed ${seed}`).rejects.toThrow(NoImplementationError);
      else expect(await result, `seed ${seed}`).toMatchObject({ cost: expected, optimal: true });
    }
  }
});

test('misuse is named', async () => {
  const graph = graphOf([[[1], [2]]], [0]);
  await expect(extract(graph, { excluded: [2] })).rejects.toThrow('the excluded node 2 is no node');
  await expect(extract(graph, { excluded: [0, 1] })).rejects.toThrow(
    'no finite term without the excluded nodes',
  );
  await expect(extract(graph, { reject: () => true })).rejects.toThrow(
    '2 extractions were rejected, and there are no others',
  );
  await expect(extract(graph, { reject: () => [1] })).rejects.toThrow('nodes of the extraction');
  await expect(extractCheapest(graph, 0)).rejects.toThrow('at least 1');
  await expect(extract({ nodes: {} } as never)).rejects.toThrow('call readEGraph');
});

describe('from saturation', () => {
  const costs = { quick: 1, merge: 2, bubble: 5, pair: 0, a: 0, b: 0 };
  const domain = defineDomain({
    components: {
      sort: { interface: true },
      ...Object.fromEntries(
        Object.entries(costs).map(([name, cost]) => [name, { cost: () => cost }]),
      ),
    },
    rules: ['quick', 'merge', 'bubble'].map((name) => rewrite(name, '(sort ?x)', `(${name} ?x)`)),
  });

  test('alternatives follow the best', async () => {
    const { cost, alternatives } = await optimize(domain, '(pair (sort a) (sort b))', {
      alternatives: 99,
    });
    expect([cost, ...alternatives.map((each) => each.cost)]).toEqual([2, 3, 3, 4, 6, 6, 7, 7, 10]);
    expect(formatTerm(alternatives.at(-1)!.implementation)).toBe('(pair (bubble a) (bubble b))');
  });

  test('a constraint sees implementations, and may name their nodes', async () => {
    const { cost, optimal } = await optimize(domain, '(pair (sort a) (sort b))', {
      reject: ([{ children }]) =>
        children.some(({ component }) => component === 'quick') &&
        children.filter(({ component }) => component === 'quick').slice(0, 1),
    });
    expect([cost, optimal]).toEqual([4, true]);
  });

  test("a user's extractor takes the place of ours", async () => {
    const last = ({ firstNode }: PricedGraph) => ({
      choices: firstNode.slice(1).map((next) => next - 1),
    });
    expect(await optimize(domain, '(sort a)', { extractor: last })).toMatchObject({
      cost: 5,
      optimal: false,
    });
  });
});
