// Joins domains. Component `f` of domain `d` becomes `d.f`, and its rule `r` becomes `d.r`, so no
// rule can match another domain's nodes. Numerals are common to all.

import type { AnalysedNode, Analysis, Justified, MemberNode } from './analysis/analysis.js';
import { sharing, spellFields } from './analysis/sharing.js';
import { anySubsumption, type Subsumption } from './analysis/subsumption.js';
import {
  checkComponent,
  checkDomain,
  type Component,
  Domain,
  type Language,
  type Rules,
} from './domain.js';
import { ClassLeaf } from './egraph/script.js';
import { InputError } from './errors.js';
import type { LabelledNode, Labels } from './inspect/labels.js';
import { memberNames, renamed } from './part.js';
import type { Callback, Match, Rule } from './rule.js';
import { variablesOf } from './syntax/binding.js';
import {
  componentsOf,
  isComponentName,
  NUMBER,
  type Pattern,
  rootComponents,
} from './syntax/pattern.js';
import { foldTerm, type Term } from './term.js';
import { combineEvaluators } from './tools/combined-evaluator.js';

/** For each domain that has a node in a class, by its name, that domain's data. */
export type CombinedData = Readonly<Record<string, unknown>>;

export interface Bridges {
  /** Components of no one domain, such as conversions. They keep their names. */
  readonly components?: Readonly<Record<string, Component<CombinedData>>>;
  /** Rules that may name the components of any domain. Terms that they compute need full names. */
  readonly rules?: Rules<CombinedData>;
  /** The data of a node of `components`, for the domains that will read it. */
  readonly make?: (node: AnalysedNode<CombinedData>) => CombinedData;
}

/** Only the name is read. The rest keeps `combine` open to domains with any data. */
type AnyDomain = Pick<Domain<never>, 'name' | 'parse'>;

/** Each domain needs a name, which only parts may share. In text, a component may go without it if only one domain has it. */
export function combine(
  ...parts: readonly [...AnyDomain[], AnyDomain | Bridges]
): Domain<CombinedData> {
  const last = parts.at(-1);
  const bridges = last instanceof Domain ? {} : (last as Bridges);
  const domains = (last instanceof Domain ? parts : parts.slice(0, -1)) as Domain[];
  if (domains.length === 0) throw new InputError('combine needs domains with different names');
  domains.forEach(checkDomain);
  const names = memberNames(domains);
  const members = domains.map((domain) => new Member(domain, names.get(domain) ?? ''));
  const byName = new Map(members.map((member) => [member.name, member]));
  const split = (name: string): [Member | undefined, string] => {
    const dot = name.indexOf('.');
    return [dot < 0 ? undefined : byName.get(name.slice(0, dot)), name.slice(dot + 1)];
  };

  const components = new Map(Object.entries(bridges.components ?? {}));
  for (const [name, component] of components) checkComponent(name, component);
  const bridging = new Set(components.keys());
  for (const member of members.toReversed()) {
    for (const [name, component] of member.domain.components)
      components.set(member.qualify(name), member.component(component));
  }
  /** The domains that know a name without its prefix. A name that none declares is a shared symbol. */
  const takers = (name: string): Member[] =>
    members.filter(({ domain }) => domain.language.component(name));

  const language: Language<CombinedData> = {
    component(name) {
      const [owner, local] = split(name);
      const member = owner ?? takers(name).find(({ own }) => !own.has(name));
      const component = member?.domain.language.component(owner ? local : name);
      return components.get(name) ?? (component && member?.component(component));
    },
    meanings(name) {
      const owners =
        components.has(name) || split(name)[0] ? [] : members.filter(({ own }) => own.has(name));
      return owners.length > 0 ? owners.map((owner) => owner.qualify(name)) : [name];
    },
    members: names,
    numeral: members.every(({ domain }) => domain.language.numeral)
      ? members[0].domain.language.numeral
      : undefined,
  };

  const make = (node: AnalysedNode<CombinedData>): CombinedData => {
    if (bridging.has(node.component)) return bridges.make?.(node) ?? {};
    const [owner, local] = split(node.component);
    if (owner) return { [owner.name]: owner.make({ ...node, component: local }) };
    return Object.fromEntries(
      takers(node.component).map((member) => [member.name, member.make(node)]),
    );
  };
  const needsData =
    bridges.make ||
    members.some(({ domain }) => domain.analysis || domain.rules.some(matchesAnyClass));
  const rules = [
    ...members.flatMap((member) => member.domain.rules.map((rule) => member.rule(rule))),
    ...(bridges.rules ?? []).flat().map((rule) => computing(rule, (it) => renamed(it, names))),
  ];
  return new Domain(
    members.map(({ name }) => name).join('+'),
    components,
    rules,
    needsData ? analysisOf(members, make, !!bridges.make) : undefined,
    language,
    combineEvaluators(members, (name) => {
      const [owner, local] = split(name);
      return owner ? [[owner], local] : [bridging.has(name) ? [] : takers(name), name];
    }),
    labelsOf(members, split),
  );
}

