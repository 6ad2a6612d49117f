// A class with its nodes, and what the whole implementation would cost with each.

import { priceAlternatives } from '../../src/inspect/alternatives.js';
import {
  NODE_STATES,
  type Alternative,
  type InspectedGraph,
} from '../../src/inspect/inspection.js';
import { percent, whole } from '../html/figures.js';
import { facts, html, list, note, rowsOf, section, type Child } from './dom.js';
import type { Links } from './links.js';

/** In the order of the list, each with its tag and its meaning. */
const VERDICTS: Record<Alternative['verdict'], readonly [string, string]> = {
  chosen: ['chosen', 'The implementation uses this node.'],
  possible: ['possible', 'It could be used.'],
  cycle: ['cycle', 'It needs its own value, or one that is computed from it.'],
  'ruled-out': ['ruled out', 'Its cost is infinite.'],
  unimplementable: ['incomplete', 'One of its operands has no implementation.'],
  unreachable: ['unreachable', 'No implementation of the specification can use it.'],
  interface: ['interface', 'It says what to compute, and rules refine it.'],
};
const ORDER = Object.keys(VERDICTS);

/** A reader goes back and forth between a class and its nodes. */
let last: { graph: InspectedGraph; id: number; priced: readonly Alternative[] } | undefined;

function alternativesOf(graph: InspectedGraph, id: number): readonly Alternative[] {
  if (last?.graph !== graph || last.id !== id) {
    const priced = [...priceAlternatives(graph, id)].sort(
      (a, b) =>
        ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict) || (a.cost ?? 0) - (b.cost ?? 0),
    );
    last = { graph, id, priced };
  }
  return last.priced;
}

export function classDetails(links: Links, id: number): Child {
  const { graph } = links;
  const alternatives = alternativesOf(graph, id);
  const readers = readersOf(links, id);
  const meaning =
    graph.classes.chosen[id] >= 0
      ? 'Each figure is what the whole would cost more with that node, if the rest stayed as it is.'
      : 'The implementation does not use this class. Each figure is what computing it would add.';
  return [
    section(
      `Alternatives (${whole(alternatives.length)})`,
      alternatives.some(({ verdict }) => verdict === 'possible')
        ? note(meaning)
        : nextChoice(links, id),
      list('cards', alternatives, (alternative) => card(links, alternative), 20),
    ),
    rowsOf(`Operand of (${whole(readers.length)})`, readers, (node) => links.expression(node), 6),
  ];
}

/** A domain may settle a step in a later one, as when the last node picks all tiles at once. */
function nextChoice(links: Links, id: number): Child {
  const { classes, nodes } = links.graph;
  const usable = NODE_STATES.indexOf('usable');
  const needing = new Set([id]);
  for (const step of links.scene.stage.steps) {
    const { class: other, inputs } = step;
    if (other < 0 || other === id) continue;
    if (!inputs.some((input) => needing.has(links.scene.stage.steps[input].class))) continue;
    needing.add(other);
    const states = nodes.state.slice(classes.firstNode[other], classes.firstNode[other + 1]);
    if (states.indexOf(usable) !== states.lastIndexOf(usable))
      return note(
        'No other node can be used here. The next choice is made in ',
        links.toClass(other),
      );
  }
  return undefined;
}

/** The chosen ones come first. */
function readersOf(links: Links, id: number): number[] {
  const { nodes, classes } = links.graph;
  const [chosen, others]: number[][] = [[], []];
  for (let node = 0, edge = nodes.children.indexOf(id); edge >= 0;) {
    while (nodes.firstChild[node + 1] <= edge) node++;
    (classes.chosen[links.classOf(node)] === node ? chosen : others).push(node);
    edge = nodes.children.indexOf(id, nodes.firstChild[node + 1]);
  }
  return chosen.concat(others);
}

function difference({ graph, scene }: Links, cost: number): string {
  const base = graph.choice?.cost ?? 0;
  const change = Math.abs(cost - base);
  // Sums in another order differ in their last digits.
  if (change <= 1e-12 * base) return 'same cost';
  const share = change < 10 * base ? percent(change, base) : `${whole(change / base)}×`;
  return `${cost < base ? '−' : '+'}${scene.cost(change)}${base > 0 ? ` (${share})` : ''}`;
}

function card(links: Links, { node, verdict, cost }: Alternative): HTMLElement {
  const { classes, nodes, texts } = links.graph;
  const [tag, meaning] = VERDICTS[verdict];
  // Where nothing was extracted, as in an e-graph of algebra, no node has a verdict worth saying.
  const isJudged = links.graph.choice !== undefined || verdict === 'interface';
  const figure =
    verdict === 'possible' && cost !== undefined
      ? html('span', 'figure', difference(links, cost))
      : isJudged &&
        html('span', { class: verdict === 'chosen' ? 'badge good' : 'badge', title: meaning }, tag);
  const remarks = [
    (cost !== undefined || verdict === 'cycle') && `alone ${links.scene.cost(nodes.cost[node])}`,
    nodes.rule[node] >= 0 ? `by ${texts[nodes.rule[node]]}` : 'given',
  ];
  const made = html(
    'div',
    `card alternative ${verdict}`,
    html('div', 'line', links.toHead(node), figure),
    links.rest(node, classes.chosen[links.classOf(node)]),
    html('div', 'expression', links.toClasses(links.operands(node))),
    html('div', 'faint', remarks.filter(Boolean).join(' · ')),
  );
  made.addEventListener('click', () => links.scene.openClass(links.classOf(node), node));
  return made;
}

export function nodeDetails(links: Links, id: number, node: number): Child {
  const { graph, scene } = links;
  const alternative = alternativesOf(graph, id).find((other) => other.node === node);
  if (!alternative) return undefined;
  const { verdict, cost, added, removed } = alternative;
  const operands = links.operands(node);
  const isPriced = verdict === 'possible' && cost !== undefined;
  const pairs: [string, Child][] = [
    ['Class', html('span', 'expression', links.toClass(id, 120))],
    ['Operands', operands.length > 0 && html('span', 'expression', links.toClasses(operands))],
    ['State', graph.choice !== undefined && verdict !== 'possible' && VERDICTS[verdict][1]],
    ['Alone', (cost !== undefined || verdict === 'cycle') && scene.cost(graph.nodes.cost[node])],
    ['Whole', isPriced && `${scene.cost(cost)}: ${difference(links, cost)}`],
  ];
  const changes = (title: string, sign: string, changed: readonly number[]): Child => {
    const heaviest = [...changed].sort((a, b) => graph.nodes.cost[b] - graph.nodes.cost[a]);
    const row = (other: number): Child =>
      html(
        'div',
        'line',
        links.nodeLabel(other).includes(' ') ? links.toNode(other) : links.expression(other),
        html('span', 'figure', sign + scene.cost(graph.nodes.cost[other])),
      );
    return rowsOf(title, heaviest, row, 3);
  };
  return [
    facts('pairs', pairs),
    changes('It would add', '+', added),
    changes('It would save', '−', removed),
  ];
}
