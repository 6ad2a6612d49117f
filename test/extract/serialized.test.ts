import {
  EGraph,
  extract,
  formatTerm,
  InputError,
  nameExtraction,
  NoImplementationError,
  readEGraph,
} from 'eggwright';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sumOf, sums } from '../engine/domains.js';

const SHARED = {
  comment: 'other keys mean nothing',
  nodes: {
    top: { op: '+', eclass: 'root', children: ['hidden', 'hidden'] },
    hidden: { op: 'cheap', eclass: 'x', cost: 0, subsumed: true },
    ['__proto__']: { op: 'two words', eclass: 'x', children: ['leaf'], cost: -2.5 },
    leaf: { op: '7', eclass: 'constructor' },
  },
  root_eclasses: ['root', 'root'],
};
const changed = (node: object, rest = {}) =>
  JSON.stringify({
    ...SHARED,
    nodes: { ...SHARED.nodes, leaf: { ...SHARED.nodes.leaf, ...node } },
    ...rest,
  });

test('reads defaults, subsumed nodes, repeated roots and awkward ids', async () => {
  const graph = readEGraph(`\uFEFF${JSON.stringify(SHARED, null, 2).replaceAll('\n', '\r\n')}`);
  const extraction = await extract(graph);
  const { choices, terms, treeCost } = nameExtraction(graph, extraction);
  expect(choices).toEqual({ root: 'top', x: '__proto__', constructor: 'leaf' });
  expect([extraction.cost, treeCost]).toEqual([1 - 2.5 + 1, 2 * (1 + 2 * (-2.5 + 1))]);
  expect(terms.map(formatTerm)).toEqual(Array(2).fill('(let $1 ("two words" 7) (+ $1 $1))'));
});

test('reads what an e-graph exports', async () => {
  const egraph = await EGraph.create(sums);
  const { cost } = await egraph.optimize(sumOf(4));
  expect((await extract(readEGraph(JSON.stringify(egraph.serialize(sumOf(4)))))).cost).toBe(cost);
});

test.each([
  [changed({ children: ['gone'] }), ': node "leaf" has the child "gone", which names no node'],
  [
    changed({}, { root_eclasses: ['lost'] }),
    'the root "lost" names no class. Name the class to extract with --root',
  ],
  [changed({}, { root_eclasses: ['top'] }), 'It is a node of the class "root"'],
  [changed({}, { root_eclasses: [] }), 'has no roots'],
  [changed({}, { root_eclasses: undefined }), 'has no roots'],
  [changed({ cost: '3' }), 'node "leaf" costs "3", which is no finite number'],
  [changed({ cost: 12345 }).replace('12345', '1e999'), 'node "leaf" costs Infinity'],
  [changed({ eclass: undefined }), 'node "leaf" has no "eclass"'],
  [changed({ children: 'top' }), 'not a list'],
  ['[]', 'expected an object with "nodes"'],
  ['', 'g.json:1:1: the JSON ends here'],
  ['{"nodes": {\n  "a": {"op": "f', 'g.json:2:17: the JSON ends here, before it is complete'],
  ['{"nodes": {\n  "a": {"cost": NaN}}}', 'g.json:2:17: this is not valid JSON: "NaN}}}"'],
])('refuses bad input %#', (text, message) => {
  expect(() => readEGraph(text, { file: 'g.json' })).toThrow(message);
});

test('names a root with no finite term by its id', async () => {
  await expect(extract(readEGraph(changed({ children: ['top'] })))).rejects.toThrow(
    new NoImplementationError('root class "root" has no finite term'),
  );
});

test('gives a graph or a located error for any damage', () => {
  const text = JSON.stringify(SHARED);
  const damage = fc.tuple(
    fc.nat(text.length),
    fc.nat(9),
    fc.constantFrom('', '"', '{', ']', ',', '\\', '0', 'null', '\n'),
  );
  fc.assert(
    fc.property(damage, ([at, length, insert]) => {
      try {
        expect(
          readEGraph(text.slice(0, at) + insert + text.slice(at + length)).roots.length,
        ).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 41, numRuns: 2000 },
  );
});

describe.each(['tree', 'greedy', 'local', 'ilp'] as const)(
  'as reported against extraction-gym, %s',
  (extractor) => {
    const run = async (nodes: Record<string, [string, number, ...string[]]>, roots: string[]) => {
      const entries = Object.entries(nodes).map(([id, [eclass, cost, ...children]]) => [
        id,
        { op: id, eclass, cost, children },
      ]);
      const graph = readEGraph({ nodes: Object.fromEntries(entries), root_eclasses: roots });
      const extraction = await extract(graph, { extractor, timeLimit: 0.02 });
      return { ...extraction, ...nameExtraction(graph, extraction) };
    };

    test('#27: a cheap cycle is not chosen', async () => {
      const { choices } = await run({ f: ['a', -1, 'g'], g: ['b', 0, 'f'], x: ['b', 9] }, ['a']);
      expect(choices).toEqual({ a: 'f', b: 'x' });
    });

    test('#28: a child that names a dear node still means its class', async () => {
      const { choices } = await run(
        { dear: ['b', 9], f: ['a', 1, 'dear'], other: ['c', 0], cheap: ['b', 1] },
        ['a'],
      );
      expect(choices).toEqual({ a: 'f', b: 'cheap' });
    });

    test('#49: every root is extracted, and nothing else', async () => {
      const { choices, cost } = await run({ x: ['a', 1], y: ['b', 2], z: ['c', -4] }, ['a', 'b']);
      expect([choices, cost]).toEqual([{ a: 'x', b: 'y' }, 3]);
    });
  },
);

test("reads egglog's placeholders as absent, and its names as roots", async () => {
  const node = (op: string, eclass: string, cost: number | null, ...children: string[]) => ({
    op,
    eclass,
    cost,
    children,
  });
  const text = JSON.stringify({
    nodes: {
      leaf: node('Leaf', 'E-2', 1),
      dummy: node('[...]', 'E-0', null),
      wrap: node('Wrap', 'E-1', 0.5, 'dummy'),
      two: node('Two', 'E-1', 1, 'leaf', 'leaf'),
    },
    class_data: { 'E-1': { type: 'E', let: '$e, $f' }, 'E-2': { type: 'E', let: 'small' } },
  });
  const costOf = async (root: string) => (await extract(readEGraph(text, { roots: [root] }))).cost;
  expect(await Promise.all(['$e', 'f', 'E-1', 'small'].map(costOf))).toEqual([2, 2, 2, 1]);
  expect(() => readEGraph(text)).toThrow('The file has $e, $f, small');
});