/** The rule, with a change to each term that it computes. */
function computing<Data>(rule: Rule<Data>, change: (term: Term) => Term): Rule<Data> {
  const { right } = rule;
  if (typeof right !== 'function') return rule;
  return {
    ...rule,
    right: (bindings, match) =>
      [right(bindings, match) ?? []]
        .flat()
        .map((each) => ('of' in each ? { of: each.of, is: change(each.is) } : change(each))),
  };
}

/** Each domain labels its own nodes, from its own data. */
function labelsOf(
  members: readonly Member[],
  split: (name: string) => [Member | undefined, string],
): Labels<CombinedData> {
  const ask =
    (kind: 'node' | 'class') =>
    ({
      component: full,
      attribute,
      inputs,
      output,
    }: LabelledNode<CombinedData>): string | undefined => {
      const [owner, component] = split(full);
      if (!owner) return undefined;
      const own = (data: CombinedData | undefined): unknown => data?.[owner.name];
      const node = { component, attribute, inputs: inputs.map(own), output: own(output) };
      return owner.domain.labels?.[kind]?.(node);
    };
  const units = new Set(members.map(({ domain }) => domain.labels?.unit));
  return {
    unit: units.size === 1 ? [...units][0] : undefined,
    attribute(attribute, name) {
      const [owner, component] = split(name);
      return owner?.domain.labels?.attribute?.(attribute, component);
    },
    node: ask('node'),
    class: ask('class'),
  };
}

const matchesAnyClass = ({ left }: Rule): boolean => rootComponents(left) === undefined;

function analysisOf(
  members: readonly Member[],
  make: Analysis<CombinedData>['make'],
  isBridged: boolean,
): Analysis<CombinedData> {
  const modifiers = members.filter(({ domain }) => domain.analysis?.modify);
  const subsumers = members.filter(({ domain }) => domain.analysis?.subsume);
  const whole: Analysis<CombinedData> = {
    make,
    subsume:
      subsumers.length === 0
        ? undefined
        : (data, node) => anySubsumption(subsumers.map((member) => member.subsume(data, node))),
    merge(a, b) {
      const merged = { ...b, ...a };
      for (const { name, domain } of members) {
        if (domain.analysis?.merge && Object.hasOwn(a, name) && Object.hasOwn(b, name))
          merged[name] = domain.analysis.merge(a[name], b[name]);
      }
      return merged;
    },
    modify:
      modifiers.length === 0
        ? undefined
        : (data, self) => modifiers.flatMap((member) => member.modify(data, self)),
    produces: modifiers.flatMap((member) =>
      (member.domain.analysis?.produces ?? []).map((name) => member.qualify(name)),
    ),
  };
  return isBridged
    ? whole
    : sharing(whole, spellFields(members.map(({ name, domain }) => [name, domain.analysis])));
}

/** One domain, as it appears among the others. */
class Member {
  /** The components that it declares or has rules for. */
  readonly own: ReadonlySet<string>;

