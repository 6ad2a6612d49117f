import { optimize, rewrite, term, type Term } from 'eggwright';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countImplementations } from '../../src/result/count.js';
import { sumOf, sums, withRules } from './domains.js';

/** For each class, for each node, its children. The root is class 0. */
type Classes = number[][][];

function count(classes: Classes) {
  const offsets = (lists: unknown[][]) => {
    let total = 0;
    return Int32Array.from([0, ...lists.map((list) => (total += list.length))]);
  };
  return countImplementations({
    firstNode: offsets(classes),
    firstChild: offsets(classes.flat()),
    children: Int32Array.from(classes.flat(2)),
    roots: Int32Array.of(0),
  });
}

/** The trees in which no class is its own ancestor. */
function enumerate(classes: Classes, id = 0, path: number[] = []): bigint {
  if (path.includes(id)) return 0n;
  const trees = (node: number[]) =>
    node.reduce((product, child) => product * enumerate(classes, child, [...path, id]), 1n);
  return classes[id].reduce((sum, node) => sum + trees(node), 0n);
}

function hasCycle(classes: Classes, id = 0, path: number[] = []): boolean {
  if (path.includes(id)) return true;
  return classes[id].flat().some((child) => hasCycle(classes, child, [...path, id]));
}

describe('the number of implementations', () => {
  it('of a sum of n symbols is n! times a Catalan number', async () => {
    const result = await optimize(sums, sumOf(6), { extractor: 'tree' });
    expect(result).toMatchObject({ implementations: 720n * 42n, implementationsExact: true });
  });

  it('is exact without cycles, and with them between 1 and the acyclic trees', () => {
    const node = fc.array(fc.nat(5), { maxLength: 2 });
    const graphs = fc.array(fc.array(node, { minLength: 1, maxLength: 3 }), {
      minLength: 6,
      maxLength: 6,
    });
    fc.assert(
      fc.property(graphs, fc.boolean(), (random, forwards) => {
        const classes = random.map((nodes, id) =>
          nodes.map((children) => children.filter((child) => !forwards || child > id)),
        );
        fc.pre(classes.every((_, id) => enumerate(classes, id) > 0n));
        const result = count(classes);
        expect(result.exact).toBe(!hasCycle(classes));
        expect(result.count).toBeGreaterThanOrEqual(result.exact ? enumerate(classes) : 1n);
        expect(result.count).toBeLessThanOrEqual(enumerate(classes));
      }),
      { seed: 4, numRuns: 1000 },
    );
  });

  it.each([1, 5, 9])(
    'counts many routes when all of 10 layouts convert, from layout %d',
    (source) => {
      const layouts = Array.from({ length: 10 }, (_, id) => id);
      const classes = layouts.map((id) => [
        ...layouts.filter((other) => other !== id).map((other) => [other]),
        ...(id === source ? [[]] : []),
      ]);
      // The most that any order allows: each subset of the other 8 layouts is one route.
      expect(count(classes)).toEqual({ count: 256n, exact: false });
    },
  );

  it('stops at a ceiling when sharing squares it at each level', async () => {
    let doubled: Term = term('a');
    for (let level = 0; level < 100; level++) doubled = term('+', [doubled, doubled]);
    const result = await optimize(withRules(rewrite('two', 'a', 'b')), doubled, {
      extractor: 'tree',
    });
    expect([result.implementations, result.implementationsExact]).toEqual([10n ** 4000n, false]);
  });
});
