import {
  backoff,
  combine,
  defineDomain,
  type Domain,
  EGraph,
  extract,
  type InspectedGraph,
  type InspectedRewrite,
  optimize,
  parseRules,
  priceAlternatives,
  readEGraph,
  readRewrite,
  rewrite,
  type RewriteSide,
  term,
} from 'eggwright';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NODE_STATES } from '../../src/inspect/inspection.js';
import { build, problems, toDomain } from '../engine/random-rules.js';
import type { Tree } from '../engine/reference.js';
import { graphOf, knottedGraph, tangledGraph } from '../extract/graphs.js';
import { allExtractions, priceOf } from '../extract/oracle.js';
import { expectSound, faultsOfHistory, operandsOf, show } from './laws.js';

const rewritesOf = (graph: InspectedGraph) =>
  graph.rewrites.rule.map((_, number) => readRewrite(graph, number));

async function saturated<Data>(domain: Domain<Data>, text: string) {
  const egraph = await EGraph.create(domain, { inspect: true });
  const root = egraph.add(text);
  await egraph.saturate();
  const [graph] = egraph.inspect(root).graphs;
  egraph.dispose();
  expect(faultsOfHistory(graph)).toEqual([]);
  return graph;
}

const told = (graph: InspectedGraph) =>
  rewritesOf(graph).map(({ rule, bindings, before, after }) => {
    const name = (id: number) => graph.texts[graph.classes.label[id]];
    const values = bindings.map(
      (it) => `?${it.variable}=${'classes' in it ? it.classes.map(name).join() : it.attribute} `,
    );
    return `${rule}: ${values.join('')}${show(graph, before)} => ${show(graph, after)}`;
  });

describe('alternatives', () => {
  it('are real implementations, and no cheaper than the best with that node', async () => {
    const seen = { possible: 0, best: 0, cycle: 0, unimplementable: 0, unused: 0 };
    for (let seed = 0; seed < 120; seed++) {
      const priced =
        seed % 3 === 0
          ? knottedGraph(seed, 6, 1)
          : tangledGraph(seed, { classes: 8, cyclic: true, leastCost: seed % 3 === 1 ? 1 : -3 });
      const all = allExtractions(priced);
      if (all.length === 0) continue;
      const { inspection, choices, cost } = await extract(priced, {
        extractor: 'greedy',
        inspect: true,
      });
      const [graph] = inspection!.graphs;
      const sum = (nodes: number[]) => nodes.reduce((total, it) => total + priced.costs[it], 0);
      const present = [...choices].filter((node) => node >= 0);
      const ownerOf = (node: number) => priced.firstNode.findLastIndex((first) => first <= node);

      choices.forEach((chosen, id) => {
        // The extractions that keep the node of every class that is computed from this one.
        const uses = (node: number): boolean =>
          operandsOf(graph, node).some((child) => child === id || uses(choices[child]));
        const users = present.filter(uses);
        for (const alternative of priceAlternatives(graph, id)) {
          const { node, verdict, added, removed } = alternative;
          const withNode = all.filter((nodes) => nodes.includes(node));
          const nodes = [...present.filter((it) => !removed.includes(it)), ...added];
          if (verdict === 'chosen') {
            expect([node, alternative.cost]).toEqual([chosen, cost]);
          } else if (verdict === 'possible' && chosen < 0) {
            const next = choices.slice();
            for (const it of added) next[ownerOf(it)] = it;
            const roots = Int32Array.of(...priced.roots, id);
            expect([next[id], removed]).toEqual([node, []]);
            expect(priceOf({ ...priced, roots }, next)).toBe(alternative.cost);
            seen.unused++;
          } else if (verdict === 'possible') {
            expect(withNode.map(String)).toContain(String(nodes.sort((a, b) => a - b)));
            expect(alternative.cost).toBe(sum(nodes));
            seen.possible++;
            if (alternative.cost === Math.min(...withNode.map(sum))) seen.best++;
          } else if (verdict === 'cycle') {
            if (chosen < 0) continue;
            expect(withNode.filter((it) => users.every((user) => it.includes(user)))).toEqual([]);
            seen.cycle++;
          } else {
            expect(withNode).toEqual([]);
            seen.unimplementable++;
          }
        }
      });
    }
    for (const count of Object.values(seen)) expect(count).toBeGreaterThan(30);
    expect(seen.best / seen.possible).toBeGreaterThan(0.6);
  });

  it('pay nothing for what the rest has anyway, and nothing for what they free', async () => {
    const priced = graphOf(
      [
        [[1, 1, 2]],
        [
          [1, 3],
          [5, 2],
          [1, 4],
        ],
        [[10]],
        [[2]],
        [
          [1, 5],
          [4, 2],
        ],
        [[9]],
      ],
      [0],
    );
    const { inspection } = await extract(priced, { inspect: true });
    expect(priceAlternatives(inspection!.graphs[0], 1)).toEqual([
      { node: 1, verdict: 'chosen', cost: 14, added: [], removed: [] },
      { node: 2, verdict: 'possible', cost: 16, added: [2], removed: [1, 5] },
      { node: 3, verdict: 'possible', cost: 16, added: [3, 7], removed: [1, 5] },
    ]);
  });

  it('say why a node has no cost', async () => {
    const costs = { x: 1, good: 2, banned: Infinity, wrap: 1, hidden: NaN };
    const domain = defineDomain({
      components: {
        ...Object.fromEntries(
          Object.entries(costs).map(([name, it]) => [name, { cost: () => it }]),
        ),
        ...{ task: { interface: true }, open: { interface: true } },
      },
      rules: ['(good x)', 'banned', '(wrap open)'].map((it) => rewrite(it, '(task ?a)', it)),
    });
    const { inspection } = await optimize(domain, '(task hidden)', { inspect: true });
    expect(await optimize(domain, '(task hidden)')).not.toHaveProperty('inspection');
    const { nodes, texts } = expectSound(inspection, 3);
    expect(
      Object.fromEntries(nodes.state.map((it, n) => [texts[nodes.label[n]], NODE_STATES[it]])),
    ).toEqual({
      ...{ task: 'interface', open: 'interface', good: 'usable', x: 'usable' },
      ...{ banned: 'ruled-out', wrap: 'unimplementable', hidden: 'unreachable' },
    });
  });
});