  constructor(
    readonly domain: Domain,
    readonly name: string,
  ) {
    const { components, rules } = domain;
    if (!isComponentName(name) || name.includes('.')) {
      throw new InputError(
        `to be combined, a domain needs a name without spaces, brackets or dots, but one has "${name}"`,
      );
    }
    this.own = new Set([
      ...components.keys(),
      ...rules.flatMap(({ left, produces }) => [...componentsOf(left), ...produces]),
    ]);
  }

  qualify(name: string): string {
    return name === NUMBER ? name : `${this.name}.${name}`;
  }

  component(component: Component): Component<CombinedData> {
    if (component.interface) return component;
    return {
      ...component,
      cost: ({ attribute, inputs, output }) =>
        component.cost({ attribute, inputs: inputs.map(this.slice), output: this.slice(output) }),
    };
  }

  make(node: AnalysedNode<CombinedData>): unknown {
    return this.domain.analysis?.make({ ...node, inputs: node.inputs.map(this.slice) });
  }

  modify(data: CombinedData, self: Term): Term[] {
    if (!Object.hasOwn(data, this.name)) return [];
    return [this.domain.analysis?.modify?.(data[this.name], self) ?? []].flat().map((term) => {
      const { because } = term as Partial<Justified>;
      const qualified = this.term(term);
      return because
        ? {
            ...qualified,
            because: { rule: `${this.name}.${because.rule}`, before: this.term(because.before) },
          }
        : qualified;
    });
  }

  /** A domain has a say only about its own nodes. */
  subsume(data: CombinedData, node: MemberNode): Subsumption | undefined {
    const component = node.component.slice(this.name.length + 1);
    return Object.hasOwn(data, this.name) && this.qualify(component) === node.component
      ? this.domain.analysis?.subsume?.(data[this.name], { ...node, component })
      : undefined;
  }

  rule(rule: Rule): Rule<CombinedData> {
    const { name, reverses, left, right, produces } = rule;
    const when = rule.when && this.callback(left, rule.when);
    const named: Rule<CombinedData> = {
      ...rule,
      name: `${this.name}.${name}`,
      reverses: reverses === undefined ? undefined : `${this.name}.${reverses}`,
      produces: produces.map((component) => this.qualify(component)),
      left: this.pattern(left),
      right: typeof right === 'function' ? this.callback(left, right) : this.pattern(right),
      when: matchesAnyClass(rule)
        ? (bindings, match) =>
            Object.hasOwn(match.data, this.name) && (when?.(bindings, match) ?? true)
        : when,
    };
    return computing(named, (term) => this.term(term));
  }

  /** An operand from another domain has no data in this one, unless a bridge gave it some. */
  private readonly slice = (data: CombinedData | undefined): unknown =>
    data && Object.hasOwn(data, this.name) ? data[this.name] : undefined;

  private callback<Result>(
    left: Pattern,
    callback: Callback<unknown, never, Result>,
  ): Callback<CombinedData, never, Result> {
    const kinds = variablesOf(left);
    const own = (name: string, value: unknown): unknown => {
      if (kinds.get(name) === 'an attribute') return value;
      return kinds.get(name) === 'a class'
        ? this.slice(value as CombinedData)
        : (value as CombinedData[]).map(this.slice);
    };
    return (
      bindings: Record<string, unknown>,
      { classes, lists, root, data, dropped }: Match<CombinedData>,
    ) => {
      const sliced = Object.fromEntries(
        Object.entries(bindings).map(([name, value]) => [name, own(name, value)]),
      );
      return callback(sliced as never, { classes, lists, root, data: this.slice(data), dropped });
    };
  }

  private pattern(pattern: Pattern): Pattern {
    const nodes = pattern.nodes.map((node) =>
      'component' in node ? { ...node, component: this.qualify(node.component) } : node,
    );
    return { ...pattern, nodes };
  }

  term(root: Term): Term {
    return foldTerm<Term>(root, (node, children) =>
      node instanceof ClassLeaf
        ? node
        : { component: this.qualify(node.component), attribute: node.attribute, children },
    );
  }
}
