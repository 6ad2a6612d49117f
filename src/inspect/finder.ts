// Finds terms and matches again among the nodes of a finished e-graph, whose classes have been
// united and renumbered since they were made.

import { ClassLeaf } from '../egraph/script.js';
import { rowOfEach } from '../extract/network.js';
import { foldPattern, type Registers } from '../instance.js';
import type { Table } from '../result/table.js';
import type { Application, Pattern } from '../syntax/pattern.js';
import { foldTerm, type Term } from '../term.js';
import type { RewriteSide } from './inspection.js';

const NO_OPERANDS: readonly RewriteSide[] = [];

export const wholeClass = (id: number): RewriteSide => ({ class: id, operands: NO_OPERANDS });

export class Finder<Data> {
  private readonly owners: Int32Array;
  /** A hash table of nodes, with open addressing. */
  private readonly slots: Int32Array;

  /**
   * @param classOfId For each id that the core issued, its class in the table.
   * @param ages For each node, the id under which it was first added.
   */
  constructor(
    private readonly table: Table<Data>,
    readonly classOfId: Int32Array,
    readonly ages: Uint32Array,
  ) {
    const { components, attributes, firstChild, children } = table;
    this.owners = rowOfEach(table.firstNode);
    const slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * components.length + 2))).fill(-1);
    for (let node = 0; node < components.length; node++) {
      let hash = mix(mix(0, components[node]), attributes[node]);
      for (let edge = firstChild[node]; edge < firstChild[node + 1]; edge++)
        hash = mix(hash, children[edge]);
      while (slots[hash & (slots.length - 1)] >= 0) hash++;
      slots[hash & (slots.length - 1)] = node;
    }
    this.slots = slots;
  }

  /** Nothing, if the e-graph lacks it. `known` receives its subterms. */
  term(root: Term, known?: Map<Term, RewriteSide | undefined>): RewriteSide | undefined {
    const { attributes } = this.table.vocabulary;
    return foldTerm<RewriteSide | undefined>(
      root,
      (node, operands) =>
        node instanceof ClassLeaf
          ? wholeClass(this.classOfId[node.id])
          : this.node(node.component, attributes.intern(node.attribute), operands),
      known,
    );
  }

  /** Each part of a pattern at a match, by position. */
  parts(pattern: Pattern, registers: Registers): (RewriteSide | undefined)[] {
    return foldPattern<RewriteSide | undefined>(
      pattern,
      (variable) => wholeClass(this.classOfId[registers(variable)]),
      (node, operands) => this.node(node.component, this.attribute(node, registers), operands),
    );
  }

  private attribute({ attribute }: Application, registers: Registers): number {
    return attribute && 'variable' in attribute
      ? registers(attribute.variable)
      : this.table.vocabulary.attributes.intern(attribute?.value);
  }

  private node(
    name: string,
    attribute: number,
    operands: readonly (RewriteSide | undefined)[],
  ): RewriteSide | undefined {
    if (!operands.every((operand) => operand !== undefined)) return undefined;
    const { slots, table } = this;
    const { components, attributes, firstChild, children } = table;
    const component = table.vocabulary.number(name);
    let hash = mix(mix(0, component), attribute);
    for (const operand of operands) hash = mix(hash, operand.class);
    for (; ; hash++) {
      const node = slots[hash & (slots.length - 1)];
      if (node < 0) return undefined;
      if (
        components[node] === component &&
        attributes[node] === attribute &&
        firstChild[node + 1] - firstChild[node] === operands.length &&
        operands.every((operand, at) => children[firstChild[node] + at] === operand.class)
      )
        return { class: this.owners[node], node, operands };
    }
  }
}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return (product ^ (product >>> 15)) + 1;
}
