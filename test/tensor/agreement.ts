import { expect } from 'vitest';
import type { DenseArray } from 'eggwright/emit';

/** Both have the same arrays, and no entry differs by more than the tolerance. */
export function expectClose(
  actual: Record<string, DenseArray>,
  expected: Record<string, DenseArray>,
  tolerance: number,
  context = '',
) {
  expect(Object.keys(actual).sort(), context).toEqual(Object.keys(expected).sort());
  for (const [name, { shape, data }] of Object.entries(expected)) {
    expect(actual[name].shape, `${name} in ${context}`).toEqual(shape);
    const error = data.reduce(
      (most, entry, at) => Math.max(most, Math.abs(entry - actual[name].data[at])),
      0,
    );
    expect(error, `${name} in ${context}`).toBeLessThan(tolerance);
  }
}
