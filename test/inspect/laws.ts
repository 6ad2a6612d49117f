// What must hold of every inspection, checked on its data alone.
import {
  type InspectedGraph,
  type Inspection,
  priceAlternatives,
  readRewrite,
  type RewriteSide,
} from 'eggwright';
import { expect } from 'vitest';

export const operandsOf = ({ nodes }: InspectedGraph, node: number) =>
  nodes.children.slice(nodes.firstChild[node], nodes.firstChild[node + 1]);

export const nodesIn = ({ node, operands }: RewriteSide): number[] =>
  node === undefined ? [] : [node, ...operands.flatMap(nodesIn)];

/** With a whole class in braces. */
export function show(graph: InspectedGraph, side: RewriteSide): string {
  const { texts, classes, nodes } = graph;
  if (side.node === undefined) return `{${texts[classes.label[side.class]]}}`;
  const parts = [texts[nodes.label[side.node]], ...side.operands.map((it) => show(graph, it))];
  return parts.length > 1 ? `(${parts.join(' ')})` : parts[0];
}

/** Every node that a rule added leads back, through older and older rewrites, to given ones. */
export function faultsOfHistory(graph: InspectedGraph): string[] {
  const { nodes, texts } = graph;
  const fits = ({ node, operands }: RewriteSide): boolean =>
    node === undefined ||
    (String(operandsOf(graph, node)) === String(operands.map((it) => it.class)) &&
      operands.every(fits));
  return nodes.rewrite.flatMap((number, node) => {
    if (number < 0) return nodes.rule[node] < 0 ? [] : `node ${node} has no rewrite`;
    const { rule, iteration, before, after } = readRewrite(graph, number);
    const laws = {
      'its rule': rule === texts[nodes.rule[node]] && iteration === nodes.iteration[node],
      'the node in its result': nodesIn(after).includes(node),
      'equal sides': before.class === after.class,
      'real operands': fits(before) && fits(after),
      'a match': before.node !== undefined || !/^[^?]/.test(leftOf(graph, rule)),
      'an older match': nodesIn(before).every((older) => nodes.rewrite[older] < number),
    };
    return Object.entries(laws).flatMap(([law, holds]) =>
      holds ? [] : `the rewrite of node ${node}, by ${rule}, lacks ${law}`,
    );
  });
}

const leftOf = ({ search }: InspectedGraph, rule: string) =>
  search?.rules.find(({ name }) => name === rule)?.left ?? '';

export function expectSound(inspection: Inspection | undefined, cost?: number): InspectedGraph {
  const json = JSON.stringify(inspection);
  // JSON turns what it cannot hold into null.
  expect(json).not.toMatch(/[[,:]null|undefined|NaN|\[object/);
  for (const graph of inspection!.graphs) expect(faultsOfHistory(graph)).toEqual([]);
  const graph = inspection!.graphs.at(-1)!;
  const { choice, classes, nodes, roots } = graph;
  const sum = classes.chosen.reduce((all, node) => all + (nodes.cost[node] ?? 0), 0);
  expect((sum + (choice!.surcharge ?? 0)) / choice!.cost).toBeCloseTo(1, 9);
  if (cost !== undefined) expect(choice!.cost / cost).toBeCloseTo(1, 9);
  const chosen = priceAlternatives(graph, roots[0]).filter(({ verdict }) => verdict === 'chosen');
  expect(chosen.map((it) => it.cost)).toEqual([choice!.cost]);
  return graph;
}
