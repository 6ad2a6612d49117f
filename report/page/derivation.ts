// The rewrites that led to a node, each with its bindings and the terms before and after.

import type { RewriteSide } from '../../src/inspect/inspection.js';
import { readRewrite } from '../../src/inspect/read.js';
import { facts, html, list, note, section, type Child } from './dom.js';
import type { Links } from './links.js';

/** A computed right-hand side may be of any size. */
const MOST_PARTS = 60;

export function derivation(links: Links, node: number): Child {
  const { nodes, texts } = links.graph;
  const title = 'How it came about';
  if (nodes.rule[node] < 0) {
    const chain = links.scene.contents.proof
      ? ' The Proof tab has the rewrites to the answer.'
      : '';
    return section(title, note(`It was given: no rule added it.${chain}`));
  }
  const chain = rewritesBehind(links, node);
  if (chain.length === 0) {
    const origin = `${texts[nodes.rule[node]]} added it in iteration ${nodes.iteration[node]}`;
    return section(title, note(`The rule ${origin}. The rewrite itself was not recorded.`));
  }
  return section(
    title,
    chain.length > 1 &&
      note(`${chain.length} rewrites, from the latest back to the specification.`),
    list('cards chain', chain, (number) => card(links, number), 8),
  );
}

/** The one that added the node, and those that added what it matched, and so on. */
function rewritesBehind({ graph }: Links, node: number): number[] {
  const found = new Set<number>();
  const reach = (matched: number): void => {
    if (graph.nodes.rewrite[matched] >= 0) found.add(graph.nodes.rewrite[matched]);
  };
  reach(node);
  for (const number of found) {
    const sides = new Set([readRewrite(graph, number).before]);
    for (const side of sides) {
      if (side.node !== undefined) reach(side.node);
      for (const operand of side.operands) sides.add(operand);
    }
  }
  return [...found].sort((a, b) => b - a);
}

function card(links: Links, number: number): HTMLElement {
  const { rule, iteration, bindings, before, after } = readRewrite(links.graph, number);
  const written = links.scene.stage.search?.rules.find(({ name }) => name === rule);
  const bound = bindings.map((binding): [string, Child] => [
    `?${binding.variable}`,
    'classes' in binding
      ? html('span', 'expression', links.toClasses(binding.classes))
      : html('code', '', binding.attribute),
  ]);
  return html(
    'div',
    'card rewrite',
    html('div', 'line', html('h4', '', rule), html('span', 'faint', `iteration ${iteration}`)),
    written?.left && html('div', 'detail', `${written.left} ⇒ ${written.right ?? 'computed'}`),
    facts('pairs sides', [
      ['Before', term(links, before)],
      ['After', term(links, after, number)],
    ]),
    bound.length > 0 && facts('pairs bindings', bound),
  );
}

/**
 * An s-expression, or an indented tree from where a label has spaces of its own. The nodes that
 * the rewrite `adder` added are marked.
 */
function term(links: Links, root: RewriteSide, adder?: number): HTMLElement {
  let room = MOST_PARTS;
  const show = ({ class: id, node, operands }: RewriteSide): Child => {
    if (node === undefined || --room < 0) return links.toClass(id, 36);
    const head = links.toNode(node);
    head.firstElementChild?.classList.toggle('new', links.graph.nodes.rewrite[node] === adder);
    if (operands.length === 0) return head;
    const shown = operands.slice(0, MOST_PARTS).map(show);
    if (operands.length > MOST_PARTS) shown.push('…');
    return links.nodeLabel(node).includes(' ')
      ? [head, shown.map((operand) => html('span', 'operand', operand))]
      : ['(', head, shown.map((operand) => [' ', operand]), ')'];
  };
  return html('code', 'term', show(root));
}
