// Every application of the tensor rules on seeded problems, run on simulated ranks.
import { describe, expect, test } from 'vitest';
import { checkSoundness, formatSoundness, type Domain, type Evaluator, type Term } from 'eggwright';
import { findValues } from '../../domains/tensor/algebra/index.js';
import { Problem } from '../../domains/tensor/candidates/problem.js';
import { allCandidates, bestCandidates } from '../../domains/tensor/candidates/select.js';
import { type Attribute, type Layout, layouts } from '../../domains/tensor/components.js';
import { tensorDomain } from '../../domains/tensor/domain.js';
import { readOptions, requestFor } from '../../domains/tensor/options.js';
import { Deadline } from '../../src/extract/deadline.js';
import { randomProblem } from './random.js';

async function domainOf(text: string, grid: number[], breadth: number) {
  const { task } = readOptions(
    text,
    { grid, cost: text.length % 2 ? 'dxter' : 'machine' },
    await requestFor({}),
  );
  const problem = new Problem(
    (await findValues(task.equations, task, new Deadline(Infinity))).graph,
    task,
  );
  const candidates =
    breadth === Infinity
      ? allCandidates(problem)
      : await bestCandidates(problem, breadth, async () => true);
  return tensorDomain(problem, candidates);
}

// The rules read only attributes, so made-up terms would add nothing to the examples.
const check = (domain: Domain<Layout>, outputs: Term[], evaluator?: Evaluator) =>
  checkSoundness(domain, { examples: [outputs], samples: 0, trials: 1, nodeLimit: 1e6, evaluator });

test('every rule and every primitive is exercised, and none has a counterexample', async () => {
  const instances = new Map<string, number>();
  const [declared, evaluated] = [new Set<string>(), new Set<string>()];
  const searchedInFull: number[][] = [];
  for (let seed = 0; seed < 20 * Number(process.env.SAMPLES ?? 1); seed++) {
    const { text, grid } = randomProblem(seed);
    const isSmall = grid.filter((side) => side > 1).length <= 2 && text.length < 250;
    const { domain, outputs } = await domainOf(text, grid, isSmall ? Infinity : 4);
    if (isSmall) searchedInFull.push(grid);
    const own = domain.evaluator!;
    const report = await check(domain, outputs, {
      ...own,
      evaluate(node, random) {
        const value = own.evaluate(node, random);
        if (value !== undefined) evaluated.add(node.component);
        return value;
      },
    });
    const unsound = report.rules.filter(({ verdict }) => verdict === 'unsound');
    const context = `seed ${seed} on ${grid.join('x')}:\n${text}\n${formatSoundness(report)}`;
    expect(unsound.length, context).toBe(0);
    for (const rule of report.rules)
      instances.set(rule.name, (instances.get(rule.name) ?? 0) + rule.instances);
    for (const name of domain.components.keys()) if (name !== 'number') declared.add(name);
  }
  const isUneven = (grid: number[]) => new Set(grid.filter((side) => side > 1)).size > 1;
  expect(searchedInFull.some(isUneven)).toBe(true);
  expect(instances.size).toBeGreaterThanOrEqual(7);
  expect([...instances].filter(([, count]) => count < 20)).toEqual([]);
  // One pass of a loop has no value of its own. Whole loops run in random-problems.test.ts.
  // Repacking needs symmetries, which packing.test.ts has.
  const elsewhere = ['repack', 'slice', 'insert'];
  expect([...declared].filter((name) => !evaluated.has(name) && !elsewhere.includes(name))).toEqual(
    [],
  );
});

describe('a broken rule has a counterexample', () => {
  const TEXT = `
    range n = 5 : i, j, k
    C[i,j] = A[i,k] * B[k,j] + D[j,i] - B[i,k] * A[j,k]`;

  const attributeOf = (node: Term): Attribute =>
    layouts.is(node) ? node.attribute : expect.unreachable();
  const changed = (node: Term, change: Partial<Attribute>): Term => ({
    ...node,
    attribute: { ...attributeOf(node), ...change },
  });
  const ofOtherValue = (node: Term): Term => {
    const { layout } = attributeOf(node);
    return changed(node, { layout: { ...layout, value: layout.value === 0 ? 1 : 0 } });
  };
  const withOperands = (node: Term, ...children: Term[]): Term => ({ ...node, children });
  const blank = (node: Term): Term => ({ ...node, component: 'allocate', children: [] });

  const faults: [rule: string, what: string, (node: Term) => Term, shown: RegExp][] = [
    ['read-input', 'reads another input', ofOtherValue, /rank 5: \d/],
    [
      'redistribute',
      'takes a gather for a permutation',
      (node) => (node.component === 'allGather' ? { ...node, component: 'permutation' } : node),
      /invalid distributed program/,
    ],
    ['transpose', 'leaves the order as it is', (node) => node.children[0], /order \(1,0\)/],
    [
      'read-as-stored',
      'reads another value',
      (node) => withOperands(node, ofOtherValue(node.children[0])),
      /asStored/,
    ],
    [
      'compute-locally',
      'forgets its accumulator',
      (node) =>
        changed(withOperands(node, blank(node.children[0]), ...node.children.slice(1)), {
          inPlace: false,
        }),
      /storage for/,
    ],
    [
      'reduce',
      'adds to storage that nothing has written',
      (node) => changed(node, { inPlace: true }),
      /NaN/,
    ],
    [
      'compute-partial-sums',
      'multiplies by another value',
      (node) => withOperands(node, ...node.children.with(1, ofOtherValue(node.children[1]))),
      /rank 5: -?\d/,
    ],
  ];

  test.each(faults)('%s %s', async (name, _, corrupt, shown) => {
    const { domain, outputs } = await domainOf(TEXT, [2, 3], Infinity);
    const broken = domain.withRules(
      domain.rules.map((rule) => {
        const { right } = rule;
        if (rule.name !== name || typeof right !== 'function') return rule;
        const wrong: typeof right = (bindings, match) =>
          (right(bindings, match) as Term[]).map(corrupt);
        return { ...rule, right: wrong };
      }),
    );
    const report = await check(broken, outputs);
    const unsound = report.rules.filter(({ verdict }) => verdict === 'unsound');
    expect(unsound.map((rule) => rule.name)).toEqual([name]);
    expect(formatSoundness(report)).toMatch(shown);
  });
});
