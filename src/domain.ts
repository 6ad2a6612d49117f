// A domain, or knowledge base: components, rules and a cost model.

import type { Analysis } from './analysis/analysis.js';
import { InputError } from './errors.js';
import type { Labels } from './inspect/labels.js';
import type { Assumption } from './knowledge/assumptions.js';
import type { MemberNames } from './part.js';
import type { Rule } from './rule.js';
import { bindNumerals } from './syntax/binding.js';
import { parsePattern } from './syntax/parse.js';
import {
  isComponentName,
  NUMBER,
  type Pattern,
  placeIn,
  type Source,
  toTerm,
} from './syntax/pattern.js';
import { spells } from './syntax/spelling.js';
import type { Attribute, Term } from './term.js';
import type { Evaluator } from './tools/evaluator.js';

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

/** A two-way rule is an array, and may stand among the others as it is. */
export type Rules<Data> = readonly (Rule<Data> | readonly Rule<Data>[])[];

export interface DomainDefinition<Data> {
  readonly name?: string;
  readonly components?: Readonly<Record<string, Component<Data>>>;
  /** What every name that `components` lacks is. Without it, such a name is an error. */
  readonly otherComponents?: Component<Data>;
  readonly rules: Rules<Data>;
  readonly analysis?: Analysis<Data>;
  /** What terms mean. Only `checkSoundness` needs it. */
  readonly evaluator?: Evaluator;
  /** How an inspection names its nodes and classes. */
  readonly labels?: Labels<Data>;
}

/** @internal What the words of a domain mean. */
export interface Language<Data> {
  component(name: string): Component<Data> | undefined;
  /** The full names of the components that text may call by this one. */
  meanings?(name: string): readonly string[];
  numeral?(text: string): Attribute;
  /** If it is a combination. */
  readonly members?: MemberNames;
}

export class Domain<Data = unknown> {
  readonly rules: readonly Rule<Data>[];

  /** @internal */
  constructor(
    readonly name: string | undefined,
    /** Those that were declared. */
    readonly components: ReadonlyMap<string, Component<Data>>,
    rules: Rules<Data>,
    readonly analysis: Analysis<Data> | undefined,
    /** @internal */
    readonly language: Language<Data>,
    readonly evaluator?: Evaluator,
    readonly labels?: Labels<Data>,
    /** @internal Those of its `.rules` file. */
    readonly assumptions: readonly Assumption[] = [],
  ) {
    this.rules = rules.flat().map((rule) => this.adopt(rule));
    const names = new Set<string>();
    for (const { name, left } of this.rules) {
      if (names.has(name))
        throw new InputError(`two rules are named "${name}"`, left.source.within);
      names.add(name);
    }
  }

  /** The same domain with other rules. */
  withRules(rules: Rules<Data>): Domain<Data> {
    return this.with(rules, this.assumptions);
  }

  /** @internal */
  with(rules: Rules<Data>, assumptions: readonly Assumption[]): Domain<Data> {
    return new Domain(
      this.name,
      this.components,
      rules,
      this.analysis,
      this.language,
      this.evaluator,
      this.labels,
      assumptions,
    );
  }

  /** Reads a term of this domain from an s-expression. */
  parse(text: string): Term {
    return this.read({ text }, 'the term');
  }

  /** @internal `context` starts each error message. */
  read(source: Source, context: string): Term {
    return toTerm(this.readPattern(source, context), context);
  }

  /** @internal */
  readPattern(source: Source, context: string): Pattern {
    const pattern = parsePattern(source, context, (word) => spells(this, word));
    return this.resolve(pattern, context);
  }

  /** @internal Why a node does not belong to the domain, if it does not. */
  misuse(name: string, operands?: number): string | undefined {
    const component = this.language.component(name);
    if (!component)
      return `"${name}" is not a component of the ${this.name ? `${this.name} ` : ''}domain`;
    const { arity } = component;
    if (arity === undefined || operands === undefined || arity === operands) return undefined;
    return `"${name}" takes ${arity} operand${arity === 1 ? '' : 's'}, but has ${operands} here`;
  }

