// Puts the nodes of an implementation in a running order.
import { nestOf } from '../../emit/distributed/passes.js';
import type { Loop } from '../../emit/distributed/program.js';
import { depthFirst } from '../../src/depth-first.js';
import type { Problem } from './candidates/problem.js';
import { type Chosen, chosenOf, type Node, ownerOf } from './components.js';
import { append } from './memo.js';

/** The node whose block a child stands for. */
export const holder = (node: Chosen): Chosen =>
  node.component === 'asStored' ? node.children[0] : node;

export const loopOf = (problem: Problem, { attribute }: Chosen): Loop | undefined =>
  ownerOf(problem, attribute).loop;

export const isSetUp = ({ graph }: Problem, node: Chosen): boolean =>
  graph.values[node.data.value].constant;

const isStep = ({ component }: Chosen): boolean =>
  !['input', 'allocate', 'home'].includes(component);

/** For every node of an implementation, those that read it. */
export function readersOf(roots: readonly Node[]): Map<Chosen, Chosen[]> {
  const readers = new Map<Chosen, Chosen[]>(chosenOf(roots).map((root) => [root, []]));
  // A map visits the entries that are added while it is iterated.
  for (const node of readers.keys())
    for (const child of node.children) append(readers, holder(child), node);
  return readers;
}

const overwrites = (step: Chosen, node: Chosen): boolean =>
  step.attribute.inPlace === true && step.children[0] === node;

/** Two steps that add to one accumulator in place, which no order of steps can serve. */
export function rivals(roots: readonly Node[]): Chosen[] | undefined {
  return [...readersOf(roots)]
    .map(([node, readers]) => [...new Set(readers.filter((step) => overwrites(step, node)))])
    .find((steps) => steps.length > 1);
}

/**
 * The set-up first, and then depth first, so that a temporary is made just before its first use. A
 * step that overwrites an accumulator waits for everything else that reads it. The steps of a loop
 * stay together, after all that they need. Allocations stay with the step that fills them.
 */
export function schedule(problem: Problem, roots: readonly Chosen[]): Chosen[] {
  const readers = readersOf(roots);
  const before = (node: Chosen): Chosen[] => [
    ...node.children.map(holder),
    ...(node.attribute.inPlace ? (readers.get(node.children[0]) ?? []) : []),
  ];
  const steps = depthFirst(roots, before).filter(isStep);
  /** Orders steps that lie in the same loops down to some depth. */
  function ordered(own: readonly Chosen[], ends: readonly Chosen[], depth: number): Chosen[] {
    const bodies = new Map<Loop | Chosen, Chosen[]>();
    const unitOf = (node: Chosen): Loop | Chosen => nestOf(loopOf(problem, node))[depth] ?? node;
    for (const step of own) append(bodies, unitOf(step), step);
    const members = new Set(own);
    return depthFirst(ends.map(unitOf), (unit) =>
      (bodies.get(unit) ?? [])
        .flatMap(before)
        .filter((it) => members.has(it))
        .map(unitOf),
    ).flatMap((unit) => {
      const body = bodies.get(unit) ?? [];
      return 'count' in unit ? ordered(body, body, depth + 1) : body;
    });
  }
  const order = ordered(steps, roots, 0);
  return [true, false].flatMap((once) => order.filter((step) => isSetUp(problem, step) === once));
}
