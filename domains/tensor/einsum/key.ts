// Which calls may share a compiled program.
import type { Call } from './parameters.js';

/** Options that belong to one call and leave its program as it is. */
const PASSING = new Set(['signal', 'onProgress']);

/** Functions, such as an extractor, can be told apart only by identity. */
const identities = new WeakMap<object, number>();
let identified = 0;

function distinguishable(_name: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return { number: String(value) };
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (typeof value !== 'function') return value;
  if (!identities.has(value)) identities.set(value, identified++);
  return { function: identities.get(value) };
}

export function keyOf({ subscripts, operands, type, options }: Call): string {
  let key: string = type;
  for (const { shape } of operands) key += `[${shape.join()}]`;
  const settings = Object.entries(options).filter(([name]) => !PASSING.has(name));
  if (settings.length > 0) key += JSON.stringify(settings, distinguishable);
  // JSON has no line breaks, so no subscripts can pass for options.
  if (typeof subscripts === 'string') return `${key}\n${subscripts}`;
  return key + JSON.stringify(subscripts, distinguishable);
}
