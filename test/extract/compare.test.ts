import { compareExtractors, extract, type Extractor } from 'eggwright';
import { comparisonCsv, comparisonPlot, comparisonTable } from 'eggwright/report';
import { expect, test } from 'vitest';
import { graphOf, layeredGraph } from './graphs.js';

/** The tree costs 15, and the graph with sharing 13. */
const shared = graphOf([[[1, 1, 2], [15]], [[1, 3]], [[1, 3]], [[10]]], [0]);
const cyclic = graphOf([[[1, 1], [5]], [[1, 0]]], [0]);
const first: Extractor = ({ firstNode }) => ({ choices: firstNode.slice(0, -1) });
const NAME = '=</script><img src=x onerror=alert(1)>,"';

const compared = compareExtractors(
  [
    { name: NAME, suite: 'one', graph: shared },
    { name: 'cyclic', suite: 'two', graph: cyclic, bestKnown: 5 },
  ],
  [
    'tree',
    'ilp',
    { name: 'first', extractor: first },
    {
      name: 'boastful',
      extractor: async (graph) => ({
        ...(await extract(graph, { extractor: 'tree' })),
        lowerBound: 15,
      }),
    },
    { name: 'cheat', extractor: (graph) => (graph.costs.fill(0), { choices: [1] }) },
    { name: NAME, extractor: () => Promise.reject(new Error('no luck')) },
  ],
);

test('holds each result against the best known, and finds false ones', async () => {
  const { rows, summaries } = await compared;
  expect(rows.map(({ ratio, error }) => error ?? ratio)).toEqual([
    ...[
      1 + 2 / 13,
      1,
      1,
      'its lower bound is 15, but an extraction costs 13',
      1 + 2 / 13,
      'no luck',
    ],
    ...[
      1,
      1,
      expect.stringContaining('cycle'),
      expect.stringContaining('lower bound is 15'),
      1,
      'no luck',
    ],
  ]);
  const overall = summaries.filter(({ suite }) => suite === undefined);
  expect(overall[0].ratio).toBeCloseTo(Math.sqrt(15 / 13), 12);
  expect(overall[1]).toMatchObject({ extractor: 'ilp', graphs: 2, failed: 0, proven: 2, gap: 0 });
  expect(overall[2]).toMatchObject({ extractor: 'first', failed: 1, proven: 0 });
});

test("a user's text stays text in the table, the CSV and the plot", async () => {
  const comparison = await compared;
  expect(comparisonTable(comparison)).toMatch(/cyclic +ilp +3 +5 +1\.0000 +0\.00% +yes/);
  expect(comparisonCsv(comparison).split('\n')[1]).toMatch(
    /^one,"'=<\/script><img src=x onerror=alert\(1\)>,""",tree,5,15,13,/,
  );
  const plot = comparisonPlot(comparison);
  expect(plot).not.toMatch(/<img|<\/script|NaN/);
  expect(plot.match(/<title>/g)).toHaveLength(7);
});

// extraction-gym #12: the integer program ran out of time with a worse answer than greedy's.
test.each([0, 0.001, 0.01])('ilp is no worse than greedy after %d s', async (timeLimit) => {
  const graph = layeredGraph(5, {
    inputs: 6,
    results: 30,
    layouts: 12,
    conversions: 3,
    variants: 12,
    decades: 0,
  });
  const greedy = await extract(graph, { extractor: 'greedy' });
  expect((await extract(graph, { timeLimit })).cost).toBeLessThanOrEqual(greedy.cost);
});
