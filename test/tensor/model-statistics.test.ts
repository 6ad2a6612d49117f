import { expect, test } from 'vitest';
import { median, rankCorrelation } from '../../bench/model-statistics.js';

test('the rank correlation sees only order, and shares the ranks of ties', () => {
  expect(rankCorrelation([1, 2, 3, 4], [1, 10, 1e3, 1e9])).toBe(1);
  expect(rankCorrelation([1, 2, 3, 4], [9, 7, 2, 1])).toBe(-1);
  // 1 - 6 Σd² / (n³ - n), with two neighbours swapped.
  expect(rankCorrelation([1, 2, 3, 4, 5], [1, 3, 2, 4, 5])).toBeCloseTo(1 - (6 * 2) / 120);
  // The ranks 1, 2, 3 against 1.5, 1.5, 3.
  expect(rankCorrelation([1, 2, 3], [5, 5, 6])).toBeCloseTo(Math.sqrt(3) / 2);
});

test('the median of an even count lies between the middle two', () => {
  expect([median([9, 1, 2]), median([10, 1, 2, 4])]).toEqual([2, 3]);
});
