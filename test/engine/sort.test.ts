import { optimize } from 'eggwright';
import { describe, expect, it, vi } from 'vitest';
import { sorting } from '../../examples/sort/domain.js';

/** The recurrences that the domain describes, written directly. */
function solve(length: number): { cost: number; count: bigint } {
  const cost = Math.min((length * (length - 1)) / 4, 2 * length * Math.log(length));
  if (length <= 1024) return { cost, count: 2n };
  const [left, right] = [solve(Math.floor(length / 2)), solve(Math.ceil(length / 2))];
  return {
    cost: Math.min(cost, left.cost + right.cost + length),
    count: 2n + left.count * right.count,
  };
}

describe('the sort example', () => {
  it.each([5, 1024, 1025, 5000, 1e6])('finds the optimum for %d elements', async (length) => {
    const result = await optimize(sorting, `(sort (list ${length}))`);
    const { cost, count } = solve(length);
    expect(result.cost / cost).toBeCloseTo(1, 9);
    expect(result).toMatchObject({
      optimal: true,
      stopReason: 'saturated',
      implementations: count,
      implementationsExact: true,
    });
  });

  it('sorts a sorted list once', async () => {
    const { cost } = await optimize(sorting, '(sort (sort (list 100)))');
    expect(cost).toBeCloseTo(solve(100).cost);
  });

  it('prints its plan', async () => {
    const log = vi.spyOn(console, 'log').mockImplementation(() => undefined);
    await import('../../examples/sort/main.js');
    const printed = log.mock.calls.join('\n');
    log.mockRestore();
    expect(printed).toMatch(/^merge of 5000: 5000\n {2}merge of 2500/);
    expect(printed).toContain(`the least of ${solve(5000).count} implementations`);
  });
});
