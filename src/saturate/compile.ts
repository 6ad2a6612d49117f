// Translates a rule's patterns for the core (see `wasm/src/query.rs` and `script.rs`).
//
// Register 0 holds the matched class. The rule's class variables follow, then its attribute
// variables, then the classes of the pattern's inner nodes.

import { ANY, inner, outer, UNION } from '../core/words.js';
import type { Vocabulary } from '../egraph/vocabulary.js';
import type { Rule } from '../rule.js';
import type { Application, Pattern } from '../syntax.js';

export interface CompiledRule {
  readonly query: Uint32Array;
  /** Empty for a computed right-hand side. */
  readonly script: Uint32Array;
  readonly registers: ReadonlyMap<string, number>;
  /** How many of a match's registers hold classes, and how many after those hold attributes. */
  readonly classes: number;
  readonly attributes: number;
}

export function compileRule<Data>(rule: Rule<Data>, vocabulary: Vocabulary<Data>): CompiledRule {
  const { left, right, variables } = rule;
  // A left-hand side that is only a variable names the matched class itself.
  const first = 'variable' in left.nodes[left.nodes.length - 1] ? 0 : 1;
  const names = [...variables.classes, ...variables.attributes];
  const translator = new Translator(vocabulary, names, first);
  return {
    query: Uint32Array.from(translator.query(left)),
    script: Uint32Array.from(typeof right === 'function' ? [] : translator.script(right)),
    registers: new Map(names.map((name, position) => [name, first + position])),
    classes: first + variables.classes.length,
    attributes: variables.attributes.length,
  };
}

class Translator<Data> {
  constructor(
    private readonly vocabulary: Vocabulary<Data>,
    private readonly variables: readonly string[],
    private readonly first: number,
  ) {}

  query({ nodes }: Pattern): number[] {
    const root = nodes[nodes.length - 1];
    if ('variable' in root) return [1, ANY, ANY, 0, 0];
    const words: number[] = [];
    let registers = this.first + this.variables.length;
    const pending = [{ node: root, register: 0 }];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, register } = next;
      words.push(this.component(node), this.attribute(node) ?? ANY, register, node.children.length);
      const below: typeof pending = [];
      for (const position of node.children) {
        const child = nodes[position];
        if ('variable' in child) {
          words.push(this.register(child.variable));
        } else {
          below.push({ node: child, register: registers });
          words.push(registers++);
        }
      }
      // Leaves go on top: they bind no class and often fail, which saves trying their siblings.
      below.sort((a, b) => b.node.children.length - a.node.children.length);
      pending.push(...below);
    }
    return [registers, ...words];
  }

  script({ nodes }: Pattern): number[] {
    const words: number[] = [];
    const operands: number[] = [];
    let instructions = 0;
    for (const node of nodes) {
      if ('variable' in node) {
        operands.push(outer(this.register(node.variable)));
        continue;
      }
      words.push(this.component(node), this.attribute(node) ?? inner(0), node.children.length);
      for (const child of node.children) words.push(operands[child]);
      operands.push(inner(instructions++));
    }
    return [...words, UNION, outer(0), operands[operands.length - 1]];
  }

  private register(variable: string): number {
    return this.first + this.variables.indexOf(variable);
  }

  private component({ component, children }: Application): number {
    return this.vocabulary.component(component, children.length);
  }

  private attribute({ attribute }: Application): number | undefined {
    if (!attribute) return undefined;
    return 'variable' in attribute
      ? outer(this.register(attribute.variable))
      : inner(this.vocabulary.attributes.intern(attribute.value));
  }
}
