// Puts the nodes of an implementation in running order.
import { attributeOf, type Node } from './components.js';

/** The node whose block a child stands for. */
export const holder = (node: Node): Node =>
  node.component === 'asStored' ? node.children[0] : node;

/**
 * Depth first, so that a temporary is made just before its first use. A step that overwrites an
 * accumulator waits for everything else that reads it. Allocations stay with the step that fills them.
 */
export function schedule(roots: readonly Node[]): Node[] {
  const readers = new Map<Node, Node[]>(roots.map((root) => [root, []]));
  // A map visits the entries that are added while it is iterated.
  for (const node of readers.keys()) {
    for (const child of node.children.map(holder)) {
      const known = readers.get(child) ?? [];
      readers.set(child, known);
      known.push(node);
    }
  }
  const before = (node: Node): Node[] => [
    ...node.children.map(holder),
    ...(attributeOf(node.attribute).inPlace ? (readers.get(node.children[0]) ?? []) : []),
  ];

  const order: Node[] = [];
  const entered = new Set<Node>();
  const stack = roots.map((node) => ({ node, ready: false })).reverse();
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { node, ready } = top;
    if (ready) order.push(node);
    else if (!entered.has(node)) {
      entered.add(node);
      stack.push(
        { node, ready: true },
        ...before(node)
          .map((each) => ({ node: each, ready: false }))
          .reverse(),
      );
    }
  }
  return order.filter(({ component }) => !['input', 'allocate', 'home'].includes(component));
}
