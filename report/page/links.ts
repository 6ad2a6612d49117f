// Classes and nodes of an e-graph as text that leads to them.

import type { InspectedGraph } from '../../src/inspect/inspection.js';
import { classOfNode, operandsOf } from '../../src/inspect/read.js';
import { shorten } from '../svg.js';
import { button, html, type Child } from './dom.js';
import type { Scene } from './scene.js';

/** A node may have thousands of operands. */
const MOST_OPERANDS = 24;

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
    return this.graph.texts[this.graph.classes.label[id]] || `class ${id}`;
  }

  nodeLabel(node: number): string {
    return this.graph.texts[this.graph.nodes.label[node]];
  }

  toClass(id: number, longest = 44): HTMLElement {
    const label = this.classLabel(id);
    const look = this.graph.classes.chosen[id] >= 0 ? 'chip used' : 'chip';
    const attributes = { class: look, title: `Class ${id}: ${label}` };
    return button(attributes, () => this.scene.openClass(id), shorten(label, longest));
  }

  toClasses(ids: readonly number[]): Child {
    const others = ids.length - MOST_OPERANDS;
    const shown = ids.slice(0, MOST_OPERANDS).map((id) => this.toClass(id));
    return [shown, others > 0 && html('span', 'faint', `and ${others} more`)];
  }

  toNode(node: number): HTMLElement {
    const open = (): void => this.scene.openClass(this.classOf(node), node);
    return button('link', open, shorten(this.nodeLabel(node), 200));
  }

  /** The node, and then its operands. */
  expression(node: number): HTMLElement {
    return html('span', 'expression', this.toNode(node), this.toClasses(this.operands(node)));
  }
}