describe('rewrites', () => {
  /** Whether a side is the pattern with the bindings put in. */
  function isInstance(
    graph: InspectedGraph,
    { bindings }: InspectedRewrite,
    pattern: Tree,
    side: RewriteSide,
    isLeft: boolean,
  ): boolean {
    const valueOf = (name: string) => {
      const binding = bindings.find(({ variable }) => variable === name)!;
      return 'classes' in binding ? binding.classes[0] : binding.attribute;
    };
    const check = (tree: Tree, { node, operands, class: id }: RewriteSide): boolean => {
      if (typeof tree === 'string') return node === undefined && valueOf(tree) === id;
      if (node === undefined) return false;
      const attribute =
        typeof tree.attribute === 'string' ? valueOf(tree.attribute) : tree.attribute;
      const label = graph.texts[graph.nodes.label[node]];
      const isOpen = isLeft && tree.attribute === undefined;
      return (
        (isOpen ? label.replace(/\[.*/, '') : label) ===
          tree.component + (attribute ? `[${attribute}]` : '') &&
        tree.children.length === operands.length &&
        tree.children.every((child, at) => check(child, operands[at]))
      );
    };
    return check(pattern, side);
  }

  it('are their rules with the bindings put in, and watching changes nothing', async () => {
    let count = 0;
    await fc.assert(
      fc.asyncProperty(problems(true), fc.boolean(), async ({ start, rules }, explain) => {
        const search = async (inspect: boolean) => {
          const egraph = await EGraph.create(toDomain(rules), { explain, inspect });
          const root = egraph.add(build(start));
          const scheduler = backoff({ matchLimit: 16, banLength: 1 });
          const { report } = await egraph.saturate({
            scheduler,
            iterationLimit: 5,
            nodeLimit: 200,
          });
          const outcome = JSON.stringify([egraph.classes(), report.rules.map((it) => it.matches)]);
          const inspection = inspect ? egraph.inspect(root) : undefined;
          egraph.dispose();
          return { outcome, inspection, nodes: report.nodes };
        };
        const [plain, watched] = [await search(false), await search(true)];
        expect(watched.outcome).toBe(plain.outcome);
        const [graph] = watched.inspection!.graphs;
        expect(faultsOfHistory(graph)).toEqual([]);
        expect(graph.nodes.label).toHaveLength(plain.nodes);
        for (const found of rewritesOf(graph)) {
          const { left, right } = rules[Number(found.rule.replace('rule-', ''))];
          expect(isInstance(graph, found, left, found.before, true)).toBe(true);
          expect(isInstance(graph, found, right, found.after, false)).toBe(true);
          count++;
        }
      }),
      { seed: 9, numRuns: 80 },
    );
    expect(count).toBeGreaterThan(100);
  });

  it('cover folding, and a reversed rule goes by its own name', async () => {
    const domain = parseRules('fold numbers\ndouble: (* ?a 2) <=> (+ ?a ?a)');
    expect(told(await saturated(domain, '(f (+ x x) (+ 1 2))'))).toEqual([
      'fold: (+ 1 2) => 3',
      'double-reversed: ?a=x (+ {x} {x}) => (* {x} 2)',
    ]);
  });

  it('cover lists, alternatives, multi-patterns, and terms with sharing', async () => {
    const domain = defineDomain({
      otherComponents: { cost: () => 1 },
      rules: [
        rewrite('drop', '(sum ?before... zero ?after...)', '(sum ?before... ?after...)'),
        rewrite('either', '(?or (p[?k] ?x) (q[?k] ?x))', '(r[?k] ?x)'),
        rewrite(
          'both',
          '?s = (sin ?x), ?c = (cos ?x)',
          '?s = (first (sc ?x)), ?c = (second (sc ?x))',
        ),
        rewrite(
          'square',
          '(pow ?x)',
          (_, { classes: { x } }) => {
            const shared = term('neg', [x]);
            return term('mul', [shared, shared]);
          },
          { produces: ['mul', 'neg'] },
        ),
      ],
    });
    const text = '(all (sum a b zero c) (q[7] a) (sin b) (cos b) (pow c))';
    expect(told(await saturated(domain, text))).toEqual([
      'drop: ?after=c ?before=a,b (sum {a} {b} zero {c}) => (sum {a} {b} {c})',
      'either: ?k=7 ?x=a (q[7] {a}) => (r[7] {a})',
      'both: ?c=(cos b) ?s=(sin b) ?x=b (sin {b}) => (first (sc {b}))',
      'both: ?c=(cos b) ?s=(sin b) ?x=b (cos {b}) => (second (sc {b}))',
      'square: ?x=c (pow {c}) => (mul (neg {c}) {(neg c)})',
    ]);
  });

  it('beyond the limit are left out, with a note', async () => {
    const egraph = await EGraph.create(parseRules('(f ?x) => (f (g ?x))'), { inspect: true });
    const root = egraph.add('(f x)');
    await egraph.saturate({ iterationLimit: 3 });
    const inspect = (mostRewrites: number) =>
      egraph.inspector([root]).inspect({ mostRewrites }).graphs[0];
    expect(inspect(3).notes).toEqual([]);
    const { notes, nodes } = inspect(2);
    expect(notes).toEqual([expect.stringContaining('first 2 rewrites')]);
    const lost = nodes.iteration.filter((_, n) => nodes.rule[n] >= 0 && nodes.rewrite[n] < 0);
    expect(lost).toEqual([3, 3]);
  });
});

describe('an inspection', () => {
  const RULES =
    'swap: (+ ?a ?b) => (+ ?b ?a)\nshift: (+ ?a (+ ?b ?c)) => (+ (+ ?a ?b) ?c)\nidle: (z ?a) => ?a';

  it('has growth by iteration and rule, over all calls of saturate', async () => {
    const egraph = await EGraph.create(parseRules(RULES), { inspect: true });
    const root = egraph.add('(+ a (+ b (+ c d)))');
    const first = await egraph.saturate({ iterationLimit: 2 });
    const { report } = await egraph.saturate();
    const graph = expectSound((await egraph.extract(root)).inspection, 7);
    const { iterations, rules, ...rest } = graph.search!;
    expect(rest).toMatchObject({
      ...{ stopReason: 'saturated', start: { classes: 7, nodes: 7 } },
      ...{ prunedRules: ['idle'], partitions: report.partitions },
    });
    expect(iterations).toMatchObject(
      [...first.report.growth, ...report.growth].map(({ nodes }) => ({ nodes })),
    );
    expect(iterations[0].rules).toMatchObject([
      { name: 'swap', matches: 3, nodes: 3 },
      { name: 'shift', matches: 2, nodes: 4 },
    ]);
    expect(rules[0]).toMatchObject({ left: '(+ ?a ?b)', right: '(+ ?b ?a)', conditional: false });
    for (const total of report.rules) {
      const own = iterations.flatMap((it) => it.rules.filter(({ name }) => name === total.name));
      for (const field of ['matches', 'nodes', 'unions', 'seconds'] as const)
        expect(own.reduce((sum, it) => sum + it[field], 0)).toBeCloseTo(total[field], 9);
    }
    expect(Math.max(...graph.nodes.iteration)).toBeGreaterThan(2);
  });

  it('must be asked for from the start', async () => {
    const egraph = await EGraph.create();
    expect(() => egraph.inspect(egraph.add('x'))).toThrow('"inspect: true" from the start');
  });

  it('has short labels for deep terms, and those of each domain in a combination', async () => {
    const deep = await saturated(
      parseRules(RULES),
      `(+ x ${'(f '.repeat(3000)}y${')'.repeat(3001)}`,
    );
    expect(Math.max(...deep.texts.map(({ length }) => length))).toBeLessThanOrEqual(60);

    const sized = defineDomain<number>({
      name: 'lists',
      components: { list: { cost: () => 1 }, pad: { cost: () => 1 } },
      analysis: { make: ({ attribute, inputs }) => inputs[0] ?? Number(attribute) },
      rules: [],
      labels: {
        attribute: (attribute) => `${Number(attribute)} items`,
        node: ({ component, inputs }) => (component === 'pad' ? `pad ${inputs[0]}` : undefined),
        class: ({ component, output }) => `${component} of ${output}`,
      },
    });
    const other = defineDomain({
      name: 'other',
      components: { use: { cost: () => 1 } },
      rules: [],
    });
    const { texts, nodes, classes } = await saturated(
      combine(sized, other),
      '(use[{"tile":[2,4],"fused":true}] (pad list[8]))',
    );
    expect(nodes.label.map((it) => texts[it]).sort()).toEqual([
      'lists.list[8 items]',
      'other.use[tile (2, 4), fused true]',
      'pad 8',
    ]);
    expect(classes.label.map((it) => texts[it])).toContain('list of 8');
  });

  it('comes with an extraction from a file', async () => {
    const nodes = {
      n1: { op: 'f', children: ['n3'], eclass: 'top', cost: 1 },
      n2: { op: 'g', children: [], eclass: 'top', cost: 5 },
      n3: { op: 'x', children: [], eclass: 'leaf', cost: 2 },
    };
    const read = readEGraph(JSON.stringify({ nodes, root_eclasses: ['top'] }));
    expect(await extract(read)).not.toHaveProperty('inspection');
    const graph = expectSound((await extract(read, { inspect: true })).inspection, 3);
    expect(show(graph, { class: 0, node: 0, operands: [{ class: 1, operands: [] }] })).toBe(
      '(f {class leaf})',
    );
    const without = expectSound(
      (await extract(read, { inspect: true, excluded: [2] })).inspection,
      5,
    );
    expect(priceAlternatives(without, 0).map((it) => it.verdict)).toEqual([
      'unimplementable',
      'chosen',
    ]);
  });
});