  /** @internal Checks a pattern, and gives its names and numerals their meaning in this domain. */
  resolve(pattern: Pattern, context: string): Pattern {
    const { language } = this;
    const nodes = pattern.nodes.map((node) => {
      if (!('component' in node)) return node;
      const meanings = language.meanings?.(node.component) ?? [node.component];
      const [component] = meanings;
      const isOpen = node.children.some((child) => 'rest' in pattern.nodes[child]);
      const cause =
        meanings.length > 1
          ? `"${node.component}" is in several domains. Write ${meanings.join(' or ')}`
          : this.misuse(component, isOpen ? undefined : node.children.length);
      if (cause) throw new InputError(`${context}: ${cause}`, placeIn(pattern.source, node.offset));
      const { attribute } = node;
      if (!attribute || 'variable' in attribute || attribute.numeral === undefined)
        return { ...node, component };
      return {
        ...node,
        component,
        attribute: { value: language.numeral?.(attribute.numeral) ?? attribute.value },
      };
    });
    return { ...pattern, nodes };
  }

  private adopt(rule: Rule<Data> | undefined): Rule<Data> {
    if (!rule?.left) throw new InputError('every rule of a domain must come from rewrite()');
    const context = `rule "${rule.name}"`;
    const built = typeof rule.right === 'function' ? undefined : rule.right;
    const read = (side: Pattern): Pattern =>
      this.resolve(bindNumerals(side, rule.left, built), context);
    const [left, right] = [read(rule.left), built ? read(built) : rule.right];
    const produces = rule.produces.flatMap((name) => this.language.meanings?.(name) ?? name);
    for (const component of produces) {
      const cause = this.misuse(component);
      if (cause) throw new InputError(`${context}: ${cause}`);
    }
    return { ...rule, left, right, produces };
  }
}

/**
 * Checks a knowledge base. Unless it declares its own, it gains a primitive `number`, which is what
 * a numeral in a term or pattern means. That is free, or else costs what `otherComponents` do.
 */
export function defineDomain<Data = undefined>(definition: DomainDefinition<Data>): Domain<Data> {
  const { name, components: declared = {}, otherComponents, rules, analysis } = definition;
  if (typeof declared !== 'object' || !Array.isArray(definition.rules)) {
    throw new InputError('a domain needs an object of "components" and an array of "rules"');
  }
  if (analysis !== undefined && typeof analysis.make !== 'function') {
    throw new InputError('an analysis needs a function "make"');
  }
  if (analysis?.modify && !Array.isArray(analysis.produces)) {
    throw new InputError(
      'an analysis with "modify" must list the components that it may use in "produces"',
    );
  }
  const components = new Map(Object.entries(declared));
  for (const [key, component] of components) checkComponent(key, component);
  if (otherComponents) checkComponent('otherComponents', otherComponents);
  if (!components.has(NUMBER))
    components.set(NUMBER, { ...(otherComponents ?? { cost: () => 0 }), arity: 0 });
  const language: Language<Data> = {
    component: (key) => components.get(key) ?? (isComponentName(key) ? otherComponents : undefined),
    numeral: analysis?.numeral,
  };
  return new Domain(
    name,
    components,
    rules,
    analysis,
    language,
    definition.evaluator,
    definition.labels,
  );
}

/** @internal */
export function checkDomain(domain: unknown): void {
  if (!(domain instanceof Domain)) throw new InputError('expected a domain that defineDomain made');
}

/** @internal */
export function checkComponent<Data>(name: string, component: Component<Data> | undefined): void {
  const fail = (cause: string): InputError => new InputError(`component "${name}": ${cause}`);
  if (!isComponentName(name)) {
    throw fail(
      'a name cannot be a numeral, start with ?, be like $1, or hold spaces, brackets or #',
    );
  }
  const priced = !!component && 'cost' in component && typeof component.cost === 'function';
  if (priced === (component?.interface === true)) {
    throw fail('give either "interface: true" or a function "cost"');
  }
  const arity = component?.arity ?? 0;
  if (!Number.isInteger(arity) || arity < 0) throw fail(`the arity ${arity} is not a count`);
}
