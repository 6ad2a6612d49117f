// A walk over a graph of any objects, without recursion.

/** All that the roots reach, once each, and after what must come `before` it unless that closes a cycle. */
export function depthFirst<Item>(
  roots: readonly Item[],
  before: (item: Item) => readonly Item[],
): Item[] {
  const order: Item[] = [];
  const entered = new Set<Item>();
  const stack = roots.map((item) => ({ item, ready: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { item, ready } = top;
    if (ready) order.push(item);
    else if (!entered.has(item)) {
      entered.add(item);
      stack.push({ item, ready: true });
      for (const each of before(item).toReversed()) stack.push({ item: each, ready: false });
    }
  }
  return order;
}
