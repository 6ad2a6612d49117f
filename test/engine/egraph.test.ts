// The e-graph as a public class, and terms as text.
import { defineDomain, EGraph, formatTerm, InputError, rewrite, term, type Term } from 'eggwright';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf, sums } from './domains.js';

const anything = defineDomain({ rules: [], otherComponents: { cost: () => 1 } });

describe('an e-graph', () => {
  it('adds, unites and restores congruence', async () => {
    const egraph = await EGraph.create();
    const [left, right] = [egraph.add('(f (g a))'), egraph.add('(f (g b))')];
    expect(egraph.areEqual(left, right)).toBe(false);
    expect([egraph.union('a', 'b'), egraph.union('b', 'a')]).toEqual([true, false]);
    egraph.rebuild();
    expect(egraph.lookup(left)).toBe(egraph.lookup(right));
    expect(egraph.size).toEqual({ classes: 3, nodes: 4 });
    expect([egraph.lookup('(g (f a))'), egraph.areEqual('c', 'c')]).toEqual([undefined, false]);
    expect(egraph.add(term('f', [egraph.leaf(egraph.add('(g a)'))]))).toBe(egraph.lookup(left));
  });

  it('lists its classes, with the rule that made each node', async () => {
    const egraph = await EGraph.create(sums);
    const [root, a, b] = ['(+ a b)', 'a', 'b'].map((text) => egraph.add(text));
    await egraph.saturate();
    expect(egraph.classes().find(({ id }) => id === egraph.lookup(root))!.nodes).toEqual([
      { component: '+', attribute: undefined, children: [a, b], origin: undefined },
      {
        component: '+',
        attribute: undefined,
        children: [b, a],
        origin: { rule: 'commute', iteration: 1 },
      },
    ]);
  });

  it('searches, and saturates correctly between searches', async () => {
    const egraph = await EGraph.create(sums);
    const root = egraph.add(sumOf(3));
    expect(
      egraph
        .search('(+ x[?name] ?rest)')
        .map(({ attributes }) => attributes.name)
        .sort(),
    ).toEqual([1, 2]);
    await egraph.saturate();
    expect(
      egraph.search('(+ ?all...)').filter((match) => match.root === egraph.lookup(root)),
    ).toHaveLength(6);
    expect(egraph.search('(+ ?a ?b)', { limit: 5 })).toHaveLength(5);
    egraph.add(sumOf(4));
    expect(egraph.search('(+ ?a ?a)')).toEqual([]);
    await egraph.saturate();
    expect(egraph.size).toEqual({ classes: 15, nodes: 54 });
  });

  it('extracts several roots together', async () => {
    const egraph = await EGraph.create();
    const roots = ['(f (g a))', '(h (g a))'].map((text) => egraph.add(text));
    expect((await egraph.extract(roots)).cost).toBe(4);
    egraph.union('(g a)', 'b');
    expect((await egraph.extract(roots)).roots.map(formatTerm)).toEqual(['(f b)', '(h b)']);
  });

  it('exports to egraph-serialize, with interfaces subsumed', async () => {
    const components = {
      sort: { interface: true as const },
      quick: { cost: () => 7 },
      list: { cost: () => 0 },
    };
    const egraph = await EGraph.create(
      defineDomain({ components, rules: [rewrite('refine', '(sort ?x)', '(quick ?x)')] }),
    );
    await egraph.optimize('(sort list[3])');
    expect(egraph.serialize('(sort list[3])')).toEqual({
      nodes: {
        '0.0': { op: 'list[3]', children: [], eclass: '0', cost: 0 },
        '1.0': { op: 'sort', children: ['0.0'], eclass: '1', cost: 1e30, subsumed: true },
        '1.1': { op: 'quick', children: ['0.0'], eclass: '1', cost: 7 },
      },
      root_eclasses: ['1'],
    });
  });

  it("exports to Graphviz, where a user's text stays text", async () => {
    const egraph = await EGraph.create();
    egraph.add(term('f', [term('a"\\N&lt;')]));
    const dot = egraph.toGraphviz();
    expect(dot).toContain('"0.0" [label="a\\"\\\\N&amp;lt;"];');
    expect(dot).toContain('"1.0" -> "0.0" [lhead=cluster_0];');
  });

  it('refuses misuse, and goes on working where it can', async () => {
    const egraph = await EGraph.create(sums);
    expect(() => egraph.add('(nothing a)')).toThrow(InputError);
    expect(() => egraph.union(0, 99)).toThrow('no class 0');
    expect(() => egraph.data('a')).toThrow('not in the e-graph');
    expect(() => egraph.explain('a', 'a')).toThrow('explain: true');
    egraph.add(sumOf(5));
    const running = egraph.saturate();
    expect(() => egraph.add('a')).toThrow('while it saturates');
    await expect(egraph.saturate()).rejects.toThrow('while it saturates');
    expect((await running).stopReason).toBe('saturated');
    egraph.dispose();
    expect(() => egraph.size).toThrow('disposed');
  });
});

describe('terms as text', () => {
  it('print a shared subterm once, and leaves in place', () => {
    expect(formatTerm(anything.parse('(* (+ a b) (+ a b) a)'))).toBe(
      '(let $1 (+ a b) (* $1 $1 a))',
    );
  });

  // egglog #897: output was exponential because sharing was expanded.
  it('stay linear, and read back with their sharing', () => {
    const tower = Array.from({ length: 200 }).reduce<Term>(
      (below) => term('f', [below, below]),
      term('x'),
    );
    const text = formatTerm(tower);
    expect(text.length).toBeLessThan(6000);
    const [left, right] = anything.parse(text).children;
    expect(left).toBe(right);
  });

  it('read back, whatever their attributes', () => {
    const attribute = fc.oneof(
      fc.constant(undefined),
      fc.string(),
      fc.integer(),
      fc.constantFrom('1', '1/2', 'true', '?x', 0.5),
      fc.array(fc.string()),
    );
    const { tree } = fc.letrec<{ tree: Term }>((tie) => ({
      tree: fc.record({
        component: fc.constantFrom('f', 'let', '+', 'é'),
        attribute,
        children: fc.oneof(
          { maxDepth: 3 },
          fc.constant([]),
          fc.array(tie('tree'), { maxLength: 3 }),
        ),
      }),
    }));
    fc.assert(
      fc.property(tree, (each) => void expect(anything.parse(formatTerm(each))).toEqual(each)),
      { seed: 31, numRuns: 500 },
    );
  });

  it('scope a let, and leave other lets alone', () => {
    expect(formatTerm(anything.parse('(let $1 a (f (let $1 b $1) $1))'))).toBe('(f b a)');
    expect(formatTerm(anything.parse('(let x a x)'))).toBe('(let x a x)');
    expect(() => anything.parse('(f (let $1 a $1) $1)')).toThrow('1:18: the term: no let binds $1');
    expect(() => anything.parse('(let $1 a)')).toThrow('needs a term and a body');
  });
});
