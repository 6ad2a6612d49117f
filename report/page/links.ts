// Classes and nodes of an e-graph as text that leads to them.

import type { InspectedGraph } from '../../src/inspect/inspection.js';
import { classOfNode, operandsOf } from '../../src/inspect/read.js';
import { splitLabel } from '../html/label.js';
import { shorten } from '../svg.js';
import { button, html, type Child } from './dom.js';
import type { Scene } from './scene.js';

/** A node may have thousands of operands. */
const MOST_OPERANDS = 24;
const LONGEST_LABEL = 300;
const GAP = /([,;]? )/;

export class Links {
  constructor(
    readonly scene: Scene,
    readonly graph: InspectedGraph,
  ) {}

  classOf(node: number): number {
    return classOfNode(this.graph, node);
  }

  operands(node: number): number[] {
    return operandsOf(this.graph, node);
  }

  classLabel(id: number): string {
    return this.graph.texts[this.graph.classes.label[id]] || `#${id}`;
  }

  nodeLabel(node: number): string {
    return this.graph.texts[this.graph.nodes.label[node]];
  }

  toClass(id: number, longest = 44): HTMLElement {
    const label = this.classLabel(id);
    const look = this.graph.classes.chosen[id] >= 0 ? 'chip used' : 'chip';
    const attributes = { class: look, title: `#${id}: ${label}` };
    return button(attributes, () => this.scene.openClass(id), shorten(label, longest));
  }

  toClasses(ids: readonly number[]): Child {
    const others = ids.length - MOST_OPERANDS;
    const shown = ids.slice(0, MOST_OPERANDS).map((id) => this.toClass(id));
    return [shown, others > 0 && html('span', 'faint', `and ${others} more`)];
  }

  /** The first part of its label. */
  toHead(node: number): HTMLElement {
    const open = (): void => this.scene.openClass(this.classOf(node), node);
    return button('link', open, shorten(splitLabel(this.graph, node)[0], LONGEST_LABEL));
  }

  /** The rest of its label. The words that the node `unlike` lacks are marked. */
  rest(node: number, unlike = -1): Child {
    const [head, text] = splitLabel(this.graph, node);
    const [otherHead, other] = unlike < 0 ? [] : splitLabel(this.graph, unlike);
    const known = new Set(other?.split(GAP));
    const isNew = (word: string): boolean =>
      head === otherHead && !known.has(word) && !GAP.test(word);
    const words = shorten(text, LONGEST_LABEL).split(GAP);
    return (
      text &&
      html(
        'code',
        'rest',
        words.map((word) => (isNew(word) ? html('mark', '', word) : word)),
      )
    );
  }

  toNode(node: number): HTMLElement {
    const rest = this.rest(node);
    return html('code', '', this.toHead(node), rest && [' ', rest]);
  }

  /** The node, and then its operands. */
  expression(node: number): HTMLElement {
    return html('span', 'expression', this.toNode(node), this.toClasses(this.operands(node)));
  }
}
