// Finds terms and matches again among the nodes of a finished e-graph, whose classes have been
// united and renumbered since they were made.

import { ClassLeaf } from '../egraph/script.js';
import { rowOfEach } from '../extract/network.js';
import type { Table } from '../result/table.js';
import type { Application, Pattern } from '../syntax/pattern.js';
import { foldTerm, type Term } from '../term.js';
import type { RewriteSide } from './inspection.js';

/** What a variable stood for: a class by its id in the core, or the number of an attribute. */
export type Registers = (variable: string) => number;

/** Below this depth, a pattern with open attributes is shown as a whole class. */
const DEEPEST = 200;
const NO_OPERANDS: readonly RewriteSide[] = [];

export const wholeClass = (id: number): RewriteSide => ({ class: id, operands: NO_OPERANDS });

export class Finder<Data> {
  private readonly owners: Int32Array;
  /** A hash table of nodes, with open addressing. */
  private readonly slots: Int32Array;
  /** For each component, whether some node of it has an attribute. */
  private readonly hasAttributes: boolean[] = [];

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
      this.hasAttributes[components[node]] ||= attributes[node] !== 0;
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

  /**
   * Each part of a pattern that its variables settle, by position.
   * @param isLeft On the left, a component without brackets had any attribute, and is not settled.
   */
  parts({ nodes }: Pattern, registers: Registers, isLeft: boolean): (RewriteSide | undefined)[] {
    const parts: (RewriteSide | undefined)[] = [];
    for (const node of nodes) {
      if ('variable' in node) {
        parts.push(wholeClass(this.classOfId[registers(node.variable)]));
      } else if ('connective' in node) {
        parts.push(parts[principal(nodes, node.children)]);
      } else {
        const attribute = isLeft || node.attribute ? this.attribute(node, registers) : 0;
        const operands = node.children.map((child) => parts[child]);
        parts.push(attribute < 0 ? undefined : this.node(node.component, attribute, operands));
      }
    }
    return parts;
  }

  /** What a part of a left-hand side matched in a class, among the nodes that are older than an id. */
  matched(
    left: Pattern,
    registers: Registers,
    start: { readonly position: number; readonly class: number },
    before: number,
  ): RewriteSide | undefined {
    const { firstNode, firstChild, children, components, attributes, vocabulary } = this.table;
    const settled = this.parts(left, registers, true);
    const search = (position: number, id: number, depth: number): RewriteSide | undefined => {
      const [part, known] = [left.nodes[position], settled[position]];
      if (known || 'variable' in part) return known?.class === id ? known : undefined;
      if (depth > DEEPEST) return wholeClass(id);
      if ('connective' in part) {
        const sides = part.children.map((child) => search(child, id, depth + 1));
        return sides.includes(undefined) ? undefined : sides.find((it) => it?.node !== undefined);
      }
      const component = vocabulary.number(part.component);
      const attribute = this.attribute(part, registers);
      for (let node = firstNode[id]; node < firstNode[id + 1]; node++) {
        if (components[node] !== component || this.ages[node] >= before) continue;
        if (attribute >= 0 && attributes[node] !== attribute) continue;
        if (firstChild[node + 1] - firstChild[node] !== part.children.length) continue;
        const operands: RewriteSide[] = [];
        const fits = part.children.every((child, at) => {
          const operand = search(child, children[firstChild[node] + at], depth + 1);
          return operand && operands.push(operand);
        });
        if (fits) return { class: id, node, operands };
      }
      return undefined;
    };
    return search(start.position, start.class, 0);
  }

  /** Its number, or -1 if it may be any. */
  private attribute({ component, attribute }: Application, registers: Registers): number {
    const { vocabulary } = this.table;
    if (!attribute) return this.hasAttributes[vocabulary.number(component)] ? -1 : 0;
    return 'variable' in attribute
      ? registers(attribute.variable)
      : vocabulary.attributes.intern(attribute.value);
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

/** Of the parts of an `and`, the one that says most. */
const principal = (nodes: Pattern['nodes'], parts: readonly number[]): number =>
  parts.find((part) => !('variable' in nodes[part])) ?? parts[0];

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return (product ^ (product >>> 15)) + 1;
}
