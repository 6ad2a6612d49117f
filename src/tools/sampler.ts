// Makes terms that a rule's left-hand side matches.
//
// A variable is most often a symbol of its own name, which gives the most general instance. It is
// otherwise a constant, another variable's term or a small compound, since conditions ask for those.

import type { Domain } from '../domain.js';
import type { Rule } from '../rule.js';
import { specialize, variantsOf } from '../saturate/variants.js';
import { applicationsOf, isComponentName, NUMBER } from '../syntax/pattern.js';
import { type Attribute, foldTerm, term, type Term } from '../term.js';
import type { Evaluator } from './evaluator.js';
import { instantiate, type Substitution } from './instantiate.js';
import { pick, randomByName } from './random.js';

const NUMERALS = ['0', '1', '-1', '2', '3', '-2', '0.5'];
const OPEN_ARITIES = [0, 1, 2, 3, 4];
const DEEPEST = 2;

export class Sampler {
  /** Numerals, and the leaves that are declared or that rules name. */
  private readonly constants: Term[];
  private readonly operators: { readonly component: string; readonly arity: number }[];
  private readonly attributes = new Map<string, Attribute[]>();
  private readonly named = new Set<string>();
  /** The subterms of the examples. */
  private readonly seen = new Map<Term, void>();
  private subterms: Term[] = [];

  constructor(
    private readonly domain: Domain,
    private readonly evaluator: Evaluator,
  ) {
    const uses = [
      ...NUMERALS.map((text) => ({ ...domain.parse(text), arity: 0 })),
      ...[...domain.components].flatMap(([component, { arity }]) =>
        arity === undefined ? [] : { component, arity, attribute: undefined },
      ),
      ...domain.rules
        .flatMap(({ left, right }) => (typeof right === 'function' ? [left] : [left, right]))
        .flatMap(applicationsOf)
        .map(({ component, children, attribute }) => ({
          component,
          arity: children.length,
          attribute: attribute && 'value' in attribute ? attribute.value : undefined,
        })),
    ];
    for (const { component, attribute } of uses) this.note(component, attribute);
    const distinct = (kept: typeof uses): typeof uses => [
      ...new Map(
        kept.map((use) => [`${use.component} ${use.arity} ${String(use.attribute)}`, use]),
      ).values(),
    ];
    this.operators = distinct(uses.filter(({ arity }) => arity > 0));
    this.constants = distinct(uses.filter(({ arity }) => arity === 0))
      .filter(({ component, attribute }) => component !== NUMBER || attribute !== undefined)
      .map(({ component, attribute }) => term(component, [], attribute))
      .filter((leaf) => this.hasValue(leaf));
  }

  /** Takes terms and attributes from an example, which are well typed where random ones may not be. */
  learn(example: Term): void {
    foldTerm(example, ({ component, attribute }) => this.note(component, attribute), this.seen);
  }

  /** The roots of one instance, or none if there is no term for a variable. */
  sample(rule: Rule, random: () => number, isGeneral: boolean): readonly Term[] | undefined {
    const variants = variantsOf(
      rule.left,
      (component) => {
        const arity = this.domain.language.component(component)?.arity;
        const written = applicationsOf(rule.left)
          .filter((node) => node.component === component)
          .map(({ children }) => children.length);
        return arity === undefined ? [...new Set([...OPEN_ARITIES, ...written])] : [arity];
      },
      `rule "${rule.name}"`,
    );
    const variant = pick(variants, random);
    if (!variant) return undefined;
    const pattern = specialize(rule.left, variant);

    const terms = new Map<string, Term>();
    for (const node of pattern.nodes) {
      if (!('variable' in node) || terms.has(node.variable)) continue;
      const [name] = node.variable.split(' ');
      const given = this.evaluator.sample?.({ rule: rule.name, name }, random);
      const symbol = this.symbol(node.variable);
      const chosen =
        (typeof given === 'string' ? this.domain.parse(given) : given) ??
        (isGeneral ? symbol : undefined) ??
        this.term(symbol, [...terms.values()], random, DEEPEST);
      if (!chosen) return undefined;
      terms.set(node.variable, chosen);
    }
    const attributes = new Map<string, Attribute | undefined>();
    const substitution: Substitution = {
      term: (variable) => terms.get(variable) as Term,
      attribute: (variable, component) => {
        if (!attributes.has(variable)) attributes.set(variable, this.attribute(component, random));
        return attributes.get(variable);
      },
    };
    // A variable that names a part of the pattern takes that part, which others may depend on in
    // turn. Nothing is united, since the two sides of a false premise would prove anything.
    let instance = instantiate(pattern, substitution);
    for (let passes = instance.equalities.length; passes > 0; passes--) {
      for (const equality of instance.equalities)
        for (const variable of equality.variables) terms.set(variable, equality.terms[0]);
      instance = instantiate(pattern, substitution);
    }
    return instance.roots;
  }

  private term(
    symbol: Term | undefined,
    earlier: readonly Term[],
    random: () => number,
    depth: number,
  ): Term | undefined {
    if (this.subterms.length < this.seen.size) this.subterms = [...this.seen.keys()];
    const operator = depth > 0 && random() < 0.25 ? pick(this.operators, random) : undefined;
    if (operator) {
      const children = Array.from({ length: operator.arity }, () =>
        this.term(symbol, earlier, random, depth - 1),
      );
      if (children.every((child) => child !== undefined))
        return term(operator.component, children, this.attribute(operator.component, random));
    }
    const own = symbol ? [symbol] : [];
    const sources = [own, own, this.constants, this.constants, earlier, this.subterms];
    const source = pick(
      sources.filter(({ length }) => length > 0),
      random,
    );
    return source && pick(source, random);
  }

  private symbol(variable: string): Term | undefined {
    let name = variable.replace(' ', '');
    if (!isComponentName(name)) name = `x${name}`;
    while (this.named.has(name) || this.domain.components.has(name)) name += "'";
    return this.domain.misuse(name, 0) === undefined && this.hasValue(term(name))
      ? term(name)
      : undefined;
  }

  /** Keeps out the leaves that mean nothing in the domain, such as numerals in a logic. */
  private hasValue({ component, attribute }: Term): boolean {
    try {
      const node = { component, attribute, inputs: [] };
      return this.evaluator.evaluate(node, randomByName('')) !== undefined;
    } catch {
      return false;
    }
  }

  private attribute(component: string, random: () => number): Attribute | undefined {
    return pick(this.attributes.get(component) ?? [], random);
  }

  private note(component: string, attribute: Attribute | undefined): void {
    this.named.add(component);
    if (attribute === undefined) return;
    const known = this.attributes.get(component);
    if (known) known.push(attribute);
    else this.attributes.set(component, [attribute]);
  }
}
