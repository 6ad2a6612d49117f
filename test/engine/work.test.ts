// How much a search does, counted and not timed.
import {
  analyses,
  defineDomain,
  EGraph,
  foldNumbers,
  optimize,
  parseRules,
  rewrite,
  term,
} from 'eggwright';
import { expect, it } from 'vitest';
import { sumOf, sums } from './domains.js';

const otherComponents = { cost: () => 1 };

/** The engine reads the clock after each slice, which tries a fixed number of rows. */
async function slicesOf(egraph: EGraph) {
  let slices = 0;
  const { report } = await egraph.saturate({ clock: () => (slices++, 0) });
  egraph.dispose();
  return { slices, report };
}

it('finds triangles among hubs without trying every path of two edges', async () => {
  const rules = '?e = (edge ?a ?b), ?f = (edge ?b ?c), ?g = (edge ?c ?a) => ?e = (on ?a ?b)';
  const egraph = await EGraph.create(parseRules(rules));
  const vertex = (name: number) => term('v', [], name);
  const edge = (from: number, to: number) => term('edge', [vertex(from), vertex(to)]);
  // 400 million paths go through the hub, and any order of two joins would try them all.
  const spokes = Array.from({ length: 20_000 }, (_, at) => [edge(0, at + 1), edge(at + 1, 0)]);
  egraph.add(term('graph', [...spokes.flat(), edge(1, 2)]));
  const { slices, report } = await slicesOf(egraph);
  expect(report.rules[0].matches).toBe(3);
  expect(slices).toBeLessThan(100);
});

it('an iteration does not search what has not changed', async () => {
  const run = async (ballast: number) => {
    const egraph = await EGraph.create(parseRules('(down (next ?a)) => (down ?a)'));
    const steps = Array.from({ length: 300 }).reduce((rest) => term('next', [rest]), term('end'));
    const idle = Array.from({ length: ballast }, (_, at) => term('x', [], at));
    const pairs = idle.flatMap((leaf) => [term('down', [leaf]), term('next', [leaf])]);
    egraph.add(term('all', [term('down', [steps]), ...pairs]));
    return slicesOf(egraph);
  };
  const [light, heavy] = [await run(0), await run(60_000)];
  expect(heavy.report.iterations).toBe(301);
  expect(heavy.slices - light.slices).toBeLessThan(20);
});

it('matches a pattern of more atoms than are ordered freely', async () => {
  const deep = (inner: string) => `${'(f '.repeat(40)}${inner}${')'.repeat(40)}`;
  const domain = parseRules(`a => (g b)\n${deep('(g ?x)')} => ?x`);
  expect((await optimize(domain, deep('a'))).implementation.component).toBe('b');
});

it('asks an analysis with few data once for each case, and one with objects for each node', async () => {
  const count = async (wrap: (size: number) => unknown, inside = false, key = undefined) => {
    let calls = 0;
    const size = {
      make: ({ inputs }) => (calls++, wrap(inputs.reduce((sum, it) => sum + Number(it), 0) || 1)),
      merge: (a) => a,
      key,
    };
    const analysis = inside ? analyses({ size, value: foldNumbers() }) : size;
    const egraph = await EGraph.create(
      defineDomain({ otherComponents, rules: sums.rules, analysis }),
    );
    const root = egraph.add(sumOf(7));
    const { report } = await egraph.saturate();
    expect(Number(inside ? egraph.data(root).size : egraph.data(root))).toBe(7);
    egraph.dispose();
    return calls / report.nodes;
  };
  // Seven leaves and 21 pairs of sizes, in 1,939 nodes.
  expect(await count((size) => size)).toBe(28 / 1939);
  expect(await count((size) => size, true)).toBe(28 / 1939);
  expect(await count((size) => [size], false, String)).toBe(28 / 1939);
  expect(await count((size) => [size])).toBeGreaterThanOrEqual(1);
});

it('keeps apart the data of an analysis that is built on folding, and 0 and -0', async () => {
  const fold = foldNumbers();
  const tagged = { ...fold, make: (node) => ({ ...fold.make(node), tag: node.component }) };
  const egraph = await EGraph.create(
    defineDomain({ otherComponents, rules: [], analysis: { ...tagged, modify: undefined } }),
  );
  const ids = ['(+ 2 2)', '(* 2 2)'].map((text) => egraph.add(text));
  expect(ids.map((id) => egraph.data(id).tag)).toEqual(['+', '*']);
  egraph.dispose();

  const analysis = {
    make: ({ attribute, inputs }) => (inputs.length > 0 ? 1 / inputs[0] : attribute),
  };
  const signs = await EGraph.create(defineDomain({ otherComponents, rules: [], analysis }));
  const inverses = ['(f x[0])', '(f x[-0])'].map((text) => signs.data(signs.add(text)));
  expect(inverses).toEqual([Infinity, -Infinity]);
  signs.dispose();
});

it('offers no match again because its classes were renamed or merged', async () => {
  let calls = 0;
  const watch = rewrite('watch', '(h (g ?x))', () => void calls++, { produces: [] });
  const egraph = await EGraph.create(defineDomain({ otherComponents, rules: [watch] }));
  for (const text of ['(k (g a) (g a) a a)', '(h (g b))']) egraph.add(text);
  await egraph.saturate();
  egraph.union('a', 'b');
  egraph.union('(h (g b))', '(k (g a) (g a) a a)');
  await egraph.saturate();
  expect(calls).toBe(1);
  egraph.dispose();
});

it('can be read in the middle of a search', async () => {
  let [calls, seen] = [0, 0];
  const peek = () => {
    if (calls++ % 1500 === 0) seen = egraph.classes().length;
    return true;
  };
  const rules = [
    sums.rules[0],
    rewrite('associate', '(+ ?a (+ ?b ?c))', '(+ (+ ?a ?b) ?c)', { when: peek }),
  ];
  const egraph = await EGraph.create(defineDomain({ otherComponents, rules }));
  egraph.add(sumOf(7));
  const { report } = await egraph.saturate();
  // A class for each set of addends, and a node for each way to split one in two.
  expect([report.classes, report.nodes]).toEqual([2 ** 7 - 1, 3 ** 7 - 2 ** 8 + 1 + 7]);
  expect(seen).toBeGreaterThan(100);
  egraph.dispose();
});

it('folds small fractions in the core as the host folds all', async () => {
  const numerals = [
    '0',
    '1',
    '-1',
    '2',
    '-3',
    '1/2',
    '-2/3',
    '3/2',
    '2147483647',
    '-2147483647/2147483646',
    '2147483648',
    '1e30',
  ];
  const pairs = numerals.flatMap((a) => numerals.map((b) => `${a} ${b}`));
  const terms = [...'+-*/×'].flatMap((sign) => pairs.map((pair) => `(${sign} ${pair})`));
  // With explanations, the host computes every value.
  const [core, host] = await Promise.all(
    [false, true].map(async (explain) => {
      const egraph = await EGraph.create(parseRules('fold numbers'), { explain });
      const values = terms.map((text) => egraph.data(egraph.add(text)));
      egraph.dispose();
      return values.map((value) => value && [value.numerator, value.denominator]);
    }),
  );
  expect(core).toEqual(host);
  expect(core[terms.indexOf('(/ 3/2 -2/3)')]).toEqual([-9n, 4n]);
});
