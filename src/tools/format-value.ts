// Prints a value of an evaluator that may have no way of its own.

import type { Evaluator } from './evaluator.js';

export function formatValue<Value>(evaluator: Evaluator<Value> | undefined, value: Value): string {
  if (evaluator?.format) return evaluator.format(value);
  if (typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  return JSON.stringify(value, (_, part: unknown) =>
    typeof part === 'bigint' || (typeof part === 'number' && !Number.isFinite(part))
      ? String(part)
      : part,
  );
}
