/**
 * Whether two pieces of analysis data say the same. A `merge` that builds a new object each time
 * would otherwise look like a change for ever. Sets and the keys of maps compare as they do in
 * JavaScript, and objects that hide their state, such as dates, by identity.
 */
export function structurallyEqual(first: unknown, second: unknown): boolean {
  if (Object.is(first, second)) return true;
  if (typeof first !== 'object' || typeof second !== 'object') return false;
  // Data may hold a deep or shared term, hence the stack and the record of pairs.
  const pending: [unknown, unknown][] = [[first, second]];
  const compared = new Map<object, object>();
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [a, b] = pair;
    if (Object.is(a, b)) continue;
    if (!isObject(a) || !isObject(b)) return false;
    if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    if (compared.get(a) === b) continue;
    compared.set(a, b);
    const left = entriesOf(a);
    const right = entriesOf(b);
    if (!left || left.size !== right?.size) return false;
    for (const [key, value] of left) {
      if (!right.has(key)) return false;
      pending.push([value, right.get(key)]);
    }
  }
  return true;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

function entriesOf(value: object): ReadonlyMap<unknown, unknown> | undefined {
  if (value instanceof Map) return value;
  if (value instanceof Set) return new Map(value.entries());
  const entries = Object.entries(value);
  const isEmpty = Array.isArray(value) || ArrayBuffer.isView(value) || value.constructor === Object;
  return entries.length > 0 || isEmpty ? new Map(entries) : undefined;
}
