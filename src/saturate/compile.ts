// Translates one variant of a rule for the core (see `wasm/src/query.rs` and `script.rs`).
//
// Register 0 holds the matched class. The other classes that have a variable follow, then the
// attribute variables, then the classes of the pattern's inner nodes.

import { DisjointSets } from '../disjoint-sets.js';
import { ANY, inner, outer, SUBSUME, UNION } from '../core/words.js';
import type { Vocabulary } from '../egraph/vocabulary.js';
import type { Rule } from '../rule.js';
import type { Application, Pattern } from '../syntax/pattern.js';
import { specialize, type Variant } from './variants.js';

/** Words for any e-graph. Each e-graph has its own numbers for components and attributes. */
export class Message {
  readonly words: number[] = [];
  private readonly heads: (readonly [at: number, node: Application])[] = [];

  /** Writes a component and its attribute. */
  head(node: Application, registers: Query['registers']): void {
    const { attribute } = node;
    this.heads.push([this.words.length, node]);
    const isVariable = attribute && 'variable' in attribute;
    this.words.push(0, isVariable ? outer(registers.get(attribute.variable) ?? 0) : inner(0));
  }

  link<Data>(vocabulary: Vocabulary<Data>): Uint32Array {
    const words = new Uint32Array(this.words);
    for (const [at, { component, attribute, children }] of this.heads) {
      words[at] = vocabulary.component(component, children.length);
      if (attribute && 'value' in attribute)
        words[at + 1] = inner(vocabulary.attributes.intern(attribute.value));
    }
    return words;
  }
}

/** One variant of a rule, with all that it takes to read its matches. */
export interface Compiled extends Variant {
  readonly left: Pattern;
  readonly right: Pattern | undefined;
  readonly query: Query;
  readonly script: Message;
}

export function compileRule<Data>(rule: Rule<Data>, variant: Variant): Compiled {
  const left = specialize(rule.left, variant);
  const right =
    typeof rule.right === 'function'
      ? undefined
      : specialize(rule.right, { ...variant, choices: new Map() });
  const query = compileQuery(left);
  return {
    ...variant,
    left,
    right,
    query,
    script: compileScript(left, right, rule.subsumes, query),
  };
}

export interface Query {
  readonly message: Message;
  /** By variable. Several may share one, as in `(?and ?x ?y)`. */
  readonly registers: ReadonlyMap<string, number>;
  /** How many of a match's registers hold classes, and how many after those hold attributes. */
  readonly classes: number;
  readonly attributes: number;
}

/** The positions that the roots reach, each root's together, and parents before their children. */
function descend({ nodes, roots }: Pattern): number[] {
  const order = new Set<number>();
  const size = (position: number): number =>
    'children' in nodes[position] ? nodes[position].children.length : 0;
  const pending = roots.toReversed();
  for (let position = pending.pop(); position !== undefined; position = pending.pop()) {
    const node = nodes[position];
    if (order.has(position)) continue;
    order.add(position);
    // Leaves go on top: they bind no class and often fail, which saves trying their siblings.
    if ('children' in node)
      for (const child of node.children.toSorted((a, b) => size(b) - size(a))) pending.push(child);
  }
  return [...order];
}

export function compileQuery(pattern: Pattern): Query {
  const { nodes, roots } = pattern;
  const order = descend(pattern);

  // Positions that stand for one class: the uses of a variable, and the parts of an `and`.
  const sets = new DisjointSets(nodes.length);
  const classVariables = new Map<string, number>();
  const attributeVariables = new Set<string>();
  for (const position of order) {
    const node = nodes[position];
    if ('variable' in node) {
      sets.join(position, classVariables.get(node.variable) ?? position);
      classVariables.set(node.variable, position);
    } else if ('connective' in node) {
      for (const child of node.children) sets.join(child, position);
    } else if (node.attribute && 'variable' in node.attribute) {
      attributeVariables.add(node.attribute.variable);
    }
  }

  let count = 0;
  const classRegisters = new Map<number, number>();
  const registerAt = (position: number): number => {
    if (!classRegisters.has(sets.leaderOf(position)))
      classRegisters.set(sets.leaderOf(position), count++);
    return classRegisters.get(sets.leaderOf(position)) ?? 0;
  };
  registerAt(roots[0]);
  const registers = new Map(
    [...classVariables].map(([name, position]) => [name, registerAt(position)]),
  );
  const classes = count;
  for (const name of attributeVariables) registers.set(name, count++);

  const message = new Message();
  const { words } = message;
  words.push(0);
  const bound = new Set<number>();
  for (const position of order) {
    const node = nodes[position];
    if (!('component' in node)) continue;
    message.head(node, registers);
    words.push(registerAt(position), node.children.length);
    bound.add(registerAt(position));
    for (const register of node.children.map(registerAt)) {
      words.push(register);
      bound.add(register);
    }
  }
  // A root that is only a variable matches every class.
  for (const register of new Set(roots.map(registerAt)))
    if (!bound.has(register)) words.push(ANY, inner(0), register, 0);
  words[0] = count;
  return { message, registers, classes, attributes: attributeVariables.size };
}

/** Builds the right-hand side, if it is a pattern. Then finds the matched node again, to subsume it. */
function compileScript(
  left: Pattern,
  right: Pattern | undefined,
  subsumes: number | undefined,
  { registers }: Query,
): Message {
  const message = new Message();
  const { words } = message;
  let instructions = 0;
  /** Returns the operand for the first root. */
  const build = (pattern: Pattern): number => {
    const operands: number[] = [];
    for (const position of descend(pattern).sort((a, b) => a - b)) {
      const node = pattern.nodes[position];
      if ('variable' in node) {
        operands[position] = outer(registers.get(node.variable) ?? 0);
      } else if ('connective' in node) {
        const [first, ...others] = node.children;
        for (const other of others) words.push(UNION, operands[first], operands[other]);
        operands[position] = operands[node.children.find((at) => !(operands[at] & 1)) ?? first];
      } else {
        message.head(node, registers);
        words.push(node.children.length);
        for (const child of node.children) words.push(operands[child]);
        operands[position] = inner(instructions++);
      }
    }
    return operands[pattern.roots[0]];
  };
  const built = right && build(right);
  if (built !== undefined && !right?.clauses) words.push(UNION, outer(0), built);
  if (subsumes) {
    const matched = build(left);
    words.push(SUBSUME, matched, subsumes);
  }
  return message;
}
