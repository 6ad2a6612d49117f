// Reads an inspection's packed columns. Like `alternatives.ts` it imports nothing
// that needs the core, so that a page can carry it.

import { runOf } from '../egraph/history.js';
import type { InspectedGraph, InspectedRewrite, RewriteSide } from './inspection.js';

export const classOfNode = ({ classes }: InspectedGraph, node: number): number =>
  runOf(classes.firstNode, node);

/** The classes of a node's operands. */
export const operandsOf = ({ nodes }: InspectedGraph, node: number): number[] =>
  nodes.children.slice(nodes.firstChild[node], nodes.firstChild[node + 1]);

/** @param rewrite An entry of `graph.nodes.rewrite` that is not -1. */
export function readRewrite(graph: InspectedGraph, rewrite: number): InspectedRewrite {
  const { texts, nodes } = graph;
  const { rule, iteration, firstWord, words } = graph.rewrites;
  let at = firstWord[rewrite];
  const bindings = Array.from({ length: words[at++] }, () => {
    const [variable, count] = [texts[words[at++]], words[at++]];
    return count < 0
      ? { variable, attribute: texts[words[at++]] }
      : { variable, classes: words.slice(at, (at += count)) };
  });
  const side = (): RewriteSide => {
    const whole: RewriteSide[] = [];
    // One entry for each operand that is still to be read: the list that it belongs in.
    const holes = [whole];
    for (let hole = holes.pop(); hole; hole = holes.pop()) {
      const word = words[at++];
      const operands: RewriteSide[] = [];
      if (word < 0) {
        hole.push({ class: ~word, operands });
        continue;
      }
      hole.push({ class: classOfNode(graph, word), node: word, operands });
      for (let edge = nodes.firstChild[word]; edge < nodes.firstChild[word + 1]; edge++)
        holes.push(operands);
    }
    return whole[0];
  };
  const [before, after] = [side(), side()];
  return { rule: texts[rule[rewrite]], iteration: iteration[rewrite], bindings, before, after };
}
