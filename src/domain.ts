// A domain, or knowledge base: components, rules and a cost model.

import { InputError } from './errors.js';
import type { Rule } from './rule.js';
import { isComponentName, NUMBER, type Pattern, placeIn } from './syntax.js';
import type { Attribute } from './term.js';

/** A component that says what to compute but not how. It must be refined, and is never extracted. */
export interface Interface {
  readonly interface: true;
  /** If given, the number of operands is checked. */
  readonly arity?: number;
}

/** A component that has code, and so a cost. */
export interface Primitive<Data = unknown> {
  readonly interface?: false;
  /** If given, the number of operands is checked. */
  readonly arity?: number;
  /** The cost of this node alone, without its operands. `Infinity` rules the node out. */
  readonly cost: (node: {
    readonly attribute: Attribute | undefined;
    readonly inputs: readonly Data[];
    readonly output: Data;
  }) => number;
}

export type Component<Data = unknown> = Interface | Primitive<Data>;

/** A fact about each class, such as a shape or a constant value, that rules and costs can read. */
export interface Analysis<Data> {
  make(node: {
    readonly component: string;
    readonly attribute: Attribute | undefined;
    readonly inputs: readonly Data[];
  }): Data;
  /**
   * Joins what is known of two equal terms, without changing either argument. Leave it out if
   * equal terms always have the same data.
   */
  merge?(a: Data, b: Data): Data;
}

export interface DomainDefinition<Data> {
  readonly name?: string;
  readonly components: Readonly<Record<string, Component<Data>>>;
  readonly rules: readonly Rule<Data>[];
  readonly analysis?: Analysis<Data>;
}

export interface Domain<Data = unknown> {
  readonly name: string | undefined;
  readonly components: ReadonlyMap<string, Component<Data>>;
  readonly rules: readonly Rule<Data>[];
  readonly analysis: Analysis<Data> | undefined;
}

/**
 * Checks a knowledge base. Unless it declares its own, it gains a free primitive `number`, which
 * is what a numeral in a term or pattern means.
 */
export function defineDomain<Data = undefined>(definition: DomainDefinition<Data>): Domain<Data> {
  const { name, rules, analysis } = definition;
  if (typeof definition.components !== 'object' || !Array.isArray(definition.rules)) {
    throw new InputError('a domain needs an object of "components" and an array of "rules"');
  }
  if (analysis !== undefined && typeof analysis.make !== 'function') {
    throw new InputError('an analysis needs a function "make"');
  }
  const components = new Map(Object.entries(definition.components));
  if (!components.has(NUMBER)) components.set(NUMBER, { arity: 0, cost: () => 0 });
  for (const [key, component] of components) checkComponent(key, component);

  const domain = { name, components, rules: [...rules], analysis };
  const names = new Set<string>();
  for (const rule of rules) {
    checkRule(domain, rule);
    if (names.has(rule.name)) throw new InputError(`two rules are named "${rule.name}"`);
    names.add(rule.name);
  }
  return domain;
}

/** @internal Why a node does not belong to a domain, if it does not. */
export function misuse<Data>(
  domain: Domain<Data>,
  name: string,
  operands?: number,
): string | undefined {
  const component = domain.components.get(name);
  if (!component) {
    return `"${name}" is not a component of the ${domain.name ? `${domain.name} ` : ''}domain`;
  }
  const { arity } = component;
  if (arity === undefined || operands === undefined || arity === operands) return undefined;
  return `"${name}" takes ${arity} operand${arity === 1 ? '' : 's'}, but has ${operands} here`;
}

/** @internal */
export function checkPattern<Data>(domain: Domain<Data>, pattern: Pattern, context: string): void {
  for (const node of pattern.nodes) {
    const cause = 'component' in node && misuse(domain, node.component, node.children.length);
    if (cause) throw new InputError(`${context}: ${cause}`, placeIn(pattern.text, node.offset));
  }
}

function checkComponent<Data>(name: string, component: Component<Data> | undefined): void {
  const fail = (cause: string): InputError => new InputError(`component "${name}": ${cause}`);
  if (!isComponentName(name)) {
    throw fail('a name cannot be a numeral, start with ?, or hold spaces, brackets or #');
  }
  const priced = !!component && 'cost' in component && typeof component.cost === 'function';
  if (priced === (component?.interface === true)) {
    throw fail('give either "interface: true" or a function "cost"');
  }
  const arity = component?.arity ?? 0;
  if (!Number.isInteger(arity) || arity < 0) throw fail(`the arity ${arity} is not a count`);
}

function checkRule<Data>(domain: Domain<Data>, rule: Rule<Data> | undefined): void {
  if (!rule?.left) throw new InputError('every rule of a domain must come from rewrite()');
  const context = `rule "${rule.name}"`;
  checkPattern(domain, rule.left, context);
  if (typeof rule.right !== 'function') checkPattern(domain, rule.right, context);
  for (const component of rule.produces) {
    const cause = misuse(domain, component);
    if (cause) throw new InputError(`${context}: ${cause}`);
  }
}
