import { expect, test } from 'vitest';
import { EGraph } from 'eggwright';
import { lambda } from '../../examples/rules/lambda.js';

/** Only the start is added, so the rules must build the goal themselves. */
async function search(start: string, goal: string, scheduler: 'simple' | 'backoff' = 'backoff') {
  const egraph = await EGraph.create(lambda);
  const root = egraph.add(start);
  const { stopReason } = await egraph.saturate({
    scheduler,
    iterationLimit: 200,
    nodeLimit: 300_000,
    timeLimit: 100,
    until: () => egraph.areEqual(root, goal),
  });
  egraph.dispose();
  return stopReason;
}

const withComposition = (body: string) => `
  (let[compose] (lam[f] (lam[g] (lam[x] (app var[f] (app var[g] var[x])))))
  (let[increment] (lam[y] (+ var[y] 1)) ${body}))`;
const increments = (count: number): string =>
  count === 1
    ? 'var[increment]'
    : `(app (app var[compose] var[increment]) ${increments(count - 1)})`;

test.each([
  ['reduction under a binder', '(lam[x] (+ 4 (app (lam[y] var[y]) 4)))', '(lam[x] 8)'],
  ['nested lets', '(let[x] 0 (let[y] 1 (+ var[x] var[y])))', '1'],
  ['a known test', '(if (= 1 1) 7 9)', '7'],
  [
    'tests on bound variables',
    '(let[zero] (lam[x] (if (= var[x] 0) 0 1)) (+ (app var[zero] 0) (app var[zero] 10)))',
    '1',
  ],
  [
    'branches that agree where the test holds',
    '(if (= var[a] var[b]) (+ var[a] var[a]) (+ var[a] var[b]))',
    '(+ var[a] var[b])',
  ],
  ['shadowing', '(let[x] 1 (lam[x] var[x]))', '(lam[x] var[x])'],
  ['renaming', '(let[y] (+ var[x] var[x]) (lam[x] var[y]))', "(lam[x'] (+ var[x] var[x]))"],
  [
    'a closure',
    '(let[five] 5 (let[add] (lam[x] (+ var[x] var[five])) (let[five] 6 (app var[add] 1))))',
    '6',
  ],
  ['composition', withComposition(increments(2)), '(lam[x] (+ var[x] 2))'],
  ['composition of seven', withComposition(increments(7)), '(lam[x] (+ var[x] 7))'],
  [
    'the fourth Fibonacci number',
    `(let[fib] (fix[fib] (lam[n]
       (if (= var[n] 0) 0
       (if (= var[n] 1) 1
         (+ (app var[fib] (+ var[n] -1)) (app var[fib] (+ var[n] -2)))))))
       (app var[fib] 4))`,
    '3',
  ],
])('%s', async (_, start, goal) => {
  expect(await search(start, goal)).toBe('goal');
});

// Backoff rests the rules of substitution, while the recursion goes on unrolling.
test('a function repeated by recursion', async () => {
  const start = withComposition(`
      (let[repeat] (fix[repeat] (lam[h] (lam[n]
        (if (= var[n] 0)
          (lam[i] var[i])
          (app (app var[compose] var[h]) (app (app var[repeat] var[h]) (+ var[n] -1)))))))
        (app (app var[repeat] var[increment]) 2))`);
  expect(await search(start, '(lam[x] (+ var[x] 2))', 'simple')).toBe('goal');
});

test.each([
  ['a shadowed variable is not replaced', '(let[x] 1 (lam[x] var[x]))', '(lam[x] 1)'],
  [
    'a free variable is not captured',
    '(let[y] (+ var[x] var[x]) (lam[x] var[y]))',
    '(lam[x] (+ var[x] var[x]))',
  ],
  [
    'a fresh name is not one that is in use',
    "(let[y] var[x] (lam[x] (app var[y] var[x'])))",
    "(lam[x'] (app var[x] var[x']))",
  ],
  [
    'a closure keeps its own variable',
    '(let[five] 5 (let[add] (lam[x] (+ var[x] var[five])) (let[five] 6 (app var[add] 1))))',
    '7',
  ],
  ['branches that differ stay', '(if (= var[a] 1) var[a] 2)', '2'],
])('%s', async (_, start, wrong) => {
  expect(await search(start, wrong)).toBe('saturated');
});
